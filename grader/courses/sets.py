"""Makes sets: several exercises with one set of dates, one total and one gradebook column."""

from sqlalchemy.orm import Session

from grader.courses.assignments import assignment_in, create_draft, parse_slug, slug_from
from grader.errors import InputError
from grader.store.locks import locked
from grader.store.models import Assignment, Course
from grader.store.sets import parts_of

MAX_PARTS = 50


def find_or_create_set(session: Session, course: Course, slug: str, title: str) -> Assignment:
    """Locked. A new one is a draft."""
    if not (found := assignment_in(session, course.id, slug)):
        found = create_draft(session, course, slug, title)
        found.is_set = True
    if not found.is_set:
        raise InputError(f"{slug} has one exercise, and cannot become a set: choose another name")
    return locked(session, found)


def add_part(session: Session, whole: Assignment, name: str, title: str) -> Assignment:
    """Hold the set's lock. Students see the part once it has an exercise."""
    earlier = parts_of(session, whole)
    if len(earlier) >= MAX_PARTS:
        raise InputError(f"a set holds at most {MAX_PARTS} exercises")
    part = create_draft(session, whole.course, parse_slug(f"{whole.slug}.{name}"), title)
    part.parent, part.published = whole, True
    part.position = earlier[-1].position + 1 if earlier else 0
    part.held = True  # so that code which fails to ask the set hides results, and leaks none
    session.flush()
    return part


def create_assignment_in(
    session: Session, course: Course, set_name: str, slug: str, title: str
) -> Assignment:
    """A draft or, with a `set_name`, a part. That is a set's short name, or a new set's title."""
    if not set_name:
        return create_draft(session, course, slug, title)
    known = assignment_in(session, course.id, set_name)
    whole = find_or_create_set(
        session, course, known.slug if known else slug_from(set_name), set_name
    )
    return add_part(session, whole, slug, title)


def name_in_set(part: Assignment) -> str:
    return part.slug.removeprefix(f"{part.owner.slug}.")
