"""A download's address works only in the browser that it was made for.

Streamlit serves a file to anyone who has its id, and takes two large files for one if three slices agree.
Ours is a digest of all the content, followed by a seal of that digest and the visitor.
"""

import hashlib
import hmac
import secrets
from collections.abc import Mapping
from contextvars import ContextVar
from pathlib import PurePosixPath

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from .visits import BROWSER_COOKIE, signed_in

# Of the connection being served. A file that is made on a click has no page from which to ask for them.
connection_cookies: ContextVar[Mapping[str, str]] = ContextVar("connection_cookies")
_SECRET = secrets.token_bytes()
_DIGITS = 32


def file_id(data: bytes, mimetype: str, filename: str | None = None) -> str:
    digest = hashlib.sha256(repr((mimetype, filename)).encode())
    digest.update(data)
    on_page = get_script_run_ctx(suppress_warning=True) is not None
    return _sealed(
        digest.hexdigest()[:_DIGITS], st.context.cookies if on_page else connection_cookies.get({})
    )


def is_own(path: str, cookies: Mapping[str, str]) -> bool:
    """Whether the file at this address was made for the browser with these cookies."""
    asked = PurePosixPath(path).stem
    return hmac.compare_digest(asked.encode(), _sealed(asked[:_DIGITS], cookies).encode())


def _sealed(digest: str, cookies: Mapping[str, str]) -> str:
    visit = signed_in(cookies)
    visitor = (cookies.get(BROWSER_COOKIE), visit and visit.person)
    return digest + hmac.new(_SECRET, f"{digest} {visitor}".encode(), "sha256").hexdigest()[:_DIGITS]
