"""The audit trail: who changed what, and each grade that moved with it."""

import contextlib
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import and_, func, insert, select
from sqlalchemy.orm import Session, aliased, lazyload

from grader.courses.standings import Standings, max_score, standings
from grader.courses.stirring import stir
from grader.store.database import now
from grader.store.models import (
    Assignment,
    AuditEntry,
    Course,
    Enrolment,
    Person,
    Regrade,
    RegradeState,
    Role,
)


def record(
    session: Session,
    about: Course | Assignment,
    actor_id: int | None,
    what: str,
    person_id: int | None = None,
) -> None:
    session.add(AuditEntry(**_entry(session, about, actor_id, what), person_id=person_id))


def _entry(
    session: Session, about: Course | Assignment, actor_id: int | None, what: str
) -> dict[str, object]:
    entry = {"actor_id": actor_id, "what": what, "created_at": now(session)}
    if isinstance(about, Course):
        return entry | {"course_id": about.id}
    return entry | {"course_id": about.course_id, "assignment_id": about.id}


@contextlib.contextmanager
def watching(
    session: Session,
    assignment: Assignment,
    actor_id: int | None,
    what: str,
    person_id: int | None = None,
    regrade_id: int | None = None,
    quiet: bool = False,
    movable: Collection[int] | None = None,
) -> Iterator[Standings]:
    """Records the change made inside, and each grade that it moves. Hold the assignment's lock.

    A `quiet` change for one person is recorded only if their score moves. A change for the class
    may name the only people whose score is `movable`, which spares reading the others'.
    It gives the standings from before the change.
    """
    whose = movable if person_id is None else [person_id]
    earlier = standings(session, assignment, whose)
    before, max_before = _scores(earlier), max_score(session, assignment.round_id)
    yield earlier
    stir(session, person_id, id=assignment.id)
    after = _scores(standings(session, assignment, whose))
    max_after = max_score(session, assignment.round_id)
    # Other full marks make another grade of the same score.
    moved = {p for p in before | after if max_before != max_after or before.get(p) != after.get(p)}
    if person_id is not None and not quiet:
        moved = {person_id}
    elif moved:
        moved -= _staff(session, assignment)  # whose attempts are trials
    if moved:
        entry = _entry(session, assignment, actor_id, what)
        entry |= {"regrade_id": regrade_id, "max_before": max_before, "max_after": max_after}
        rows = [
            {"person_id": p, "before": before.get(p), "after": after.get(p)} for p in sorted(moved)
        ]
        session.connection().execute(insert(AuditEntry).values(entry), rows)
    if person_id is None:
        record(session, assignment, actor_id, what)


def _scores(found: Standings) -> dict[int, float]:
    """Of those who have one."""
    return {person: each.score for person, each in found.items() if each.score is not None}


def _staff(session: Session, assignment: Assignment) -> set[int]:
    query = select(Enrolment.person_id).filter_by(course_id=assignment.course_id)
    return set(session.scalars(query.where(Enrolment.role != Role.STUDENT)))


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


class Line(NamedTuple):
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
) -> Sequence[Line]:
    """The newest first."""
    wanted = [
        (AuditEntry.course_id, course_id),
        (AuditEntry.assignment_id, assignment_id),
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
    return [Line(*row) for row in session.execute(query.offset(start).limit(size))]
