"""A job's life in the database, under the leases of `grader.store.leases`.

A job ends with its verdict. After three tries it has failed, and has no score.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from functools import cache, lru_cache
from typing import Any, TypeVar

from sqlalchemy import Executable, Select, func, select, union_all
from sqlalchemy.orm import Session

from grader.courses.queueing import Priority
from grader.grades.score_changed import note_new_verdict
from grader.jobs.abilities import can_do
from grader.judging.verdict import JUDGE_VERSION, Status, Verdict
from grader.store import notices, schema, tallies
from grader.store.database import Database, now
from grader.store.leases import Lease, first_unclaimed, grant, is_due, release
from grader.store.models import (
    Assignment,
    HelpRequest,
    Job,
    JobState,
    Leased,
    Round,
    Source,
    StoredVerdict,
    Submission,
)
from grader.store.statements import given
from grader.text import one_line

MAX_TRIES = 3
_RETRY_SECONDS = 1
_LOGGED = 20
_VANISHED = "the worker that was busy with it stopped answering"
_Work = TypeVar("_Work", bound=Leased)
_SUBMISSIONS = (
    select(Round.exercise_hash, Submission.id, Assignment.round_id)
    .join(Assignment, Assignment.id == Round.assignment_id)
    .join(Submission, Submission.assignment_id == Round.assignment_id)
    .where(Round.id == given("round"), Submission.source_hash == given("source"))
    .limit(_LOGGED)
)
_CONTENT = select(Source.content).where(Source.hash == given("source"))


class Trouble(StrEnum):
    SANDBOX = "sandbox"
    EXERCISE = "exercise"
    GRADER = "grader"
    WORKER_LOST = "worker_lost"


@dataclass(frozen=True)
class Claim(Lease):
    round_id: int
    exercise_hash: str
    source_hash: str
    content: bytes
    submissions: list[int]  # the first few, for the log
    waited_for_since: datetime | None
    round_in_use: int | None = None  # the assignment's, if this job is for another


def take(
    session: Session, table: type[_Work], lease_seconds: float, without: Collection[str] = ()
) -> _Work | None:
    """Leases the most urgent work that is due, and that can be done `without` these packages."""
    schema.require_known(session.connection())
    moment = now(session)
    work: _Work | None
    first, lost = _most_urgent(table, tuple(without)), Counter[str]()
    while (work := session.scalar(first, {"moment": moment})) and work.tries >= MAX_TRIES:
        work.state, work.lease, work.error = JobState.FAILED, None, _VANISHED
        lost.update(_failure(Trouble.WORKER_LOST, table is Job))
    if work and work.lease:
        lost.update(_failure(Trouble.WORKER_LOST))
    if lost:
        tallies.add(session, lost)
    if work:
        grant(work, moment, lease_seconds)
    return work


@cache
def _most_urgent(table: type[Leased], without: tuple[str, ...]) -> Select[Any]:
    due = select(table).where(is_due(table, given("moment")), can_do(table, without))
    return first_unclaimed(due.order_by(table.priority, table.id), table)


def _failure(trouble: Trouble, ends_a_job: bool = False) -> dict[str, int]:
    return {f"failures.{trouble}": 1, f"verdicts.{Status.GRADER_ERROR}": ends_a_job}


def claim(database: Database, lease_seconds: float, without: Collection[str] = ()) -> Claim | None:
    with database.writing() as session:
        if not (job := take(session, Job, lease_seconds, without)):
            return None
        values = {"round": job.round_id, "source": job.source_hash}
        if not (rows := session.connection().execute(_SUBMISSIONS, values).all()):
            # Its owner was erased.
            session.delete(job)
            return None
        return Claim(
            **vars(Lease.of(job)),
            round_id=job.round_id,
            exercise_hash=rows[0].exercise_hash,
            source_hash=job.source_hash,
            content=session.connection().scalars(_CONTENT, values).one(),
            submissions=sorted(row.id for row in rows),
            waited_for_since=job.created_at if job.priority < Priority.BULK else None,
            round_in_use=rows[0].round_id if rows[0].round_id != job.round_id else None,
        )


def finish(
    database: Database, held: Claim, verdict: Verdict, judge_build: str | None = None
) -> bool:
    """False, with nothing written, if the lease has passed to another worker."""
    with database.writing() as session:
        if not release(session, held, JobState.DONE):
            return False
        stored = StoredVerdict(
            round_id=held.round_id,
            source_hash=held.source_hash,
            judge_version=JUDGE_VERSION,
            judge_build=judge_build,
            status=verdict.status.value,
            score=verdict.score,
            data=verdict.to_data(),
            created_at=now(session),
        )
        session.add(stored)
        note_new_verdict(session, held.round_id, held.source_hash)
        counts: dict[str, float] = {f"verdicts.{verdict.status}": 1}
        if since := held.waited_for_since:
            counts |= tallies.latency((stored.created_at - since).total_seconds())
            notices.send(session, held.job_id)
        tallies.add(session, counts)
        return True


def fail(database: Database, held: Lease, trouble: Trouble, reason: str) -> None:
    final = held.tries >= MAX_TRIES
    state = JobState.FAILED if final else JobState.OPEN
    with database.writing() as session:
        again = now(session) + timedelta(seconds=_RETRY_SECONDS * held.tries)
        if release(session, held, state, one_line(reason), due_at=again):
            tallies.add(session, _failure(trouble, final and held.table is Job))


def note(database: Database, trouble: Trouble) -> None:
    """For trouble that cost no job a try."""
    with database.writing() as session:
        tallies.add(session, _failure(trouble))


def due(
    database: Database, table: type[Leased] = Job, most: int = 1, without: Collection[str] = ()
) -> int:
    """Only reads, and so never holds up a writer on SQLite."""
    with database.reading() as session:
        return _count_due(session, (table,), most, without)


def due_for_a_slot(database: Database, most: int = 1, without: Collection[str] = ()) -> int:
    with database.reading() as session:
        return _count_due(session, (Job, HelpRequest), most, without)


def _count_due(
    session: Session, tables: tuple[type[Leased], ...], most: int, without: Collection[str]
) -> int:
    query = _due_query(tables, most, tuple(without))
    return len(session.connection().execute(query, {"moment": now(session)}).all())


@lru_cache(maxsize=64)
def _due_query(tables: tuple[type[Leased], ...], most: int, without: tuple[str, ...]) -> Executable:
    each = [select(t.id).where(is_due(t, given("moment")), can_do(t, without)) for t in tables]
    return union_all(*each).limit(most)


def lanes(session: Session) -> dict[str, tuple[int, float]]:
    """For each kind of work, the open jobs and the age of the oldest in seconds."""
    found = dict.fromkeys(("live", "bulk", "regrade"), (0, 0.0))
    query = select(Job.priority, func.count(), func.min(Job.created_at)).group_by(Job.priority)
    for priority, number, oldest in session.execute(query.where(Job.state == JobState.OPEN)):
        lane = "live" if priority < Priority.BULK else Priority(priority).name.lower()
        age = (now(session) - oldest).total_seconds()
        found[lane] = (found[lane][0] + number, max(found[lane][1], age))
    return found


def backlog(database: Database) -> int:
    with database.reading() as session:
        return sum(number for number, _ in lanes(session).values())
