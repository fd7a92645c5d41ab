"""What a page may know of its visitor. The guard has already decided whether they may come in."""

import hashlib
import secrets

import streamlit as st

from ..widgets.text import plain
from .settings import settings
from .visits import BROWSER_COOKIE, Visit, signed_in


def owner() -> str:
    """A key for whoever this visitor is, to file their trained models under. It is safe as a folder name.

    It stands for the signed-in person or, without sign-in, for the browser. It survives reloads and
    restarts. Always take it from here, never from a URL or a form, and do not show it.
    """
    identity = _visit().person if settings().sign_in else f"browser {_browser()}"
    return hashlib.sha256(identity.encode()).hexdigest()[:32]


def forget_earlier_visit() -> None:
    """A tab that slept through a sign-out must not hand its patients to whoever signs in next."""
    if settings().sign_in and st.session_state.get("visit") != _visit().key:
        st.session_state.clear()
        st.session_state["visit"] = _visit().key


def show_account() -> None:
    """Who is signed in, with the way out."""
    if settings().sign_in:
        st.sidebar.caption(f"Signed in as {plain(_visit().account)}")
        st.sidebar.button("Sign out", on_click=st.logout)


def _visit() -> Visit:
    """The page stops here if the sign-in has ended while it was being drawn."""
    return signed_in(st.context.cookies) or st.stop()


def _browser() -> str:
    """The guard's cookie or, where cookies are refused, a value that lasts until the page is reloaded."""
    cookie = st.context.cookies.get(BROWSER_COOKIE)
    return str(cookie or st.session_state.setdefault(BROWSER_COOKIE, secrets.token_urlsafe()))
