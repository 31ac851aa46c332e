"""Who and what gets in: the token, the size of a body, and a place in a lane.

This is middleware because FastAPI reads a whole body before it runs a route's dependencies.
"""

import asyncio
from collections.abc import Collection, Sequence
from secrets import compare_digest

from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nutgraf.server.answers import refusal
from nutgraf.server.lanes import Lane


class TokenGate:
    """Ask for a bearer token on every path but the open ones."""

    def __init__(self, app: ASGIApp, *, token: str, open_paths: Collection[str]) -> None:
        self.app = app
        self.token = token.encode()
        self.open_paths = open_paths

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in self.open_paths or self._has_token(scope):
            await self.app(scope, receive, send)
        else:
            message = "the token is missing or wrong; send the header Authorization: Bearer TOKEN"
            await refusal(401, message, {"WWW-Authenticate": "Bearer"})(scope, receive, send)

    def _has_token(self, scope: Scope) -> bool:
        scheme, _, token = Headers(scope=scope).get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and compare_digest(token.strip().encode(), self.token)


class LaneGate:
    """Read a body into the first lane that it fits, and leave that in `request.state.lane`."""

    def __init__(self, app: ASGIApp, *, lanes: Sequence[Lane], read_seconds: float) -> None:
        self.app = app
        self.lanes = lanes
        self.read_seconds = read_seconds

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "POST":
            return await self.app(scope, receive, send)
        try:
            await self._admit(scope, _Body(receive, self.read_seconds), send)
        except HTTPException as error:
            await refusal(error.status_code, error.detail, error.headers)(scope, receive, send)
        except ClientDisconnect:
            pass

    async def _admit(self, scope: Scope, body: "_Body", send: Send) -> None:
        # A body of undeclared size starts in the short lane and moves on when it outgrows it.
        n_declared = int(Headers(scope=scope).get("content-length", 0))
        for lane in self.lanes:
            if n_declared <= lane.max_bytes:
                with lane.place():
                    if await body.ends_within(lane.max_bytes):
                        scope.setdefault("state", {})["lane"] = lane
                        return await self.app(scope, body.replay, send)
        raise HTTPException(413, f"the request is larger than {self.lanes[-1].max_bytes:,} bytes")


class _Body:
    """A request's body, read no further than asked and then replayed to the application."""

    def __init__(self, receive: Receive, seconds: float) -> None:
        self._receive = receive
        self._seconds = seconds
        self._deadline = asyncio.get_running_loop().time() + seconds
        self._data = bytearray()
        self._has_ended = False
        self._is_replayed = False

    async def ends_within(self, max_bytes: int) -> bool:
        while not self._has_ended and len(self._data) <= max_bytes:
            message = await self._next_message()
            self._data += message.get("body", b"")
            self._has_ended = not message.get("more_body")
        return len(self._data) <= max_bytes

    async def replay(self) -> Message:
        if self._is_replayed:
            return await self._receive()
        data, self._data, self._is_replayed = self._data, bytearray(), True
        return {"type": "http.request", "body": bytes(data)}

    async def _next_message(self) -> Message:
        # Without a deadline a stalled client would keep its place, and hold up a shutdown.
        try:
            async with asyncio.timeout_at(self._deadline):
                message = await self._receive()
        except TimeoutError:
            reason = f"the request did not arrive within {self._seconds:g} seconds"
            raise HTTPException(408, reason, {"Connection": "close"}) from None
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        return message
