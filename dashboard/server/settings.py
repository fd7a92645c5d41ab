"""What the server was started with."""

import ipaddress
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import TypeAdapter

from graphgonet_core.errors import InputError
from graphgonet_core.locations import DEMO_MODEL

_VARIABLE = "GRAPHGONET_DASHBOARD"


@dataclass(frozen=True)
class Settings:
    """The options of `graphgonet serve`. Under `streamlit run` they keep their defaults.

    Attributes:
        models: the folders of the models that every visitor sees.
        results: the folders of the gene module results that every visitor sees; by default the shipped one.
        max_jobs: how many trainings and fits may run at once.
        quota: the megabytes that one visitor's models, results and jobs may take.
        demo: examples only. A page must offer no upload and no training, and write nothing.
        sign_in: the file that names the OpenID Connect provider and who is allowed in.
        url: the address that visitors type, when it is not this machine's own.
    """

    models: tuple[Path, ...] = (DEMO_MODEL,)
    results: tuple[Path, ...] = ()
    max_jobs: int = 2
    quota: int = 2000
    demo: bool = False
    sign_in: Path | None = None
    url: str | None = None
    open_browser: bool = False

    @property
    def base_path(self) -> str:
        """The path that `url` ends in, such as "/tumours", or nothing."""
        return urlsplit(self.url or "").path.rstrip("/")

    @property
    def is_https(self) -> bool:
        return urlsplit(self.url or "").scheme == "https"

    def check(self, address: str | None) -> None:
        """Refuse to listen on `address` if that would let strangers reach the full app."""
        url = urlsplit(self.url or "http://localhost")
        if url.scheme not in {"http", "https"} or not url.hostname:
            raise InputError(f"--url takes a whole address, such as https://example.org, not {self.url}.")
        if not (self.demo or self.sign_in or (is_loopback(address) and is_loopback(url.hostname))):
            raise InputError(
                "Other machines could reach this server. Start it with `graphgonet serve --sign-in FILE` "
                "to admit named people, or with `graphgonet serve --demo` to show the examples to anyone."
            )
        if self.sign_in and not (self.url and (url.scheme == "https" or is_loopback(url.hostname))):
            raise InputError(
                "--sign-in needs --url with the https:// address that visitors will use, "
                "so that patients' files do not cross the network unencrypted."
            )

    def export(self) -> None:
        """Make these the settings of this process and of those that it starts."""
        os.environ[_VARIABLE] = TypeAdapter(Settings).dump_json(self).decode()
        settings.cache_clear()


@cache
def settings() -> Settings:
    """The running server's settings."""
    return TypeAdapter(Settings).validate_json(os.environ.get(_VARIABLE, "{}"))


def is_loopback(host: str | None) -> bool:
    """Whether a name or address can only mean this machine."""
    address = as_address(host)
    return address.is_loopback if address else host == "localhost"


def as_address(host: str | None) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    """The host as an IP address, or None if it is a name."""
    try:
        return ipaddress.ip_address(host or "")
    except ValueError:
        return None
