"""Loads what the score that counts is worked out from, in a fixed number of queries.

No score is kept anywhere else, so none can fall out of date.
"""

from collections.abc import Collection, Iterable
from functools import cache, lru_cache

from sqlalchemy import ColumnElement, Select, Text, and_, bindparam, cast, select, true
from sqlalchemy.orm import Session

from grader.courses.attempts import load_attempts, recall_attempts
from grader.courses.scoring import Attempt, Standing, stand
from grader.courses.terms import Terms
from grader.judging.verdict import Verdict
from grader.store.database import among
from grader.store.models import (
    Assignment,
    ExerciseVersion,
    Extension,
    Override,
    OwnDates,
    Person,
    Round,
    StoredVerdict,
    Submission,
)

# Staff look at the same class again and again, and parsing its verdicts is a third of a page.
_parsed = lru_cache(maxsize=4096)(Verdict.from_json)


class Standings(dict[int, Standing]):
    """By person. It lists those with an attempt, an override or own terms, and knows all."""

    def __init__(self, terms: Terms) -> None:
        self._blank = stand((), terms)

    def __missing__(self, _: int) -> Standing:
        return self._blank


def standings(
    session: Session,
    assignment: Assignment,
    people: Collection[int] | None = None,
    round_id: int | None = None,
    last_submission: int | None = None,
) -> Standings:
    """As the current round has them, or as another would; of all attempts, or up to an id."""

    def wanted(table: type[Submission | Extension | Override | OwnDates]) -> ColumnElement[bool]:
        whose = true() if people is None else among(table.person_id, people)
        return and_(table.assignment_id == assignment.id, whose)

    extensions = {
        e.person_id: e for e in session.scalars(select(Extension).where(wanted(Extension)))
    }
    overrides = {o.person_id: o for o in session.scalars(select(Override).where(wanted(Override)))}
    dates = {d.person_id: d for d in session.scalars(select(OwnDates).where(wanted(OwnDates)))}
    so_far = true() if last_submission is None else Submission.id <= last_submission
    round_id = round_id or assignment.round_id
    attempts = recall_attempts(session, round_id, and_(wanted(Submission), so_far))
    found = Standings(terms := Terms.of(assignment))
    for person in {*attempts, *extensions, *overrides, *dates}:
        own = terms.dated(dates.get(person)).extended(extensions.get(person))
        found[person] = stand(attempts.get(person, ()), own, overrides.get(person))
    return found


@cache
def _exceptions_for_one() -> Select[Person, Extension, Override, OwnDates]:
    query = select(Person, Extension, Override, OwnDates).where(Person.id == bindparam("person"))
    for table in (Extension, Override, OwnDates):
        theirs = (table.assignment_id == bindparam("assignment")) & (table.person_id == Person.id)
        query = query.outerjoin(table, theirs)
    return query


def standing_of(session: Session, assignment: Assignment, person_id: int) -> Standing:
    """In two queries, since each submission needs it on its way in and out."""
    key = {"assignment": assignment.id, "person": person_id}
    _, extension, override, dates = (
        session.execute(_exceptions_for_one(), key).first() or [None] * 4
    )
    theirs = (Submission.assignment_id == assignment.id) & (Submission.person_id == person_id)
    attempts = load_attempts(session, assignment.round_id, theirs).get(person_id, ())
    return stand(attempts, Terms.of(assignment).dated(dates).extended(extension), override)


def max_score(session: Session, round_id: int | None) -> float:
    query = select(ExerciseVersion.max_score).join(Round).where(Round.id == round_id)
    return session.scalar(query) or 0


def verdicts(session: Session, attempts: Iterable[Attempt | None]) -> dict[int | None, Verdict]:
    """By their ids."""
    ids = {attempt.verdict_id for attempt in attempts if attempt and attempt.verdict_id}
    query = select(StoredVerdict.id, cast(StoredVerdict.data, Text))
    rows = session.connection().execute(query.where(among(StoredVerdict.id, ids)))
    return {id_: _parsed(text) for id_, text in rows}
