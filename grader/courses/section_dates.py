"""An assignment's dates for one section."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.courses.settings import change_in_words, require_order
from grader.errors import InputError
from grader.grades.standings import standings_in
from grader.grades.watching import watching
from grader.people.sections import people_in
from grader.store.locks import locked
from grader.store.models import Assignment, Section, SectionDates
from grader.store.sets import parts_of


class Dates(NamedTuple):
    opens_at: datetime | None = None
    due_at: datetime | None = None
    closes_at: datetime | None = None


def dates_by_section(session: Session, assignment: Assignment) -> dict[Section, Dates]:
    query = select(Section, SectionDates).join(SectionDates).filter_by(assignment_id=assignment.id)
    rows = session.execute(query.order_by(Section.key))
    return {section: Dates(own.opens_at, own.due_at, own.closes_at) for section, own in rows}


def dates_in_words(session: Session, assignment: Assignment, section: Section, new: Dates) -> str:
    """Empty if they are what the section has."""
    old = dates_by_section(session, assignment).get(section, Dates())
    zone = ZoneInfo(assignment.course.time_zone)
    changed = (each for each in zip(Dates._fields, old, new, strict=True) if each[1] != each[2])
    words = "; ".join(change_in_words(*each, zone) for each in changed)
    return words and f"For {section.name}, {words}"


def set_dates(
    session: Session, assignment: Assignment, section: Section, new: Dates, actor_id: int | None
) -> None:
    if assignment.parent_id:
        raise InputError("an exercise of a set has the set's dates")
    assignment = locked(session, assignment)
    try:
        require_order(
            new.opens_at or assignment.opens_at,
            new.due_at or assignment.due_at,
            new.closes_at or assignment.closes_at,
        )
    except InputError as error:
        raise InputError(
            f"for {section.name}, {error}: a time that you leave empty is the assignment's own"
        ) from None
    if what := dates_in_words(session, assignment, section, new):
        with watching(session, assignment, actor_id, what, movable=people_in(session, section.id)):
            _store(session, assignment, section, new)


def _store(session: Session, assignment: Assignment, section: Section, new: Dates) -> None:
    own = {"assignment_id": assignment.id, "section_id": section.id}
    session.execute(delete(SectionDates).filter_by(**own))
    if any(new):
        session.add(SectionDates(**own, **new._asdict()))
    session.flush()


def scores_moved_by_dates(
    session: Session, assignment: Assignment, section: Section, new: Dates
) -> int:
    """Hold the assignment's lock."""
    graded: Sequence[Assignment] = parts_of(session, assignment) or [assignment]
    people = people_in(session, section.id)

    def scores() -> set[tuple[int, int, float]]:
        found = standings_in(session, graded, people).items()
        return {(p, id_, s.score) for id_, own in found for p, s in own.items() if s.score}

    before = scores()
    with session.begin_nested() as trial:
        _store(session, assignment, section, new)
        after = scores()
        trial.rollback()
    return len({person_id for person_id, *_ in before ^ after})
