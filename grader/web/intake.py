"""Stores a submission that came by page or by API, with the time at which its body had arrived.

A few of an assignment's submissions go at once, and one student's in turn. The others wait in a
line, where they hold no thread and no connection, and the rest of the site does not notice them.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

from fastapi import Request
from sqlalchemy.orm import Session

from grader.courses.submitting import Receipt
from grader.errors import BusyError
from grader.store.database import now
from grader.web.bodies import seconds_since_arrival
from grader.web.lines import Lines
from grader.web.service import service_of

HandIn = Callable[[Session, datetime], Receipt]

# Sent again, it might be late. So it is kept for longer than other requests are.
_PATIENCE_SECONDS = 300
_PAUSE_SECONDS = 0.05
_by_student = Lines(1)
_by_assignment = {"postgresql": Lines(3), "sqlite": Lines(1)}  # which has one writer
_threads = ThreadPoolExecutor(16, "intake")  # their own, so that slow pages hold up no submission


async def take_in(
    request: Request, assignment_id: int, student: int | str, hand_in: HandIn
) -> Receipt:
    """`hand_in` gets a transaction and the submission's time. It may be called more than once."""
    loop = asyncio.get_running_loop()
    lines = _by_assignment[service_of(request).database.engine.name]
    async with _by_student.of((assignment_id, student)), lines.of(assignment_id):
        while True:
            try:
                return await loop.run_in_executor(_threads, _store, request, hand_in)
            except BusyError:
                if seconds_since_arrival(request) > _PATIENCE_SECONDS:
                    raise
            await asyncio.sleep(_PAUSE_SECONDS)


def _store(request: Request, hand_in: HandIn) -> Receipt:
    service = service_of(request)
    with service.database.writing() as session:
        # The database's clock gives the time, and this machine's only how long ago it was.
        moment = now(session) - timedelta(seconds=seconds_since_arrival(request))
        receipt = hand_in(session, moment)
    service.received(receipt)
    return receipt
