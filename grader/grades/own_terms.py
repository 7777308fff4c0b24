"""Loads all that makes one student's terms differ from the class's, in one query."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Select, and_, or_, select
from sqlalchemy.orm import Session

from grader.grades.terms import Terms
from grader.store.models import (
    Assignment,
    Enrolment,
    ExerciseVersion,
    Extension,
    ExtraTime,
    Override,
    OwnDates,
    Round,
    SectionDates,
    SectionMember,
    Sitting,
)
from grader.store.sets import OWNER_ID
from grader.store.statements import ByIds, given_few


@dataclass
class Adjustments:
    override: Override | None = None
    full_marks: float | None = None  # which the override is a share of
    extension: Extension | None = None
    dates: OwnDates | None = None
    sitting: Sitting | None = None
    extra_time: ExtraTime | None = None
    sections: list[SectionDates] = field(default_factory=list)

    def applied_to(self, terms: Terms) -> Terms:
        """Dates are replaced first, and time is added afterwards."""
        dated = terms.in_sections(self.sections).dated(self.dates)
        return dated.with_extra_time(self.extra_time).extended(self.extension).sat(self.sitting)


def adjustments(
    session: Session,
    assignment_ids: Sequence[int],
    people: Collection[int] | None,
    round_ids: Sequence[int] = (),
) -> dict[int, dict[int, Adjustments]]:
    """By assignment, and then by person, for those who have any."""
    rows = _ADJUSTED.objects(session, people, assignments=assignment_ids, rounds=round_ids)
    found: dict[int, dict[int, Adjustments]] = {id_: {} for id_ in assignment_ids}
    for assignment_id, person_id, section, *own in rows:
        theirs = found[assignment_id].setdefault(person_id, Adjustments(*own))
        if section:
            theirs.sections.append(section)
    return found


def terms_for(session: Session, assignment: Assignment, person_id: int) -> Terms:
    own = adjustments(session, [assignment.id], [person_id])[assignment.id]
    return own.get(person_id, Adjustments()).applied_to(Terms.of(assignment))


def _query() -> Select[*tuple[Any, ...]]:
    """A row for each assignment and member with an adjustment, and for each of their sections."""
    in_round = Round.id.in_(given_few("rounds"))
    full_marks = select(ExerciseVersion.max_score).join(Round)
    full_marks = full_marks.where(Round.assignment_id == Assignment.id, in_round)
    query: Select[*tuple[Any, ...]] = select(
        *(Assignment.id, Enrolment.person_id, SectionDates),
        *(Override, full_marks.scalar_subquery(), Extension, OwnDates, Sitting, ExtraTime),
    )
    query = query.join_from(Assignment, Enrolment, Enrolment.course_id == Assignment.course_id)
    for table in (Override, Extension, OwnDates, Sitting):
        own_id = Assignment.id if table is Override else OWNER_ID
        theirs = and_(table.assignment_id == own_id, table.person_id == Enrolment.person_id)
        query = query.outerjoin(table, theirs)
    for of_course in (ExtraTime, SectionMember):
        is_here = of_course.course_id == Enrolment.course_id
        query = query.outerjoin(of_course, is_here & (of_course.person_id == Enrolment.person_id))
    of_section = SectionDates.section_id == SectionMember.section_id
    query = query.outerjoin(SectionDates, of_section & (SectionDates.assignment_id == OWNER_ID))
    tables = (Override, Extension, OwnDates, Sitting, ExtraTime, SectionDates)
    query = query.where(Assignment.id.in_(given_few("assignments")))
    return query.where(or_(*(table.id.is_not(None) for table in tables)))


_ADJUSTED = ByIds(_query(), Enrolment.person_id)
