"""A student's extra time for a whole course."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.grades import audit
from grader.grades.watching import watching_all
from grader.store.locks import lock_roster
from grader.store.models import Assignment, Course, ExtraTime
from grader.text import count

MAX_DAYS, MAX_PERCENT = 365, 500


def extra_times(session: Session, course_id: int) -> dict[int, ExtraTime]:
    """By person."""
    found = session.scalars(select(ExtraTime).filter_by(course_id=course_id))
    return {each.person_id: each for each in found}


def give_extra_time(
    session: Session, course: Course, person_id: int, days: int, percent: int, actor_id: int | None
) -> None:
    """Replaces what they had. It also holds for the deadlines that have passed."""
    lock_roster(session, course.id)
    old = session.scalar(select(ExtraTime).filter_by(course_id=course.id, person_id=person_id))
    if (days, percent) == ((old.days, old.percent) if old else (0, 0)):
        return
    amounts = [count(days, "day")] if days else []
    amounts += [f"{percent}% in exams"] if percent else []
    what = f"Extra time in the whole course: {', '.join(amounts) or 'none'}"
    owners = session.scalars(select(Assignment).filter_by(course_id=course.id, parent_id=None))
    with watching_all(session, owners.all(), actor_id, what, [person_id]):
        session.execute(delete(ExtraTime).filter_by(course_id=course.id, person_id=person_id))
        if amounts:
            session.add(
                ExtraTime(course_id=course.id, person_id=person_id, days=days, percent=percent)
            )
    audit.record(session, course, actor_id, what, person_id)
