"""Who is signed in. It is kept on the server, so that ending a sign-in ends it in every tab."""

import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

from .allow_list import Claims, SignInFile
from .settings import settings

BROWSER_COOKIE = "graphgonet_browser"
SIGN_IN_COOKIE = "graphgonet_sign_in"
SIGN_IN_SECONDS = 12 * 3600


@dataclass(frozen=True)
class Visit:
    """One sign-in. The browser holds only the `key`, however long the provider's token is."""

    claims: Claims
    id_token: str = field(repr=False)
    sign_out_url: str | None  # the provider's, if it has one
    key: str = field(default_factory=secrets.token_urlsafe, repr=False)
    ends: float = field(default_factory=lambda: time.time() + SIGN_IN_SECONDS)

    @property
    def person(self) -> str:
        return f"person {self.claims['iss']} {self.claims['sub']}"

    @property
    def account(self) -> str:
        """The name by which the person knows this account."""
        return str(self.claims.get("email") or self.claims.get("preferred_username") or self.claims["sub"])


_visits: dict[str, Visit] = {}


@cache
def sign_in_file() -> SignInFile:
    path = settings().sign_in
    assert path is not None
    return SignInFile(path)


def begin(visit: Visit) -> None:
    for each in list(_visits.values()):
        if each.ends < time.time():
            del _visits[each.key]
    _visits[visit.key] = visit


def end(visit: Visit) -> None:
    """Sign the person out, wherever they signed in."""
    for each in list(_visits.values()):
        if each.person == visit.person:
            del _visits[each.key]


def signed_in(cookies: Mapping[str, str]) -> Visit | None:
    """The visit of the browser with these cookies, whether or not the list admits the person."""
    visit = _visits.get(cookies.get(SIGN_IN_COOKIE, ""))
    return visit if visit and visit.ends > time.time() else None


def is_admitted(cookies: Mapping[str, str]) -> bool:
    """Whether the browser with these cookies may use the app at this moment."""
    if settings().sign_in is None:
        return True
    visit = signed_in(cookies)
    return visit is not None and sign_in_file().current().allows(visit.claims)
