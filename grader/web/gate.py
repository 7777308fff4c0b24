"""What every request passes before any route sees it: limits on size and rate, and our headers.

A request's body is read before it waits for anything, since that moment is a submission's time.
"""

import asyncio
import contextlib
import re
import secrets
import time
from collections import OrderedDict

from fastapi import HTTPException, Request
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from grader.exchange.unpacking import MAX_ARCHIVE_BYTES
from grader.web.access import LAUNCH_COOKIE, secret_of
from grader.web.bodies import Body
from grader.web.lines import Lines
from grader.web.problems import problem

MAX_BODY_BYTES = 12 * 2**20  # the largest file, in base64
_TAKES_ARCHIVE = re.compile(r"/courses/[^/]+/assignments/[^/]+/gradebook/archive(/preview)?")
_TAKES_SUBMISSION = re.compile(r"(/api/v1)?/courses/[^/]+/assignments/[^/]+(/submissions)?")
_PART_OF_SITE = re.compile(r"(?:/api/v1)?(/courses/[^/]+|/?[^/]*)")
# A POST may have to wait for a lock, on one of the 40 threads that also make the pages.
_POSTS_IN_ONE_PART, _POSTS_IN_ALL = 8, 24
BURST, PER_SECOND = 300, 20
_AT_ONCE = 6
_REMEMBERED = 20_000
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def _policy(request: Request) -> str:
    """A platform's own address is not its issuer's, so no list of framing sites can be kept.

    A frame is allowed where it can hold no session but the one that a platform's launch gave it.
    """
    path = request.scope["path"]
    is_handshake = path.startswith("/lti/")
    framed = is_handshake or path == "/sign-in" or LAUNCH_COOKIE in request.cookies
    return (
        "default-src 'none'; script-src 'self'; img-src 'self' data:; "
        f"style-src 'self' 'nonce-{request.state.style_nonce}'; "
        "connect-src 'self'; base-uri 'none'; "
        + ("form-action *; " if is_handshake else "form-action 'self'; ")
        + ("frame-ancestors *" if framed else "frame-ancestors 'none'")
    )


def _part_of(path: str) -> str:
    """A course, or else the first step of the path, such as /sign-in."""
    found = _PART_OF_SITE.match(path)
    return found[1].lower() if found else ""


class _Allowance:
    """One browser's. What it sends at once waits its own turn, and holds no thread meanwhile."""

    def __init__(self) -> None:
        self.turns = asyncio.Semaphore(_AT_ONCE)
        self._left, self._at = float(BURST), time.monotonic()

    def spend(self) -> bool:
        moment = time.monotonic()
        self._left, self._at = min(BURST, self._left + (moment - self._at) * PER_SECOND), moment
        if self._left < 1:
            return False
        self._left -= 1
        return True


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._allowances: OrderedDict[int, _Allowance] = OrderedDict()
        self._posts_by_part, self._all_posts = Lines(_POSTS_IN_ONE_PART), Lines(_POSTS_IN_ALL)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, path = Request(scope), scope["path"]
        request.state.style_nonce = secrets.token_urlsafe(16)  # the code editor injects its styles
        takes_archive = _TAKES_ARCHIVE.fullmatch(path)
        limit = MAX_BODY_BYTES + MAX_ARCHIVE_BYTES if takes_archive else MAX_BODY_BYTES
        body, until_answered = Body(request, receive, limit), contextlib.AsyncExitStack()

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                await until_answered.aclose()  # neither a slow reader nor mail keeps a turn
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS | {"Content-Security-Policy": _policy(request)})
                if path.startswith("/static/"):
                    headers["Cache-Control"] = "no-cache"
            await send(message)

        allowance = self._allowance(request)
        if int(request.headers.get("content-length", 0)) > limit:
            return await problem(request, 413)(scope, receive, with_headers)
        if allowance and not allowance.spend():
            return await problem(request, 429)(scope, receive, with_headers)
        # An archive is too large to be read before its sender is known.
        is_small_post = request.method == "POST" and not takes_archive
        try:
            if is_small_post:
                await body.read_ahead()
        except HTTPException as refusal:
            return await problem(request, refusal.status_code)(scope, receive, with_headers)
        except ClientDisconnect:
            return None
        async with allowance.turns if allowance else contextlib.nullcontext(), until_answered:
            if is_small_post and not _TAKES_SUBMISSION.fullmatch(path):  # those have their own line
                await until_answered.enter_async_context(self._posts_by_part.of(_part_of(path)))
                await until_answered.enter_async_context(self._all_posts.of(None))
            return await self._app(scope, body.receive, with_headers)

    def _allowance(self, request: Request) -> _Allowance | None:
        """By session, since a whole class may share one address. A token, too, carries a class."""
        secret = secret_of(request)
        if not secret or request.scope["path"].startswith("/static/"):
            return None
        key = hash(secret)
        self._allowances.setdefault(key, _Allowance())
        self._allowances.move_to_end(key)
        if len(self._allowances) > _REMEMBERED:
            self._allowances.popitem(last=False)
        return self._allowances[key]
