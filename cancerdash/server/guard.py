"""Whom the server answers, and what its pages may load."""

import re
import secrets
from collections import OrderedDict
from ipaddress import ip_address
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cancerdash.server import access

COOKIE = "cancerdash-visitor"
# Whatever a column is called, the browser fetches nothing from anywhere else.
POLICY = (
    "default-src 'self' data: blob:; script-src 'self' 'unsafe-inline' 'unsafe-eval' blob:; "
    "style-src 'self' 'unsafe-inline'; frame-ancestors 'self'; form-action 'self'; base-uri 'self'"
)
HEADERS = {"Content-Security-Policy": POLICY, "Referrer-Policy": "no-referrer", "X-Content-Type-Options": "nosniff"}
MOST_GRANTS = 200_000
# An address that is sent to a browser, and one that is asked for. Streamlit's own fonts are under static/media.
_SENT = re.compile(rb"(?:media|slices)/([\w-]+)")
_ASKED = re.compile(rb"(?<!^/static)/(?:media|slices)/([^./]*)")


class Guard:
    """Refuses another site's page, even one on this machine, and keeps each visitor's slices and files theirs.

    Streamlit serves those to whoever has the URL. Here a URL works only for the browsers that it was sent to.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._base = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
        self._granted: OrderedDict[tuple[str, bytes], None] = OrderedDict()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)
        visitor = request.cookies.get(COOKIE, "")
        private = _ASKED.findall(scope["path"].removeprefix(self._base).encode())

        async def guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                if private:
                    headers["Cache-Control"] = "no-store"
                if not visitor and "text/html" in headers.get("content-type", ""):
                    secure = "; Secure" * (scope["scheme"] == "https")
                    headers.append(
                        "Set-Cookie", f"{COOKIE}={secrets.token_hex(16)}; Path=/; HttpOnly; SameSite=Lax{secure}"
                    )
            elif visitor and message["type"] == "websocket.send":
                self._grant(visitor, message.get("bytes") or b"")
            await send(message)

        if _is_own(request) and all((visitor, name) in self._granted for name in private):
            return await self.app(scope, receive, guarded)
        if scope["type"] == "websocket":
            return await send({"type": "websocket.close", "code": 1008})
        return await PlainTextResponse("cancerdash answers only its own pages.", 403)(scope, receive, send)

    def _grant(self, visitor: str, sent: bytes) -> None:
        for name in _SENT.findall(sent):
            self._granted[visitor, name] = None
            self._granted.move_to_end((visitor, name))
        while len(self._granted) > MOST_GRANTS:
            self._granted.popitem(last=False)


def _is_own(request: HTTPConnection) -> bool:
    host = request.headers.get("host", "")
    try:
        if urlsplit(request.headers.get("origin", f"//{host}")).netloc != host:
            return False
        # The socket's own address too, since another ASGI server may have been told to listen anywhere.
        local = urlsplit(f"//{host}").hostname in access.LOOPBACK and ip_address(request.scope["server"][0]).is_loopback
    except ValueError:
        return False
    return local or not access.is_personal()
