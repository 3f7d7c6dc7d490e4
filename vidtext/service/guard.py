"""Decides who may call: no other site's page, and nobody without the token, if there is one."""

import ipaddress
import secrets
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_OPEN_PATHS = {"/", "/page.css", "/page.js", "/health"}  # They hold nothing of anyone's.
_HEADERS = {
    "cache-control": "no-store",
    "content-security-policy": "sandbox allow-scripts allow-downloads; frame-ancestors 'none'",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        # A site can point its own name at 127.0.0.1, and would then count as the same origin.
        if not self._token and not is_loopback(_hostname(headers.get("host", ""))):
            cause = "without a token, the service answers only as localhost or a loopback address"
            return JSONResponse({"detail": cause}, 403)
        if scope["path"] in _OPEN_PATHS and scope["method"] == "GET":
            return None
        if _is_from_another_site(headers):
            return JSONResponse({"detail": "other sites' pages may not call this service"}, 403)
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if self._token and not (
            scheme.lower() == "bearer"
            and secrets.compare_digest(given.strip().encode(), self._token.encode())
        ):
            cause = "send the token as Authorization: Bearer TOKEN"
            return JSONResponse({"detail": cause}, 401, {"www-authenticate": "Bearer"})
        return None


def _hostname(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _is_from_another_site(headers: Headers) -> bool:
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    # Browsers leave that header out over plain HTTP, except to loopback.
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] != headers.get("host")
