"""An open tab's connection under sign-in. Once the sign-in is over, the tab is sent to the sign-in page."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from .settings import settings
from .visits import is_admitted

_CHECK_SECONDS = 0.5
# The tab in which Sign out was clicked is on its way to the provider, and must not be turned round.
_LEAVING_SECONDS = 1


async def serve_tab(
    app: ASGIApp, cookies: Mapping[str, str], scope: Scope, receive: Receive, send: Send
) -> None:
    """Pass on a tab's clicks for as long as its visitor is admitted."""

    async def receive_while_admitted() -> Message:
        arriving = asyncio.ensure_future(receive())
        while is_admitted(cookies):
            if arriving.done():
                return arriving.result()
            await asyncio.wait([arriving], timeout=_CHECK_SECONDS)
        arriving.cancel()
        await asyncio.sleep(_LEAVING_SECONDS)
        await _send_away(send)
        return {"type": "websocket.disconnect", "code": 1008}

    if is_admitted(cookies):
        await app(scope, receive_while_admitted, send)
    else:  # merely refused, a tab that wakes up would go on showing its patient
        await receive()
        await send({"type": "websocket.accept", "subprotocol": "streamlit"})
        await _send_away(send)


async def _send_away(send: Send) -> None:
    message = ForwardMsg()
    message.auth_redirect.url = f"{settings().base_path}/"
    with suppress(OSError, RuntimeError):  # the tab has already gone
        await send({"type": "websocket.send", "bytes": message.SerializeToString()})
