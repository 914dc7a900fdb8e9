"""The password and the Origin check, for HTTP and WebSocket alike, and the security headers."""

import base64
import hashlib
import secrets
from urllib.parse import quote

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from spikelens_app.server.settings import ServerSettings

_COOKIE_NAME = "spikelens_live"
_CHALLENGE_HEADERS = {"www-authenticate": 'Basic realm="SpikeLens", charset="UTF-8"'}
_SECURITY_HEADERS = {
    "content-security-policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
}
_PASSWORD_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>SpikeLens: password needed</title>
<main style="font: 1.1rem/1.5 system-ui; max-width: 30rem; margin: 20vh auto; padding: 1rem">
<h1>This demo needs its password</h1>
<p>Type any user name, with the password from whoever gave you the link.</p>
<button style="font: inherit; padding: 0.5em 1em"
  onclick="location.href = location.origin + location.pathname + location.search">Try again</button>
</main>
</html>
"""


class AccessMiddleware:
    def __init__(self, app: ASGIApp, settings: ServerSettings) -> None:
        self._app = app
        self._root_path = settings.root_path
        self._password = settings.password.encode()
        # Safari omits Basic credentials from a WebSocket handshake, so this cookie stands in for
        # them there. It depends only on the password, so every server accepts it.
        self._token = hashlib.pbkdf2_hmac("sha256", self._password, b"spikelens", 100_000).hex()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        connection = HTTPConnection(scope)
        has_password = self._check_basic_auth(connection)

        if scope["type"] == "websocket":
            is_allowed = _is_same_origin(connection) and (
                has_password or self._check_cookie(connection)
            )
            return await (self._app if is_allowed else WebSocketClose())(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_SECURITY_HEADERS)
                if self._password and has_password and not self._check_cookie(connection):
                    headers.append("set-cookie", self._format_cookie())
            await send(message)

        response = self._intercept_request(scope, has_password)
        return await (response or self._app)(scope, receive, send_with_headers)

    def _intercept_request(self, scope: Scope, has_password: bool) -> Response | None:
        if scope["path"] == self._root_path:  # The page's relative URLs need the trailing slash.
            query = scope["query_string"].decode("latin-1")
            return RedirectResponse(f"{self._root_path}/?{query}".removesuffix("?"))
        if has_password or scope["path"] in ("/health", f"{self._root_path}/health"):
            return None
        return HTMLResponse(_PASSWORD_PAGE, 401, _CHALLENGE_HEADERS)

    def _check_basic_auth(self, connection: HTTPConnection) -> bool:
        if not self._password:
            return True
        _, _, encoded = connection.headers.get("authorization", "").partition(" ")
        try:
            _, _, password = base64.b64decode(encoded).partition(b":")
        except ValueError:
            return False
        return secrets.compare_digest(password, self._password)

    def _check_cookie(self, connection: HTTPConnection) -> bool:
        token = connection.cookies.get(_COOKIE_NAME, "")
        return secrets.compare_digest(token.encode(), self._token.encode())

    def _format_cookie(self) -> str:
        path = quote(f"{self._root_path}/")
        return f"{_COOKIE_NAME}={self._token}; Path={path}; HttpOnly; SameSite=Strict"


def _is_same_origin(connection: HTTPConnection) -> bool:
    """Browsers let any site open a WebSocket, but always send its Origin and no custom header."""
    headers = connection.headers
    if "origin" not in headers:
        return True
    _, _, origin_host = headers["origin"].partition("://")
    forwarded_host = headers.get("x-forwarded-host", "").partition(",")[0]
    return bool(origin_host) and origin_host in (headers.get("host"), forwarded_host)
