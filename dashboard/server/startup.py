"""Starting the server, and what is set up once for its process."""

import logging
import signal
import sys
import threading
import traceback
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.routing import Route

from graphgonet_core.errors import InputError

from . import private_names, streamlit_options, warm_up
from .guard import Guard
from .settings import Settings, as_address, settings
from .visits import sign_in_file


def run(chosen: Settings, *, host: str, port: int | None, max_upload: int | None) -> None:
    """Serve until interrupted, as `streamlit run` does from the top of a clone."""
    from .. import shell

    chosen.export()
    signal.signal(signal.SIGINT, lambda *_: sys.exit(0))  # Ctrl+C is the way to stop, not a failure
    given = {"address": host, "port": port, "maxUploadSize": max_upload, "baseUrlPath": chosen.base_path[1:]}
    options = {f"server.{name}": value for name, value in given.items() if value is not None}
    script = Path(__file__).parent.with_name("app.py")
    app = st.App(script, on_script_error=shell.show_error, **_set_up(host))
    app.run(config=streamlit_options.own_options() | options)


def prepare() -> dict[str, Any]:
    """The arguments for `st.App` in a script that `streamlit run` starts."""
    try:
        streamlit_options.check_in_force()
        return _set_up(st.get_option("server.address"))
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)


def _set_up(address: str | None) -> dict[str, Any]:
    """Check the settings, keep patients' data off the disk and out of the log, and put the guard in front."""
    settings().check(address)
    private_names.check_and_set()
    logging.setLogRecordFactory(_DiscreetRecord)
    return {"middleware": [Middleware(Guard)], "lifespan": _announce, "routes": _sign_in_routes()}


class _DiscreetRecord(logging.LogRecord):
    """Logs an exception's type and place, but not its message, which may quote a patient's file."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.exc_info and (error := self.exc_info[1]):
            self.exc_text = "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__
            self.msg, self.args, self.exc_info = f"An exception in {self.name}:", (), None


def _sign_in_routes() -> list[Route]:
    if settings().sign_in is None:
        return []
    if find_spec("authlib") is None:
        raise InputError("Signing in needs the `login` extra. In the clone, run: pip install '.[login]'")
    from . import sign_in

    sign_in_file()  # a faulty file is refused now, and not at the first visit
    return sign_in.routes()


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
