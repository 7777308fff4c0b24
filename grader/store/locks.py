"""The locks that keep changes to a course apart. Each is held until its transaction ends.

Whoever needs both takes the roster's lock first, and then an assignment's. A set's comes before its
parts'. Otherwise, only a holder of the roster's lock may take those of several assignments.
"""

from collections.abc import Sequence

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from grader.errors import NotFoundError
from grader.store.models import Assignment, Course


def locking(query: Select[Assignment]) -> Select[Assignment]:
    fresh = query.execution_options(populate_existing=True)
    return fresh.with_for_update(of=Assignment, key_share=True)


def locked(session: Session, assignment: Assignment) -> Assignment:
    """The assignment as it is now. Whoever submits, or changes what a grade rests on, locks it."""
    if not (found := session.scalar(locking(select(Assignment).filter_by(id=assignment.id)))):
        raise NotFoundError("this assignment no longer exists")
    return found


def lock_assignments(session: Session, course_id: int) -> Sequence[Assignment]:
    """All of a course's. Hold the roster's lock."""
    query = select(Assignment).filter_by(course_id=course_id).order_by(Assignment.id)
    return session.scalars(locking(query)).all()


def lock_roster(session: Session, course_id: int) -> None:
    """Whoever adds, changes or merges a course's people locks its roster."""
    session.execute(select(Course.id).filter_by(id=course_id).with_for_update(key_share=True))
