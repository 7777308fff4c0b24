"""One student's work in many assignments, as their course page and the API list it."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy.orm import Session

from grader.grades.scoring import Standing
from grader.grades.standings import full_marks_in, standings_of
from grader.review.comments import Signed, comments_in
from grader.store.models import Assignment


@dataclass(frozen=True)
class Coursework:
    """Nothing is held back here: the caller decides what its reader may see."""

    assignment: Assignment
    standing: Standing
    max_score: float
    comments: dict[int, list[Signed]]  # by submission, of those that have any


def coursework_of(
    session: Session, assignments: Sequence[Assignment], person_id: int
) -> list[Coursework]:
    """In the order given, and in a number of queries that does not grow with theirs."""
    found = standings_of(session, assignments, person_id)
    full_marks = full_marks_in(session, assignments)
    comments = comments_in(session, [(each, found[each.id]) for each in assignments])
    listed = []
    for assignment in assignments:
        standing = found[assignment.id]
        ids = (attempt.submission_id for attempt in standing.attempts)
        own = {id_: comments[id_] for id_ in ids if id_ in comments}
        listed.append(Coursework(assignment, standing, full_marks[assignment.id], own))
    return listed
