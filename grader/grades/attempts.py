"""Loads attempts with their verdicts, for `grader.grades.standings` to work scores out from."""

from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache
from operator import attrgetter
from typing import Any

from sqlalchemy import ColumnElement, Result, Select, and_, case, func, select
from sqlalchemy.orm import Session

from grader.grades.scoring import QUEUED, Attempt
from grader.judging.verdict import Status
from grader.store.database import among, is_writing
from grader.store.models import Job, JobState, Round, StoredVerdict, Submission
from grader.store.statements import ByIds, given_few

ByPerson = dict[int, list[Attempt]]


def _each_attempt() -> Select[*tuple[Any, ...]]:
    """Each submission in each of some rounds of its assignment."""

    def of_round(table: type[Job | StoredVerdict]) -> ColumnElement[bool]:
        return and_(table.round_id == Round.id, table.source_hash == Submission.source_hash)

    # Jobs are looked at only where there is no verdict, which is seldom.
    failure = select(Job.error).where(of_round(Job), Job.state == JobState.FAILED)
    error = case((StoredVerdict.id.is_(None), failure.scalar_subquery()))
    unjudged = case((failure.exists(), Status.GRADER_ERROR.value), else_=QUEUED)
    return (
        select(Round.id, Submission.person_id)
        .add_columns(Submission.id, Submission.filename, Submission.received_at)
        .add_columns(Submission.imported, Submission.marked_late, StoredVerdict.id)
        .add_columns(func.coalesce(StoredVerdict.status, unjudged), StoredVerdict.score, error)
        .select_from(Submission)
        .join(Round, Round.assignment_id == Submission.assignment_id)
        .outerjoin(StoredVerdict, of_round(StoredVerdict))
        .where(Round.id.in_(given_few("rounds")))
    )


_ATTEMPTS = _each_attempt()
_ATTEMPTS_BY_PERSON = ByIds(_ATTEMPTS, Submission.person_id)


def attempts_by_round(
    session: Session, round_ids: list[int], people: Collection[int] | None
) -> dict[int, ByPerson]:
    """As received, with the scores of their verdicts."""
    return _sorted_out(round_ids, _ATTEMPTS_BY_PERSON.rows(session, people, rounds=round_ids))


def _sorted_out(round_ids: list[int], rows: Result[*tuple[Any, ...]]) -> dict[int, ByPerson]:
    found: dict[int, ByPerson] = {round_id: defaultdict(list) for round_id in round_ids}
    for round_id, person_id, *fields in rows.all():
        found[round_id][person_id].append(Attempt(*fields))
    for by_person in found.values():
        for own in by_person.values():
            # An archive may bring in older work.
            own.sort(key=attrgetter("received_at", "submission_id"))
    return found


def load_attempts(session: Session, round_id: int | None, wanted: ColumnElement[bool]) -> ByPerson:
    if not round_id:
        return {}
    rows = session.connection().execute(_ATTEMPTS.where(wanted), {"rounds": [round_id]})
    return _sorted_out([round_id], rows)[round_id]


@lru_cache(maxsize=8)
def _settled(pool: object, round_id: int | None) -> ByPerson:
    return {}


def recall_attempts(
    session: Session, round_id: int | None, wanted: ColumnElement[bool]
) -> ByPerson:
    """The same, for a class: only the students for whom something may have changed are read.

    Submissions and verdicts never change, and a submission's id is never reused. So attempts that
    all had a verdict are still right while their number and their last id are.
    """
    # Readers and writers of one database have an engine each, and share its pool.
    settled = _settled(session.connection().engine.pool, round_id)
    found, stale = {}, []
    stamps = select(Submission.person_id, func.count(), func.max(Submission.id)).where(wanted)
    for person_id, number, last in session.execute(stamps.group_by(Submission.person_id)).all():
        known = settled.get(person_id)
        if known and (len(known), max(known).submission_id) == (number, last):
            found[person_id] = known
        else:
            stale.append(person_id)
    fresh = load_attempts(session, round_id, and_(wanted, among(Submission.person_id, stale)))
    if not is_writing(session):  # what a writer sees may yet be rolled back
        for person_id, attempts in fresh.items():
            if all(attempt.verdict_id for attempt in attempts):
                settled[person_id] = attempts
    return found | fresh
