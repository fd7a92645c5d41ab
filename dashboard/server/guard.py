"""Checks on every request before Streamlit sees it, and headers on every response."""

import secrets
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from . import downloads
from .settings import as_address, is_loopback, settings
from .sign_in_page import page_for_stranger
from .tabs import serve_tab
from .visits import BROWSER_COOKIE, is_admitted

# The browser itself then refuses to load from, or send to, any other host.
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:; form-action 'self'; base-uri 'self'"
_COOKIE_SECONDS = 400 * 24 * 3600  # the longest that browsers allow; every visit renews it
# A tab asks for the last two before it connects again.
_BEFORE_SIGN_IN = (
    "/auth/login",
    "/auth/logout",
    "/oauth2callback",
    "/_stcore/health",
    "/_stcore/host-config",
)


class Guard:
    """ASGI middleware around the whole app."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        if _is_open_demo():
            # A host's proxy may rename the server, which would then take its own pages for another site's.
            scope["headers"] = [header for header in scope["headers"] if header[0] != b"origin"]
        if scope["type"] == "http" and settings().is_https:
            scope["scheme"] = "https"  # behind a proxy, a redirect would otherwise lead to plain HTTP
        request = HTTPConnection(scope)
        downloads.connection_cookies.set(request.cookies)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                _add_headers(request, MutableHeaders(scope=message))
            await send(message)

        is_tab = scope["type"] == "websocket"
        if reason := _refusal(request):
            await (WebSocketClose(1008) if is_tab else PlainTextResponse(reason, 403))(scope, receive, send)
        elif is_tab and settings().sign_in:
            await serve_tab(self.app, request.cookies, scope, receive, send)
        elif is_admitted(request.cookies) or _path(request) in _BEFORE_SIGN_IN:
            await self.app(scope, receive, send_with_headers)
        elif _is_page(request):
            await page_for_stranger(request)(scope, receive, send_with_headers)
        else:
            await PlainTextResponse("Sign in first.", 403)(scope, receive, send)


def _refusal(request: HTTPConnection) -> str | None:
    host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
    try:
        name = urlsplit(f"//{host}").hostname
    except ValueError:
        name = None
    is_known = is_loopback(name) or (name and name == urlsplit(settings().url or "").hostname)
    # Any web site can point a name of its own at this machine, and then read the app as its own page.
    if not (is_known or _is_open_demo() or (settings().demo and as_address(name))):
        return "This server does not answer to that name. Its --url option sets the address for visitors."
    # Streamlit would ask a public service for this machine's address before refusing another origin.
    if origin is not None and origin.partition("://")[2] != host:
        return "Requests from other sites are refused."
    if settings().demo:  # its downloads are anyone's, and a browser may keep no cookie for it in a frame
        return "This demonstration takes no uploads." if request.scope.get("method") == "PUT" else None
    if _is_download(request) and not downloads.is_own(_path(request), request.cookies):
        return "This download works only in the browser that asked for it."
    return None


def _is_open_demo() -> bool:
    """A demo that was given no address answers to any: it holds nothing that is not for everyone."""
    return settings().demo and settings().url is None


def _path(request: HTTPConnection) -> str:
    return str(request.scope["path"]).removeprefix(settings().base_path)


def _is_download(request: HTTPConnection) -> bool:
    return "/media/" in _path(request) and "/static/media/" not in _path(request)


def _is_page(request: HTTPConnection) -> bool:
    return "text/html" in request.headers.get("accept", "") and not _is_download(request)


def _add_headers(request: HTTPConnection, headers: MutableHeaders) -> None:
    # Hosts show a demo in a frame of their own page.
    headers.setdefault(
        "Content-Security-Policy", _POLICY if settings().demo else f"{_POLICY}; frame-ancestors 'self'"
    )
    headers.update({"Referrer-Policy": "same-origin", "X-Content-Type-Options": "nosniff"})
    if _is_page(request):
        browser = request.cookies.get(BROWSER_COOKIE, "")
        if not (len(browser) == 64 and browser.isalnum()):
            browser = secrets.token_hex(32)
        cookie = f"{BROWSER_COOKIE}={browser}; Max-Age={_COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Lax"
        headers.append("Set-Cookie", cookie)
    if _is_page(request) or _is_download(request):
        # No cache may hand one visitor's cookie or report to the next, nor Back show a patient after Sign out.
        headers["Cache-Control"] = "no-store"
    if settings().is_https:
        cookies = headers.getlist("set-cookie")
        del headers["set-cookie"]
        for cookie in cookies:
            headers.append("Set-Cookie", f"{cookie}; Secure")
