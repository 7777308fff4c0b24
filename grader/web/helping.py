"""For the pages and the API alike: who may read a request for help, and waiting for it."""

import asyncio
import time

from sqlalchemy import select
from sqlalchemy.orm import Session
from starlette.concurrency import run_in_threadpool

from grader.errors import NotFoundError
from grader.grades.visibility import gives_everything
from grader.store.database import Database
from grader.store.models import Assignment, HelpKind, HelpRequest, JobState

_FIRST_PAUSE, _LONGEST_PAUSE = 0.02, 0.5


def find_request(
    session: Session, assignment: Assignment, id_: int, person_id: int | None, for_staff: bool
) -> HelpRequest:
    """What is about a verdict goes out of sight with it: when it is held, or regraded."""
    request = session.get(HelpRequest, id_)
    if (
        request
        and request.assignment_id == assignment.id
        and person_id in (None, request.person_id)
    ):
        is_current = request.round_id == assignment.round_id
        is_run = request.kind in (HelpKind.RUN, HelpKind.EXAMPLES)
        if is_run or (is_current and gives_everything(assignment, for_staff)):
            return request
    raise NotFoundError("this help is no longer there: ask for it again")


async def until_answered(database: Database, id_: int, assignment_id: int, seconds: float) -> None:
    def is_open() -> bool:
        query = select(HelpRequest.id).filter_by(id=id_, assignment_id=assignment_id)
        with database.reading() as session:
            return session.scalar(query.filter_by(state=JobState.OPEN)) is not None

    deadline, pause = time.monotonic() + seconds, _FIRST_PAUSE
    while time.monotonic() < deadline and await run_in_threadpool(is_open):
        await asyncio.sleep(pause)
        pause = min(1.3 * pause, _LONGEST_PAUSE)
