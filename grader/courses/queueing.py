"""Opens jobs. The caller holds the assignment's lock, and announces them after its commit."""

from collections.abc import Collection, Sequence
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from sqlalchemy import and_, case, exists, func, insert, literal, select, update
from sqlalchemy.orm import Session
from sqlalchemy.sql.selectable import TypedReturnsRows

from grader.store.database import among, dialect_of, insert_for, now
from grader.store.models import (
    Assignment,
    Enrolment,
    Job,
    JobState,
    Regrade,
    RegradeState,
    Submission,
)
from grader.store.statements import given

_IS_UNDOING = Regrade.state == RegradeState.UNDOING
_IS_COMING = (Regrade.state == RegradeState.PREVIEW) | (Regrade.state == RegradeState.APPLYING)
_ROUNDS_TO_COME = (
    select(case((_IS_UNDOING, Regrade.replaced_round_id), else_=Regrade.round_id), Regrade.state)
    .where(Regrade.assignment_id == given("assignment"), _IS_UNDOING | _IS_COMING)
    .order_by(Regrade.id)  # the order in which their jobs are locked
)
_ITS_JOB = (Job.round_id == Assignment.round_id) & (Job.source_hash == Submission.source_hash)
_AWAITED = (
    select(Job.id, Submission.assignment_id, Submission.person_id)
    .join_from(Submission, Assignment)
    .join(Job, _ITS_JOB)
    .where(Submission.id == given("submission"), Job.state == JobState.OPEN)
)


class Priority(IntEnum):
    LIVE = 0  # someone is waiting for it
    FURTHER = 1  # they are still waiting for another, so everyone else's first goes ahead
    BULK = 5
    REGRADE = 6


def open_jobs(
    session: Session, assignment: Assignment, source_hash: str, priority: Priority
) -> Job:
    """For a new submission: the current round's job, and one for each regrade under way."""
    assert assignment.round_id
    for round_id, moving in _rounds_to_come(session, assignment):
        # Where the grades are about to move, that round's verdict is the one that will be seen.
        _open_job(session, round_id, source_hash, priority if moving else Priority.REGRADE)
    return _open_job(session, assignment.round_id, source_hash, priority)


def _rounds_to_come(session: Session, assignment: Assignment) -> list[tuple[int, bool]]:
    rows = session.execute(_ROUNDS_TO_COME, {"assignment": assignment.id})
    return [(id_, state is not RegradeState.PREVIEW) for id_, state in rows]


@cache
def _new_job(dialect: str) -> TypedReturnsRows[Job]:
    return insert_for(dialect, Job).on_conflict_do_nothing().returning(Job)


def _open_job(session: Session, round_id: int, source_hash: str, priority: Priority) -> Job:
    """A job that has failed is tried afresh."""
    moment = now(session)
    values = {"round_id": round_id, "source_hash": source_hash, "priority": priority.value}
    values |= {"state": JobState.OPEN, "tries": 0, "due_at": moment, "created_at": moment}
    session.flush()
    # Another student may be sending the same file just now.
    if job := session.scalars(_new_job(dialect_of(session)), [values]).first():
        return job
    existing = select(Job).where(Job.round_id == round_id, Job.source_hash == source_hash)
    job = session.scalars(existing.with_for_update()).one()
    if job.state is JobState.FAILED:
        job.state, job.tries, job.error = JobState.OPEN, 0, None
        job.due_at = job.created_at = moment
    job.priority = min(job.priority, priority.value)
    session.flush()
    return job


def open_missing(
    session: Session,
    assignment_id: int,
    round_id: int,
    priority: Priority,
    submission_ids: Sequence[int] | None = None,
) -> None:
    """A job for each source, of the assignment or of these submissions, that this round lacks."""
    session.flush()
    moment = now(session)
    fixed = {"round_id": round_id, "state": JobState.OPEN, "priority": priority.value, "tries": 0}
    fixed |= {"due_at": moment, "created_at": moment}
    has_job = exists().where(Job.round_id == round_id, Job.source_hash == Submission.source_hash)
    sources = (
        select(
            Submission.source_hash, *(literal(v, getattr(Job, k).type) for k, v in fixed.items())
        )
        .where(Submission.assignment_id == assignment_id, ~has_job)
        .group_by(Submission.source_hash)
        .order_by(func.min(Submission.id))
    )
    if submission_ids is not None:
        sources = sources.where(among(Submission.id, submission_ids))
    session.execute(insert(Job).from_select(["source_hash", *fixed], sources))


def open_all_missing(session: Session, assignment: Assignment) -> None:
    """After an import: in the current round, and in each regrade under way."""
    assert assignment.round_id
    open_missing(session, assignment.id, assignment.round_id, Priority.BULK)
    for round_id, _ in _rounds_to_come(session, assignment):
        open_missing(session, assignment.id, round_id, Priority.REGRADE)


class Failed(NamedTuple):
    submission: int
    person_id: int
    student: str
    name: str
    error: str | None

    def as_json(self) -> dict[str, object]:
        return {"student": self.student, "submission": self.submission, "error": self.error}


def failed_in(
    session: Session,
    assignment: Assignment,
    round_id: int | None,
    only: Collection[int] | None = None,
) -> list[Failed]:
    """The submissions that ended in a grader error."""
    owner = and_(
        Enrolment.person_id == Submission.person_id, Enrolment.course_id == assignment.course_id
    )
    query = (
        select(Submission.id, Submission.person_id, Enrolment.student, Enrolment.name, Job.error)
        .join_from(Job, Submission, Submission.source_hash == Job.source_hash)
        .join(Enrolment, owner)
        .where(Job.round_id == round_id, Job.state == JobState.FAILED)
        .where(Submission.assignment_id == assignment.id)
    )
    found = (Failed(*row) for row in session.execute(query.order_by(Submission.id)))
    return [each for each in found if only is None or each.person_id in only]


def retry_failed(session: Session, assignment: Assignment) -> int:
    """In the current round and in each regrade under way. Gives their number."""
    rounds = [assignment.round_id, *(id_ for id_, _ in _rounds_to_come(session, assignment))]
    failed = update(Job).where(Job.round_id.in_(rounds), Job.state == JobState.FAILED)
    moment = now(session)
    afresh = failed.values(
        state=JobState.OPEN,
        tries=0,
        error=None,
        priority=Priority.BULK.value,
        due_at=moment,
        created_at=moment,
    )
    return session.connection().execute(afresh).rowcount


def open_in(session: Session, *rounds: int | None) -> int:
    query = select(func.count()).where(Job.round_id.in_(rounds), Job.state == JobState.OPEN)
    return session.scalars(query).one()


def awaited_job(
    session: Session, id: int, assignment_id: int | None = None, person_id: int | None = None
) -> int | None:
    """The job of the submission with this `id`, while it is queued and if it is theirs."""
    row = session.connection().execute(_AWAITED, {"submission": id}).first()
    if row and assignment_id in (None, row.assignment_id) and person_id in (None, row.person_id):
        return int(row.id)
    return None
