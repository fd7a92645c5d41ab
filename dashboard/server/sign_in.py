"""Signing in and out with an OpenID Connect provider, by the authorisation code flow."""

import logging
from typing import Any
from urllib.parse import urlsplit

from authlib.common.errors import AuthlibBaseError
from authlib.common.urls import add_params_to_uri
from authlib.integrations.starlette_client import OAuth
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from . import visits
from .settings import settings
from .sign_in_page import sign_in_page
from .visits import SIGN_IN_COOKIE, SIGN_IN_SECONDS, Visit

_LONGEST_HINT = 6000  # characters; servers commonly refuse an address of over 8 KB
_log = logging.getLogger(__name__)


def routes() -> list[Route]:
    """They take the place of Streamlit's own, which keep the claims in cookies and hide every failure."""
    base = settings().base_path
    return [
        Route(f"{base}/auth/login", _start),
        Route(f"{base}/oauth2callback", _finish),
        Route(f"{base}/auth/logout", _sign_out),  # where `st.logout` leads
    ]


async def _start(request: Request) -> Response:
    provider = _provider()
    try:
        if "S256" in ((await provider.load_server_metadata()).get("code_challenge_methods_supported") or ()):
            provider.client_kwargs["code_challenge_method"] = "S256"
        response: Response = await provider.authorize_redirect(request, _callback(), prompt="select_account")
    except Exception as error:  # the network, the JSON and the provider each have errors of their own
        return _failed(_kind_of(error), error)
    request.session["page"] = request.query_params.get("page", "")[:500]
    return response


async def _finish(request: Request) -> Response:
    query, home = request.query_params, f"{settings().base_path}/"
    if refusal := query.get("error"):
        kinds = dict.fromkeys(["access_denied", "consent_required"], "consent_refused")
        kinds |= dict.fromkeys(["server_error", "temporarily_unavailable"], "provider_down")
        return _failed(kinds.get(refusal, "misconfigured"), refusal)
    if "code" not in query:  # the provider's way back from signing out
        return RedirectResponse(home, 303)
    provider = _provider()
    if await provider.framework.get_state_data(request.session, query.get("state")) is None:
        # Back, from the app, leads here a second time.
        return RedirectResponse(home, 303) if visits.signed_in(request.cookies) else sign_in_page("expired")
    try:
        token = await provider.authorize_access_token(request)
        sign_out_url = provider.server_metadata.get("end_session_endpoint")
        visit = Visit(dict(token["userinfo"]), token["id_token"], sign_out_url)
    except Exception as error:
        return _failed(_kind_of(error), error)
    if (earlier := visits.signed_in(request.cookies)) and earlier.person != visit.person:
        visits.end(earlier)
    visits.begin(visit)
    page = urlsplit(request.session.pop("page", ""))
    path = page.path.removeprefix(settings().base_path).lstrip("/\\")  # never another site
    response = RedirectResponse(f"{home}{path}?{page.query}".removesuffix("?"), 303)
    response.set_cookie(SIGN_IN_COOKIE, visit.key, SIGN_IN_SECONDS, path=_cookie_path(), httponly=True)
    return response


async def _sign_out(request: Request) -> Response:
    onward = None
    if visit := visits.signed_in(request.cookies):
        visits.end(visit)
        if endpoint := visit.sign_out_url:
            client_id = visits.sign_in_file().current().client_id
            details = {"client_id": client_id, "post_logout_redirect_uri": _callback()}
            if len(visit.id_token) < _LONGEST_HINT:
                details["id_token_hint"] = visit.id_token
            onward = add_params_to_uri(endpoint, details)
    response = sign_in_page("signed_out", onward=onward)
    response.delete_cookie(SIGN_IN_COOKIE, _cookie_path())
    return response


def _provider() -> Any:
    """A new client each time, so that a provider which has gone down is noticed before anyone is sent there."""
    details = visits.sign_in_file().current().model_dump(exclude={"allow"})
    return OAuth().register("provider", **details, client_kwargs={"scope": "openid email profile"})


def _kind_of(error: Exception) -> str:
    """Authlib objects only to what the provider did answer."""
    return "misconfigured" if isinstance(error, AuthlibBaseError) else "provider_down"


def _failed(kind: str, cause: object) -> Response:
    _log.warning("A sign-in failed (%s): %.400r", kind, str(cause) or cause)
    return sign_in_page(kind)


def _callback() -> str:
    return f"{str(settings().url).rstrip('/')}/oauth2callback"


def _cookie_path() -> str:
    return settings().base_path or "/"
