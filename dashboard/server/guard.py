"""Checks on every request before Streamlit sees it, and headers on every response."""

import secrets
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from .access import BROWSER_COOKIE, was_admitted
from .settings import as_address, is_loopback, settings

_HEADERS = {
    # The browser itself then refuses to load from, or send to, any other host.
    "Content-Security-Policy": (
        "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:; "
        "form-action 'self'; base-uri 'self'; frame-ancestors 'self'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_COOKIE_SECONDS = 400 * 24 * 3600  # the longest that browsers allow; every visit renews it


class Guard:
    """ASGI middleware around the whole app."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                _add_headers(request, MutableHeaders(scope=message))
            await send(message)

        if (reason := _refusal(request)) is None:
            await self.app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await WebSocketClose(1008)(scope, receive, send)
        else:
            await PlainTextResponse(reason, 403)(scope, receive, send)


def _refusal(request: HTTPConnection) -> str | None:
    host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
    public = urlsplit(settings().url or "")
    try:
        name = urlsplit(f"//{host}").hostname
    except ValueError:
        name = None
    # Any web site can point a name of its own at this machine, and then read the app as its own page.
    if not (
        is_loopback(name) or (name and name == public.hostname) or (settings().demo and as_address(name))
    ):
        return "This server does not answer to that name. Its --url option sets the address for visitors."
    # Streamlit would ask a public service for this machine's address before refusing another origin.
    if origin is not None and origin.partition("://")[2] != host:
        return "Requests from other sites are refused."
    uploading = request.scope.get("method") == "PUT"
    if uploading and settings().demo:
        return "This demonstration takes no uploads."
    if (uploading or _is_download(request)) and not was_admitted(request.cookies.get(BROWSER_COOKIE, "")):
        return "Sign in first."
    return None


def _is_download(request: HTTPConnection) -> bool:
    return "/media/" in request.scope["path"] and "/static/media/" not in request.scope["path"]


def _add_headers(request: HTTPConnection, headers: MutableHeaders) -> None:
    headers.update(_HEADERS)
    if _is_download(request):
        headers["Cache-Control"] = "no-store"
    elif "text/html" in request.headers.get("accept", ""):
        browser = request.cookies.get(BROWSER_COOKIE, "")
        if not (len(browser) == 64 and browser.isalnum()):
            browser = secrets.token_hex(32)
        cookie = f"{BROWSER_COOKIE}={browser}; Max-Age={_COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Lax"
        headers.append("Set-Cookie", cookie)
        # A shared cache must not hand one visitor's cookie to the next.
        headers["Cache-Control"] = "private, no-cache"
    if (settings().url or "").startswith("https:"):
        # Behind a proxy Streamlit sees plain HTTP, and does not mark its sign-in cookies.
        cookies = headers.getlist("set-cookie")
        del headers["set-cookie"]
        for cookie in cookies:
            headers.append("Set-Cookie", f"{cookie}; Secure")
