"""What stands before every route: who may ask, how much they may send, and what becomes of an error."""

import asyncio
import json
from collections.abc import Collection
from contextlib import suppress
from http import HTTPStatus
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .errors import Refusal, unforeseen
from .limits import Limits

JSON = "application/json"
_SECONDS_FOR_BODY = 30
_SECONDS_TO_DISCARD = 5


class Guard:
    """Plain ASGI, as Starlette's `BaseHTTPMiddleware` costs each request several tasks."""

    def __init__(self, app: ASGIApp, limits: Limits, host_names: Collection[str]) -> None:
        self.app = app
        self.limits = limits
        self.host_names = {"localhost", *map(str.lower, host_names)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        has_more = True

        async def receive_body() -> Message:
            nonlocal has_more
            message = await receive()
            has_more = message.get("more_body", False)
            return message

        try:
            self._check_sender(request.headers)
            body = await self._read_body(Request(scope, receive_body))
            await self.app(scope, _replaying(body, receive), send)
            return
        except ClientDisconnect:
            return
        except Refusal as error:
            refusal = error
        except asyncio.CancelledError:
            refusal = Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "the server is stopping")
            has_more = False
        except Exception as error:  # uvicorn would log its message
            refusal = unforeseen(error)
        await _refuse(refusal, send, unread=request if has_more else None)

    def _check_sender(self, headers: Headers) -> None:
        host = headers.get("host", "localhost")
        if not self._is_own(host):
            message = f"this server does not go by the name {host!r}; start it with --allow-host"
            raise Refusal(HTTPStatus.FORBIDDEN, message)
        if "origin" in headers and headers["origin"] not in (f"http://{host}", f"https://{host}"):
            raise Refusal(HTTPStatus.FORBIDDEN, "a page from another origin may not use this server")

    def _is_own(self, host: str) -> bool:
        """Any site can point its own name at this machine, and so be of the same origin. An address is no such name."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self.host_names or bool(ip_address(name))
        except ValueError:
            return False

    async def _read_body(self, request: Request) -> bytes:
        content_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        if request.method == "POST" and content_type != JSON:
            raise Refusal(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, f"send JSON, with the header Content-Type: {JSON}")
        self.limits.check_bytes(int(request.headers.get("content-length", 0)))
        body = bytearray()
        try:
            async with asyncio.timeout(_SECONDS_FOR_BODY):
                async for piece in request.stream():
                    body += piece
                    self.limits.check_bytes(len(body))  # a chunked body states no length
        except TimeoutError:
            raise Refusal(HTTPStatus.REQUEST_TIMEOUT, f"the body took over {_SECONDS_FOR_BODY} seconds") from None
        return bytes(body)


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


async def _refuse(refusal: Refusal, send: Send, unread: Request | None) -> None:
    """Answers at once. A client that is still sending would miss the answer if the connection closed at once too."""
    headers = {"Connection": "close"} if unread is not None else {}
    if refusal.status == HTTPStatus.SERVICE_UNAVAILABLE:
        headers["Retry-After"] = "1"
    response = Response(json.dumps({"error": str(refusal)}), headers=headers, media_type=JSON)
    await send({"type": "http.response.start", "status": refusal.status.value, "headers": response.raw_headers})
    await send({"type": "http.response.body", "body": response.body, "more_body": True})
    if unread is not None:
        with suppress(ClientDisconnect, TimeoutError, asyncio.CancelledError):
            async with asyncio.timeout(_SECONDS_TO_DISCARD):
                async for _ in unread.stream():
                    pass
    await send({"type": "http.response.body"})
