"""Decides which requests the console serves, and keeps other sites' pages away from it."""

import hmac
import ipaddress
import os
import secrets
import socket
import time
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from egomas_ros.errors import InputError
from egomas_ros.settings.console import ConsoleSettings

TOKEN_VARIABLE = "EGOMAS_CONSOLE_TOKEN"
SHORTEST_TOKEN = 16
LARGEST_BODY = 1 << 20
SESSION_SECONDS = 30 * 86_400

_HEADERS = {
    # No inline or foreign script can run, even if a caption did reach the page as markup.
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    """Tell whether a name or address can only mean this machine."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _hostname(authority: str) -> str:
    try:
        return urlsplit(f"//{authority}").hostname or ""
    except ValueError:
        return ""


class Access:
    """The names that the console answers to, and the token if it needs one."""

    def __init__(self, settings: ConsoleSettings) -> None:
        self._token = os.environ.get(TOKEN_VARIABLE, "").strip()
        self._names = {_hostname(name) or name.lower() for name in settings.names}
        if not is_loopback(settings.host):
            machine = socket.gethostname().lower()
            self._names |= {settings.host.lower(), machine, f"{machine}.local"}
        self._ended: set[str] = set()  # Sessions that were signed out of.
        is_sound = len(self._token) >= SHORTEST_TOKEN and self._token.isascii()
        if (self._names or self._token) and not is_sound:
            raise InputError(
                f"a console that other machines can reach needs a token: set {TOKEN_VARIABLE} to "
                f"{SHORTEST_TOKEN} or more ASCII characters, such as `openssl rand -hex 16` gives"
            )

    @property
    def has_token(self) -> bool:
        """Whether a browser must sign in."""
        return bool(self._token)

    def _seal(self, request: HTTPConnection, text: str) -> str:
        """Sign for this console alone: a browser sends a host's cookies to all its ports."""
        port = (request.scope.get("server") or ["", 0])[1]
        said = f"{socket.gethostname()} {port} {text}"
        return hmac.new(self._token.encode(), said.encode(), "sha256").hexdigest()

    def cookie_name(self, request: HTTPConnection) -> str:
        """Name this console's cookie."""
        return f"egomas_session_{self._seal(request, '')[:8]}"

    def new_session(self, request: HTTPConnection) -> str:
        """Give what a signed-in browser keeps in place of the token."""
        session = f"{int(time.time()) + SESSION_SECONDS}-{secrets.token_hex(8)}"
        return f"{session}.{self._seal(request, session)}"

    def _session(self, request: HTTPConnection) -> str:
        """Give the session of a cookie that this console gave out, or nothing."""
        session, _, seal = request.cookies.get(self.cookie_name(request), "").partition(".")
        is_ours = hmac.compare_digest(seal.encode(), self._seal(request, session).encode())
        return session if is_ours else ""

    def end_session(self, request: HTTPConnection) -> None:
        """Refuse copies of a request's cookie too, for as long as the console runs."""
        self._ended.add(self._session(request))

    def _is_signed_in(self, request: HTTPConnection) -> bool:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return hmac.compare_digest(given.strip().encode(), self._token.encode())
        if not (session := self._session(request)) or session in self._ended:
            return False
        return int(session.partition("-")[0]) > time.time()

    def refusal(self, request: HTTPConnection) -> tuple[int, str] | None:
        """Give the status and the reason if a request may not be served."""
        headers, reached = request.headers, (request.scope.get("server") or [""])[0]
        host = headers.get("host", "").lower()
        if not (is_loopback(name := _hostname(host)) or name in self._names or name == reached):
            return 403, "this host name is not the console's; list it in console.names"
        if headers.get("origin", f"http://{host}").lower().partition("://")[2] != host:
            return 403, "requests from other sites' pages are refused"
        if not request.scope["path"].startswith("/api/"):
            return None  # The page itself holds no data.
        if headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
            return 403, "requests from other sites' pages are refused"
        if self._token and not self._is_signed_in(request):
            return 401, "send the console's token as `Authorization: Bearer TOKEN`"
        if "transfer-encoding" in headers:
            return 411, "send a Content-Length"
        if int(headers.get("content-length", 0)) > LARGEST_BODY:
            return 413, f"a request can have {LARGEST_BODY:,} bytes at most"
        return None


class Guard:
    """ASGI middleware that applies an `Access` before any of the body is read."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Serve or refuse one request."""

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                # What was forgotten must not live on in a browser's cache.
                kept = "no-store" if scope["path"].startswith("/api/") else "no-cache"
                MutableHeaders(scope=message).update({**_HEADERS, "Cache-Control": kept})
            await send(message)

        app: ASGIApp | Response = self._app
        if scope["type"] == "http" and (refused := self._access.refusal(HTTPConnection(scope))):
            app = JSONResponse({"detail": refused[1]}, refused[0])
        await app(scope, receive, send_guarded)
