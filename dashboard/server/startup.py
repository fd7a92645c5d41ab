"""Starting the server, and what is set up once for its process."""

import logging
import secrets
import signal
import sys
import threading
import traceback
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import streamlit as st
from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware
from streamlit.runtime import memory_media_file_storage

from graphgonet_core.errors import InputError

from . import warm_up
from .access import read_sign_in
from .guard import Guard
from .settings import Settings, as_address, settings


def run(chosen: Settings, *, host: str, port: int | None, max_upload: int | None) -> None:
    """Serve until interrupted, exactly as `streamlit run` does."""
    from streamlit.web.cli import main

    chosen.export()
    signal.signal(signal.SIGINT, lambda *_: sys.exit(0))  # Ctrl+C is the way to stop, not a failure
    base_path = urlsplit(chosen.url or "").path.strip("/")
    options = {"address": host, "port": port, "maxUploadSize": max_upload, "baseUrlPath": base_path}
    flags = [f"--server.{name}={value}" for name, value in options.items() if value is not None]
    main(["run", str(Path(__file__).parent.with_name("app.py")), *flags], prog_name="streamlit")


def prepare() -> dict[str, Any]:
    """Check the settings, keep patients' data off the disk, and give the arguments for `st.App`."""
    try:
        settings().check(st.get_option("server.address"))
        provider = _provider()
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    # Starlette would otherwise hold any upload over 1 MB in a temporary file.
    MultiPartParser.spool_max_size = sys.maxsize
    # Streamlit would tell large downloads apart by three slices, and so give one visitor another's file.
    memory_media_file_storage._PARTIAL_HASH_THRESHOLD = sys.maxsize  # type: ignore[misc]
    logging.setLogRecordFactory(_DiscreetRecord)
    return {"middleware": [Middleware(Guard)], "lifespan": _announce, "secrets": provider}


class _DiscreetRecord(logging.LogRecord):
    """Logs an exception's type and place, but not its message, which may quote a patient's file."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.exc_info and (error := self.exc_info[1]):
            self.exc_text = "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__
            self.msg, self.args, self.exc_info = f"An exception in {self.name}:", (), None


def _provider() -> dict[str, Any] | None:
    path, url = settings().sign_in, settings().url
    if not (path and url):
        return None
    own = {"redirect_uri": f"{url.rstrip('/')}/oauth2callback", "cookie_secret": secrets.token_urlsafe()}
    return {"auth": read_sign_in(path).model_dump(exclude={"allow"}) | own}


@asynccontextmanager
async def _announce(_: object) -> AsyncIterator[None]:
    """By now the port is bound, so the address is final even where the usual port was taken."""
    host = st.get_option("server.address")
    if address := as_address(host):
        host = "localhost" if address.is_unspecified else f"[{host}]" if address.version == 6 else host
    url = settings().url or f"http://{host}:{st.get_option('server.port')}"
    print(f"GraphGONet is at {url} (Ctrl+C stops it)", flush=True)
    if settings().open_browser:
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    warm_up.start()
    yield
