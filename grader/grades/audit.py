"""The audit trail: who changed what. `grader.grades.watching` adds the grades that moved."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ScalarSelect, and_, func, select
from sqlalchemy.orm import Session, aliased, lazyload

from grader.grades.scoring import Attempt
from grader.store.database import among, now
from grader.store.models import (
    Assignment,
    AuditEntry,
    Course,
    Enrolment,
    Person,
    Regrade,
    RegradeState,
)
from grader.store.sets import OWNER_ID

HELD_BACK, RELEASED = "results held back", "results released"


def record(
    session: Session,
    about: Course | Assignment,
    actor_id: int | None,
    what: str,
    person_id: int | None = None,
) -> None:
    entry = AuditEntry(actor_id=actor_id, person_id=person_id, what=what, created_at=now(session))
    if isinstance(about, Course):
        entry.course_id = about.id
    else:
        entry.course_id, entry.assignment_id = about.course_id, about.id
    session.add(entry)


def moves_when_applied(
    session: Session, regrade: Regrade
) -> dict[int, tuple[float | None, float | None]]:
    """The scores before and after, by person. Its undoing leaves entries too, in other words."""
    query = select(AuditEntry.person_id, AuditEntry.before, AuditEntry.after)
    query = query.filter_by(assignment_id=regrade.assignment_id, regrade_id=regrade.id)
    rows = session.execute(query.where(AuditEntry.what.contains(RegradeState.APPLIED.value)))
    return {person_id: (before, after) for person_id, before, after in rows if person_id}


def latest_regrade(session: Session, assignment: Assignment, person_id: int) -> AuditEntry | None:
    """The last time that a regrade, or its undoing, moved this student's grade."""
    query = select(AuditEntry).filter_by(assignment_id=assignment.id, person_id=person_id)
    query = query.where(AuditEntry.regrade_id.is_not(None))
    return session.scalar(query.order_by(AuditEntry.id.desc()).limit(1))


def _owner_of(assignment_id: int | None) -> ScalarSelect[int]:
    return select(OWNER_ID).where(Assignment.id == assignment_id).correlate(None).scalar_subquery()


def held_since(session: Session, entry: AuditEntry) -> datetime | None:
    """Since when its assignment's results had been held, if they were when this was recorded."""
    query = select(AuditEntry).filter_by(
        assignment_id=_owner_of(entry.assignment_id), person_id=None
    )
    about_holding = AuditEntry.what.icontains(HELD_BACK) | AuditEntry.what.icontains(RELEASED)
    query = query.where(about_holding, AuditEntry.id < entry.id)
    last = session.scalar(query.order_by(AuditEntry.id.desc()).limit(1))
    return last.created_at if last and HELD_BACK in last.what.lower() else None


def regrade_to_tell(
    session: Session, assignment: Assignment, person_id: int, attempts: Sequence[Attempt]
) -> AuditEntry | None:
    """The latest, unless it replaced a score that was held back all along, as in an exam."""
    if not (entry := latest_regrade(session, assignment, person_id)):
        return None
    since = held_since(session, entry)
    if since and all(attempt.received_at >= since for attempt in attempts):
        return None
    return entry


class TrailLine(NamedTuple):
    entry: AuditEntry
    assignment: Assignment | None
    subject: str | None
    actor: str | None


def trail(
    session: Session,
    start: int,
    size: int,
    course_id: int | None = None,
    assignment_id: int | None = None,
    person_id: int | None = None,
    only: Collection[int] | None = None,
) -> Sequence[TrailLine]:
    """The newest first. Of the entries about a person, it can give `only` those about these."""
    wanted = [
        (AuditEntry.course_id, course_id),
        (AuditEntry.person_id, person_id),
    ]
    subject, actor = aliased(Enrolment), aliased(Enrolment)
    in_course = [each.course_id == AuditEntry.course_id for each in (subject, actor)]
    query = (
        select(AuditEntry, Assignment, subject.name, func.coalesce(actor.name, Person.name))
        .select_from(AuditEntry)
        .where(*(column == value for column, value in wanted if value is not None))
        .outerjoin(Assignment, Assignment.id == AuditEntry.assignment_id)
        .outerjoin(subject, and_(in_course[0], subject.person_id == AuditEntry.person_id))
        .outerjoin(actor, and_(in_course[1], actor.person_id == AuditEntry.actor_id))
        .outerjoin(Person, Person.id == AuditEntry.actor_id)
        .options(lazyload(Assignment.course))  # its inner join would drop the course's own entries
        .order_by(AuditEntry.id.desc())
    )
    if assignment_id:  # with those of its set
        query = query.where(AuditEntry.assignment_id.in_([assignment_id, _owner_of(assignment_id)]))
    if only is not None:
        query = query.where(AuditEntry.person_id.is_(None) | among(AuditEntry.person_id, only))
    return [TrailLine(*row) for row in session.execute(query.offset(start).limit(size))]
