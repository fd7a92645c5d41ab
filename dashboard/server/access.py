"""Who the visitor is, and whether they may come in."""

import hashlib
import secrets
import time
import tomllib
from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import streamlit as st
from pydantic import BaseModel, Field, ValidationError

from graphgonet_core.errors import InputError

from ..widgets.text import plain
from .settings import settings

BROWSER_COOKIE = "graphgonet_browser"
SIGN_IN_HOURS = 12

# Uploads and downloads do not pass through a page, so the guard asks here whose browser was admitted.
_admitted_until: dict[str, float] = {}


class SignIn(BaseModel, frozen=True, extra="forbid", defer_build=True):
    """The file given to `--sign-in`."""

    server_metadata_url: str
    client_id: str
    client_secret: str = Field(repr=False)
    allow: tuple[str, ...] = Field(min_length=1)

    def allows(self, claims: Mapping[str, Any]) -> bool:
        """Match the provider's id for the person, or an e-mail address that the provider has verified."""
        email = str(claims.get("email")).lower() if claims.get("email_verified") in (True, "true") else ""
        return any(
            fnmatchcase(email, entry.lower()) if "@" in entry else entry == claims.get("sub")
            for entry in self.allow
        )


@cache
def read_sign_in(path: Path) -> SignIn:
    """Read the file once. No message repeats its values, one of which is a secret."""
    if find_spec("authlib") is None:
        raise InputError("Signing in needs the `login` extra: pip install 'graphgonet[login]'.")
    try:
        return SignIn.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        problems = "; ".join(f"{problem['loc'][0]}: {problem['msg'].lower()}" for problem in error.errors())
        raise InputError(f"{path} cannot be used for signing in ({problems}).") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None


def owner() -> str:
    """A key for whoever this visitor is, to file their trained models under. It is safe as a folder name.

    It stands for the signed-in person or, without sign-in, for the browser. It survives reloads and
    restarts. Always take it from here, never from a URL or a form, and do not show it.
    """
    identity = f"person {st.user['iss']} {st.user['sub']}" if settings().sign_in else f"browser {_browser()}"
    return hashlib.sha256(identity.encode()).hexdigest()[:32]


def admit() -> bool:
    """Whether this visitor may see the app."""
    if (path := settings().sign_in) is None:
        return True
    if _signed_in_until() > time.time() and read_sign_in(path).allows(st.user):
        _admitted_until[_browser()] = _signed_in_until()
        return True
    _admitted_until.pop(_browser(), None)
    return False


def was_admitted(browser: str) -> bool:
    """Whether the browser with this cookie may upload and download."""
    return settings().sign_in is None or _admitted_until.get(browser, 0) > time.time()


def sign_in_page() -> None:
    """The only page for a visitor who has not been admitted."""
    st.title("GraphGONet")
    if _signed_in_until() > time.time():
        st.error(f"{_account()} has no access. Ask whoever runs this server to add you to its list.")
        st.caption(f"Your id at the provider: {plain(st.user['sub'])}")
        st.button("Sign out", on_click=st.logout)
    else:
        st.write("Tumour type from gene expression, explained by Gene Ontology terms.")
        st.button("Sign in", type="primary", on_click=st.login)


def show_account() -> None:
    """Who is signed in, with the way out."""
    if settings().sign_in:
        st.sidebar.caption(f"Signed in as {_account()}")
        st.sidebar.button("Sign out", on_click=st.logout)


def _account() -> str:
    return plain(st.user.get("email") or st.user["sub"])


def _signed_in_until() -> float:
    # Streamlit itself would keep a sign-in for 30 days, even after the provider has closed the account.
    issued = st.user.get("iat") if st.user.get("is_logged_in") else None
    return issued + SIGN_IN_HOURS * 3600 if isinstance(issued, int | float) else 0


def _browser() -> str:
    """The guard's cookie or, where cookies are refused, a value that lasts until the page is reloaded."""
    cookie = st.context.cookies.get(BROWSER_COOKIE)
    return str(cookie or st.session_state.setdefault(BROWSER_COOKIE, secrets.token_urlsafe()))
