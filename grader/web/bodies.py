"""A request's body on its way in: how large it is, and when all of it had arrived."""

import time
from collections import deque

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect
from starlette.types import Message, Receive


class Body:
    def __init__(self, request: Request, receive: Receive, limit: int) -> None:
        self._request, self._receive = request, receive
        self._bytes_left = limit  # counted here too, since a body need not declare its length
        self._read_ahead: deque[Message] = deque()

    async def read_ahead(self) -> None:
        """Reads all of it, and notes the moment. `receive` then gives it from its start."""
        while True:
            message = await self._next()
            if message["type"] == "http.disconnect":
                raise ClientDisconnect
            self._read_ahead.append(message)
            if not message.get("more_body"):
                break
        self._request.state.body_arrived = time.monotonic()

    async def receive(self) -> Message:
        return self._read_ahead.popleft() if self._read_ahead else await self._next()

    async def _next(self) -> Message:
        message = await self._receive()
        self._bytes_left -= len(message.get("body", b""))
        if self._bytes_left < 0:
            raise HTTPException(413)
        return message


def seconds_since_arrival(request: Request) -> float:
    arrived: float = request.state.body_arrived
    return time.monotonic() - arrived
