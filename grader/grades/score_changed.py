"""Notes that a score may have moved, in the transaction that moves it, for platforms to hear of.

Rows are only added here, so nobody waits for a lock. An assignment without a link gets none.
A part's change is noted for its set.
"""

from sqlalchemy import Integer, exists, insert, literal, select
from sqlalchemy.orm import Session

from grader.store.models import Assignment, Link, ScoreChange, Submission
from grader.store.sets import OWNER_ID
from grader.store.statements import given

_COLUMNS = ["assignment_id", "person_id"]
_LINKED = exists().where(Link.assignment_id == OWNER_ID)
_FOR_OWNERS_OF_SOURCE = insert(ScoreChange).from_select(
    _COLUMNS,
    select(OWNER_ID, Submission.person_id)
    .join_from(Submission, Assignment)
    .where(Submission.source_hash == given("source"), Assignment.round_id == given("round"))
    .where(_LINKED),
)


def note_score_change(
    session: Session, person_id: int | None, *, id: int | None = None, course_id: int | None = None
) -> None:
    """In the assignment with this `id`, or else in all of a course. Without a person: for all."""
    session.flush()
    chosen = Assignment.id == id if id else Assignment.course_id == course_id
    which = select(OWNER_ID, literal(person_id, Integer)).where(chosen)
    session.execute(insert(ScoreChange).from_select(_COLUMNS, which.where(_LINKED)))


def note_new_verdict(session: Session, round_id: int, source_hash: str) -> None:
    """A preview's round is nobody's current one, so its verdicts move no score."""
    session.flush()
    session.connection().execute(_FOR_OWNERS_OF_SOURCE, {"round": round_id, "source": source_hash})
