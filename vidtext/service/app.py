"""The HTTP application: the routes, the page, and the status that each error gets."""

import logging
import socket
from collections import Counter
from collections.abc import Callable
from importlib.resources import files

import uvicorn
from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest
from starlette.requests import ClientDisconnect

from vidtext import __version__
from vidtext.errors import InputError, LimitError, OptionError, VidtextError
from vidtext.formats.escaping import printable
from vidtext.service.guard import Guard, is_loopback
from vidtext.service.metrics import Metrics
from vidtext.service.parameters import describe
from vidtext.service.routes import router
from vidtext.service.service import Service

_PAGE = {
    "/": ("page.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
}
# The report's frame inherits this policy, and its script and style are inline.
_PAGE_POLICY = (
    "default-src 'self'; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; "
    "img-src data:; media-src blob:; frame-src blob:; form-action 'none'; base-uri 'none'; "
    "frame-ancestors 'none'"
)
log = logging.getLogger("vidtext.service")


def create_app(service: Service, token: str | None = None) -> FastAPI:
    # FastAPI's pages of documentation would load their scripts from another site.
    app = FastAPI(title="vidtext", version=__version__, docs_url=None, redoc_url=None)
    app.state.service, app.state.in_progress = service, Counter()
    # Guard checks the token. This only tells OpenAPI about it.
    described = [Depends(HTTPBearer(auto_error=False))] if token else []
    app.include_router(router, dependencies=described)
    for path, (name, media_type) in _PAGE.items():
        app.add_api_route(path, _page_file(name, media_type), include_in_schema=False)
    registry = CollectorRegistry()

    @app.get("/health")
    def health() -> JSONResponse:
        """200 while the database and the broker answer, else 503."""
        if failing := service.failing_parts():
            return JSONResponse({"status": "failing", "failing": failing}, 503)
        return JSONResponse({"status": "ok"})

    @app.get("/metrics", dependencies=described)
    def metrics() -> Response:
        """Metrics in Prometheus's text format."""
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    for kind in (VidtextError, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _error_response)
    app.add_middleware(Guard, token=token)
    app.add_middleware(Metrics, service=service, registry=registry)
    return app


def _page_file(name: str, media_type: str) -> Callable[[], Response]:
    content = (files("vidtext.service") / "page" / name).read_bytes()
    return lambda: Response(content, 200, {"content-security-policy": _PAGE_POLICY}, media_type)


async def _error_response(_: Request, error: Exception) -> JSONResponse:
    match error:
        case LimitError():
            status, cause = 413, str(error)
        case InputError() | OptionError():
            status, cause = 422, str(error)
        case RequestValidationError():
            status, cause = 422, describe(error.errors())
        case ClientDisconnect():
            status, cause = 400, "the upload is cut off"
        case _:
            log.warning("%s", error)
            status, cause = 503, "the service cannot do this now; its log says why"
    return JSONResponse({"detail": printable(cause)}, status)


def listen(host: str, port: int, token: str | None) -> socket.socket:
    """Open the port, unless that would let other machines in without a token."""
    if not token and not is_loopback(host):
        raise OptionError(f"listening on {host!r} needs a token: set VIDTEXT_TOKEN")
    if token and not (token.isascii() and token.isprintable() and " " not in token):
        raise OptionError("the token must be ASCII without spaces, or no header could carry it")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        cause = getattr(error, "strerror", error)
        raise VidtextError(f"cannot listen on {host}, port {port}: {cause}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or small answers lag 40 ms.
    return listener


def serve(service: Service, listener: socket.socket, token: str | None) -> None:
    """Answer until SIGTERM or Ctrl-C, which let the requests in progress finish."""
    settings = uvicorn.Config(
        create_app(service, token),
        log_config=None,
        access_log=False,  # Queries hold search words and terms.
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=round(service.limits.request_deadline) + 1,
    )
    uvicorn.Server(settings).run([listener])
