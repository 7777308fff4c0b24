"""Copies a set or a whole course, with its exercises and settings, and with nobody's work."""

import secrets
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.courses import uploads
from grader.courses.assignments import create_course, create_draft, owners_in
from grader.courses.section_dates import Dates, dates_by_section, set_dates
from grader.courses.sets import add_part, name_in_set
from grader.courses.settings import OF_AN_EXERCISE
from grader.grades import audit
from grader.people.sections import find_or_add, sections_of
from grader.store.models import Assignment, AuditEntry, Course, Criterion
from grader.store.sets import parts_of
from grader.store.versions import exercise_of

_OF_AN_OWNER = (
    "held",
    "late_penalty",
    "weight",
    "minutes",
    "open_book",
)  # dates belong to one term
_DATES = ("opens_at", "due_at", "closes_at")


def copy_settings(original: Assignment, copy: Assignment) -> None:
    for name in (*OF_AN_EXERCISE, *_OF_AN_OWNER):
        setattr(copy, name, getattr(original, name))
    copy.password = original.password and f"{secrets.randbelow(10**6):06}"  # the old one is known


def copy_exercises(session: Session, original: Assignment, copy: Assignment) -> None:
    """With their rubrics, into a new assignment, which becomes a set if the original is one."""
    copy.is_set = original.is_set
    copy.rubric_points, copy.hides_names = original.rubric_points, original.hides_names
    criteria = select(Criterion).filter_by(assignment_id=original.id).order_by(Criterion.id)
    for old in session.scalars(criteria).all():
        session.add(
            Criterion(assignment_id=copy.id, title=old.title, points=old.points, levels=old.levels)
        )
    for part in parts_of(session, original):
        new = add_part(session, copy, name_in_set(part), part.title)
        copy_settings(part, new)
        copy_exercises(session, part, new)
    if exercise := exercise_of(session, original.round_id):
        uploads.copy_exercise(session, original, copy, exercise)


def copy_course(
    session: Session, original: Course, slug: str, title: str, weeks: int, actor_id: int | None
) -> Course:
    """Each date moves by whole weeks, and so keeps its weekday and its time on the clock."""
    course = create_course(session, slug, title, original.time_zone)
    zone = ZoneInfo(course.time_zone)

    def shifted(moment: datetime | None) -> datetime | None:
        return moment and (moment.astimezone(zone) + timedelta(weeks=weeks)).astimezone(UTC)

    holds = select(AuditEntry.assignment_id).filter_by(course_id=original.id, person_id=None)
    were_held = set(session.scalars(holds.where(AuditEntry.what.icontains(audit.HELD_BACK))))
    names = (section.name for section in sections_of(session, original.id))
    sections = find_or_add(session, course.id, names)
    for old in owners_in(session, original.id):
        new = create_draft(session, course, old.slug, old.title)
        copy_settings(old, new)
        new.published = old.published
        new.held = old.held or old.id in were_held  # an exam has been released by the term's end
        if new.held:
            audit.record(session, new, actor_id, audit.HELD_BACK.capitalize())
        for name in _DATES:
            setattr(new, name, shifted(getattr(old, name)))
        for section, dates in dates_by_section(session, old).items():
            set_dates(session, new, sections[section.key], Dates(*map(shifted, dates)), actor_id)
        copy_exercises(session, old, new)
    audit.record(session, course, actor_id, f"Copied from {original.slug}, {weeks} weeks on")
    return course
