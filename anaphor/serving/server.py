"""The socket, and uvicorn on it."""

import signal
import socket
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp

from ..configuration.errors import AnaphorError

_SECONDS_TO_FINISH = 20  # for the requests in hand, once the server is told to stop
_BACKLOG = 2048  # uvicorn's own


def listen(host: str, port: int) -> socket.socket:
    """uvicorn would bind only after the model has loaded, and exit with a log of its own if it cannot."""
    if not 0 <= port <= 65535:
        raise AnaphorError(f"--port must be from 0 to 65535, not {port}")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise AnaphorError(f"cannot listen on {host}, port {port}: {cause}; choose another --port or --host") from None
    # Connections inherit it. asyncio sets it only on its own sockets, and without it a body waits 40 ms for its head.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        http="h11",  # it limits the size of headers
        ws="none",
        lifespan="off",
        access_log=False,  # an address may hold text
        log_level="warning",
        proxy_headers=False,
        backlog=_BACKLOG,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    return uvicorn.Server(config)


def run_until_stopped(app: ASGIApp, listener: socket.socket) -> None:
    """uvicorn raises the signal again when it has finished. Being told to stop is no failure, so both end here."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            server_for(app).run([listener])
    finally:
        signal.signal(signal.SIGTERM, before)
