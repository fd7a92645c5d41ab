"""The only page for a visitor who has not been admitted. It is plain HTML, so they never reach Streamlit."""

from functools import cache
from pathlib import Path

from jinja2 import Template
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse

from . import visits
from .allow_list import id_entry
from .settings import settings

_MESSAGES = {
    "signed_out": "You are signed out, in every tab.",
    "expired": "That sign-in took too long, or began in another browser. Sign in again.",
    "provider_down": "Your organisation's sign-in service is not answering. Try again in a few minutes.",
    "consent_refused": (
        "The sign-in was cancelled, or permission was refused. GraphGONet asks only for your name and e-mail "
        "address. Sign in again and accept; if you are not asked, your administrator has to allow it."
    ),
    "misconfigured": (
        "The sign-in service and this server do not accept each other. Tell whoever runs this server: "
        "its log has the reason."
    ),
    "not_listed": "{} has no access. Ask whoever runs this server to add you to its list.",
    "unverified": "Your sign-in service has not verified {}. Confirm the address there, and sign in again.",
    "address_unusable": (
        "{} is on the list, but your sign-in service does not vouch for addresses. "
        "Ask whoever runs this server to list your id instead."
    ),
    "personal_account": (
        "{} is a personal Google account made with a work address. "
        "Sign in with the account that your organisation manages."
    ),
    "too_many_groups": (
        "{} is in too many groups for Microsoft to name them. Ask whoever runs this server to list your id."
    ),
}
_HEADERS = {
    # The app's own policy would stop the form from leading on to the provider.
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"
}


def page_for_stranger(request: HTTPConnection) -> HTMLResponse:
    """An invitation to sign in or, for someone who has, the reason why that was not enough."""
    visit = visits.signed_in(request.cookies)
    reason = visits.sign_in_file().current().refusal(visit.claims) if visit else None
    return sign_in_page(reason, visit, page=f"{request.url.path}?{request.url.query}")


def sign_in_page(
    kind: str | None, visit: visits.Visit | None = None, *, page: str = "", onward: str | None = None
) -> HTMLResponse:
    """`page` is where signing in should lead, and `onward` an address that the browser goes to at once."""
    html = _template().render(
        message=kind and _MESSAGES[kind].format(visit and visit.account),
        is_problem=kind != "signed_out",
        entry=visit and id_entry(visit.claims),
        base=settings().base_path,
        page=page,
        onward=onward,
    )
    return HTMLResponse(html, headers=_HEADERS)


@cache
def _template() -> Template:
    return Template(Path(__file__).with_suffix(".html").read_text(encoding="utf-8"), autoescape=True)
