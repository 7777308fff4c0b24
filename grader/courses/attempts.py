"""Loads students' attempts, as one round has judged them."""

from collections import defaultdict
from functools import cache, lru_cache
from operator import attrgetter
from typing import Any

from sqlalchemy import ColumnElement, Integer, Select, and_, bindparam, case, func, select
from sqlalchemy.orm import Session

from grader.courses.scoring import QUEUED, Attempt
from grader.judging.verdict import Status
from grader.store.database import among, is_writing
from grader.store.models import Floor, Job, JobState, StoredVerdict, Submission

ByPerson = dict[int, list[Attempt]]


@cache
def _query() -> Select[*tuple[Any, ...]]:
    """Made once: that takes longer than to run it for one student."""
    round_id = bindparam("round", type_=Integer)

    def of_round(table: type[Job | StoredVerdict]) -> ColumnElement[bool]:
        return and_(table.round_id == round_id, table.source_hash == Submission.source_hash)

    # Jobs are looked at only where there is no verdict, which is seldom.
    failure = select(Job.error).where(of_round(Job), Job.state == JobState.FAILED)
    error = case((StoredVerdict.id.is_(None), failure.scalar_subquery()))
    unjudged = case((failure.exists(), Status.GRADER_ERROR.value), else_=QUEUED)
    kept = func.coalesce(Floor.score > StoredVerdict.score, False)
    score = case((kept, Floor.score), else_=StoredVerdict.score)
    return (
        select(Submission.person_id, Submission.id, Submission.filename, Submission.received_at)
        .add_columns(Submission.imported, Submission.marked_late, StoredVerdict.id)
        .add_columns(func.coalesce(StoredVerdict.status, unjudged), score, error, kept)
        .outerjoin(StoredVerdict, of_round(StoredVerdict))
        .outerjoin(Floor, and_(Floor.round_id == round_id, Floor.submission_id == Submission.id))
        .order_by(Submission.person_id, Submission.id)
    )


def load_attempts(session: Session, round_id: int | None, wanted: ColumnElement[bool]) -> ByPerson:
    attempts = defaultdict(list)
    rows = session.connection().execute(_query().where(wanted), {"round": round_id})
    for person_id, *fields in rows.all():
        attempts[person_id].append(Attempt._make(fields))
    for own in attempts.values():
        own.sort(key=attrgetter("received_at"))  # an archive may bring in older work
    return attempts


@lru_cache(maxsize=8)
def _settled(engine: object, round_id: int | None, floors: int | None) -> ByPerson:
    return {}


def recall_attempts(
    session: Session, round_id: int | None, wanted: ColumnElement[bool]
) -> ByPerson:
    """The same, for a class: only the students for whom something may have changed are read.

    Submissions and verdicts never change, and a submission's id is never reused. So attempts that
    all had a verdict are still right while their number and their last id are, and until the
    round gets its floors, which happens once.
    """
    if is_writing(session):  # what it sees may yet be rolled back
        return load_attempts(session, round_id, wanted)
    floors = session.scalar(select(func.count()).where(Floor.round_id == round_id))
    settled, found, stale = _settled(session.get_bind(), round_id, floors), {}, []
    stamps = select(Submission.person_id, func.count(), func.max(Submission.id)).where(wanted)
    for person_id, number, last in session.execute(stamps.group_by(Submission.person_id)):
        known = settled.get(person_id)
        if known and (len(known), max(known).submission_id) == (number, last):
            found[person_id] = known
        else:
            stale.append(person_id)
    fresh = load_attempts(session, round_id, and_(wanted, among(Submission.person_id, stale)))
    settled.update((p, each) for p, each in fresh.items() if all(a.verdict_id for a in each))
    return found | fresh
