"""Requests for help as work: after the submissions that someone waits for, and before all else."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cache

from sqlalchemy import Select, exists, select, update

from grader.courses.queueing import Priority
from grader.courses.submitting import content_of
from grader.diagnosis.results import Help
from grader.diagnosis.trying import run_examples, run_own
from grader.diagnosis.watching import watch
from grader.diagnosis.where import where_in
from grader.jobs import leases
from grader.jobs.abilities import can_do
from grader.judging.judge import Judge
from grader.store.database import Database, now
from grader.store.leases import Lease, is_due, release
from grader.store.models import HelpKind, HelpRequest, Job, JobState, Round
from grader.store.statements import given


@dataclass(frozen=True)
class HelpClaim(Lease):
    exercise_hash: str
    kind: HelpKind
    content: bytes
    function: str
    call: str
    stdin: str


@cache
def _is_next(without: tuple[str, ...]) -> Select[bool]:
    moment = given("moment")
    asked = exists().where(is_due(HelpRequest, moment), can_do(HelpRequest, without))
    awaited = exists().where(
        is_due(Job, moment), can_do(Job, without), Job.priority < Priority.BULK
    )
    return select(asked & ~awaited)


def claim(database: Database, lease_seconds: float, without: Collection[str]) -> HelpClaim | None:
    """It only reads unless there is one, and so holds up no writer on SQLite."""
    with database.reading() as session:
        if not session.connection().scalar(_is_next(tuple(without)), {"moment": now(session)}):
            return None
    with database.writing() as session:
        if not (request := leases.take(session, HelpRequest, lease_seconds, without)):
            return None
        submission_id = request.submission_id
        return HelpClaim(
            **vars(Lease.of(request)),
            exercise_hash=session.get_one(Round, request.round_id).exercise_hash,
            kind=request.kind,
            content=content_of(session, submission_id) if submission_id else request.code or b"",
            function=request.function,
            call=request.call,
            stdin=request.stdin,
        )


def answer(judge: Judge, held: HelpClaim) -> Help:
    match held.kind:
        case HelpKind.RUN:
            return run_own(judge, held.content, held.call, held.stdin)
        case HelpKind.EXAMPLES:
            return run_examples(judge, held.content)
        case HelpKind.TRIAL:
            return Help(verdict=judge.judge(held.content))
        case HelpKind.WATCH:
            return watch(judge, held.content, held.function)
        case HelpKind.WHERE:
            return where_in(judge, held.content, held.function)


def finish(database: Database, held: HelpClaim, found: Help) -> None:
    mended = found.where and found.where.mended.replace("\0", "")
    if found.where:
        found = replace(found, where=replace(found.where, mended=""))
    with database.writing() as session:
        if release(session, held, JobState.DONE):
            own = update(HelpRequest).filter_by(id=held.job_id)
            session.execute(own.values(result=found.to_data(), mended=mended))
