"""A set's total. Whatever has one link and one gradebook column gets its grades here."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy.orm import Session

from grader.grades.scoring import NOT_SUBMITTED, QUEUED, Standing
from grader.grades.standings import Standings, full_marks_in, full_marks_of, standings, standings_in
from grader.grades.terms import Terms
from grader.judging.verdict import Status
from grader.store.models import Assignment
from grader.store.sets import parts_of

UNFINISHED = "unfinished"


@dataclass(frozen=True)
class Total(Standing):
    """No one attempt counts for it. Each part has had its own lateness and override."""

    parts: Sequence[Standing] = ()

    def as_released(self) -> "Total":
        return total([part.as_released() for part in self.parts], self.terms)

    @property
    def awaits_marks(self) -> bool:
        return any(part.awaits_marks for part in self.parts)

    @property
    def status(self) -> str:
        statuses = {part.status for part in self.parts}
        if QUEUED in statuses:
            return QUEUED
        if self.score is None:
            return Status.GRADER_ERROR.value if Status.GRADER_ERROR in statuses else NOT_SUBMITTED
        if NOT_SUBMITTED in statuses:
            return UNFINISHED
        return Status.CORRECT.value if statuses == {Status.CORRECT} else Status.WRONG.value


def total(parts: Sequence[Standing], terms: Terms) -> Total:
    """There is no score until one part has one. After that, a part without one earns nothing."""
    scores = [part.score for part in parts if part.score is not None]
    attempts = [attempt for part in parts for attempt in part.attempts]
    score = round(sum(scores), 6) if scores else None
    return Total(attempts, parts[0].terms if parts else terms, None, None, score, parts=parts)


class Grades(NamedTuple):
    of: Standings
    full_marks: float


def grades(
    session: Session, assignment: Assignment, people: Collection[int] | None = None
) -> Grades:
    if not assignment.is_set:
        return Grades(standings(session, assignment, people), full_marks_of(session, assignment))
    return grades_in(session, [assignment, *parts_of(session, assignment)], people)[assignment.id]


def grades_in(
    session: Session, assignments: Sequence[Assignment], people: Collection[int] | None
) -> dict[int, Grades]:
    """By assignment, in a fixed number of queries. Give each set together with its parts."""
    single = [each for each in assignments if not each.is_set]
    found = standings_in(session, single, people)
    full_marks = full_marks_in(session, single)
    graded = {each.id: Grades(found[each.id], full_marks[each.id]) for each in single}
    by_set = defaultdict(list)
    for part in single:
        by_set[part.parent_id].append(graded[part.id])
    for whole in (each for each in assignments if each.is_set):
        parts, terms = by_set[whole.id], Terms.of(whole)
        totals = Standings(terms)
        for person_id in {person_id for part in parts for person_id in part.of}:
            totals[person_id] = total([part.of[person_id] for part in parts], terms)
        graded[whole.id] = Grades(totals, round(sum(part.full_marks for part in parts), 6))
    return graded
