"""Creates and finds courses and their assignments."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from enum import Enum, auto
from typing import NamedTuple

from sqlalchemy import exists, func, or_, select
from sqlalchemy.orm import Session

from grader.courses.queueing import Priority, open_missing
from grader.errors import InputError, NotFoundError
from grader.exercises.exercise import Exercise
from grader.exercises.suite import Suite
from grader.grades.score_changed import note_score_change
from grader.grades.trials import graded_people
from grader.people.enrolments import studies
from grader.store.database import Database, insert_if_new, now
from grader.store.locks import locking
from grader.store.models import Assignment, Course, Enrolment, Override, Round, Submission
from grader.store.sets import OWNER_ID, parts_of
from grader.store.statements import given
from grader.store.versions import save_version
from grader.text import one_line

_SLUG = r"\w[\w.-]{0,63}"
_SLUG_RULE = "up to 64 letters, digits, dots, hyphens and underscores"
_COURSE = select(Course).filter_by(slug=given("slug"))
_ASSIGNMENT = select(Assignment).filter_by(course_id=given("course"), slug=given("slug"))


class Address(NamedTuple):
    course: str
    assignment: str

    def __str__(self) -> str:
        return f"{self.course}/{self.assignment}"


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip().lower()


def parse_address(text: str) -> Address:
    if not (found := re.fullmatch(f"({_SLUG})/({_SLUG})", _folded(text))):
        raise InputError(
            f"{text} is not a COURSE/ASSIGNMENT such as cs101/week3: each part has {_SLUG_RULE}"
        )
    return Address(found[1], found[2])


def parse_slug(text: str) -> str:
    if not re.fullmatch(_SLUG, slug := _folded(text)):
        raise InputError(f"a short name has {_SLUG_RULE}, and no spaces")
    return slug


def slug_from(title: str) -> str:
    return "-".join(re.findall(r"\w+", _folded(title)))[:56].rstrip("-") or "untitled"


def create_course(session: Session, slug: str, title: str, time_zone: str) -> Course:
    if not insert_if_new(session, Course, slug=slug, title=title, time_zone=time_zone):
        raise InputError(f"there is a course {slug} already")
    return session.scalars(select(Course).filter_by(slug=slug)).one()


def create_draft(session: Session, course: Course, slug: str, title: str) -> Assignment:
    if not insert_if_new(
        session, Assignment, course_id=course.id, slug=slug, title=title, published=False
    ):
        raise InputError(f"this course has an assignment {slug} already")
    return session.scalars(select(Assignment).filter_by(course_id=course.id, slug=slug)).one()


class Assigned(Enum):
    CREATED = auto()
    UNCHANGED = auto()
    REPLACED = auto()
    IN_USE = auto()


def assign(database: Database, address: Address, exercise: Exercise, suite: Suite) -> Assigned:
    """For a program that answers for its exercise. Commands use `assign_local`, with a check."""
    with database.writing() as session:
        assignment = find_or_create(session, address, exercise)
        save_version(session, exercise, suite)
        return adopt_or_refuse(session, assignment, exercise.version)


def find_or_create(session: Session, address: Address, exercise: Exercise) -> Assignment:
    """Locked. A new one is published, and has the exercise's title."""
    insert_if_new(session, Course, slug=address.course, title=address.course)
    course_id = session.scalars(select(Course.id).filter_by(slug=address.course)).one()
    title = one_line(exercise.title(), 200)
    insert_if_new(session, Assignment, course_id=course_id, slug=address.assignment, title=title)
    return find_assignment(session, address, lock=True)


def adopt_or_refuse(session: Session, assignment: Assignment, version: str) -> Assigned:
    if (done := adopt(session, assignment, version)) is Assigned.IN_USE:
        raise InputError(
            f"{Address(assignment.course.slug, assignment.slug)} has submissions, judged by "
            "another exercise or version, so it stays as it is: to judge them by this one, use "
            "`grader regrade start`"
        )
    return done


def version_in_use(session: Session, assignment: Assignment) -> str | None:
    return session.scalar(select(Round.exercise_hash).filter_by(id=assignment.round_id))


def would_adopt(session: Session, assignment: Assignment, version: str) -> Assigned:
    """An assignment's exercise may be replaced for as long as no grade depends on it."""
    current = version_in_use(session, assignment)
    if current == version:
        return Assigned.UNCHANGED
    if not current:
        return Assigned.CREATED
    return Assigned.IN_USE if has_grades(session, assignment) else Assigned.REPLACED


def adopt(session: Session, assignment: Assignment, version: str) -> Assigned:
    """Hold the assignment's lock."""
    outcome = would_adopt(session, assignment, version)
    if outcome in (Assigned.UNCHANGED, Assigned.IN_USE):
        return outcome
    new = Round(assignment_id=assignment.id, exercise_hash=version, created_at=now(session))
    session.add(new)
    session.flush()
    assignment.round_id = new.id
    open_missing(session, assignment.id, new.id, Priority.BULK)  # for what staff have tried
    if assignment.parent_id:  # its set has other full marks
        note_score_change(session, None, id=assignment.id)
    return outcome


def has_grades(session: Session, assignment: Assignment) -> bool:
    """What staff submit is only a trial."""
    students = graded_people(assignment.course_id)
    any_of = (
        exists().where(table.assignment_id == assignment.id, table.person_id.in_(students))
        for table in (Submission, Override)
    )
    return bool(session.scalar(select(or_(*any_of))))


def find_assignment(
    session: Session, address: Address, lock: bool = False, or_set: bool = False
) -> Assignment:
    query = select(Assignment).join(Course)
    query = query.where(Course.slug == address.course, Assignment.slug == address.assignment)
    if assignment := session.scalar(locking(query) if lock else query):
        if assignment.is_set and not or_set:
            parts = ", ".join(f"{address.course}/{p.slug}" for p in parts_of(session, assignment))
            raise InputError(f"{address} is a set, so name one of its exercises: {parts}")
        return assignment
    everything = select(Course.slug, Assignment.slug).join_from(Course, Assignment)
    known = [str(Address(*row)) for row in session.execute(everything)]
    close = get_close_matches(str(address), known, 1)
    advice = f"did you mean {close[0]}?" if close else "create it with `grader assign`"
    raise NotFoundError(f"there is no assignment {address}: {advice}")


def assignments_of(session: Session, course_id: int) -> Sequence[Assignment]:
    """All of them. A set's parts follow it."""
    query = select(Assignment).filter_by(course_id=course_id)
    found = session.scalars(query.order_by(Assignment.due_at.nulls_last(), Assignment.id)).all()
    ranks = {each.id: rank for rank, each in enumerate(found)}
    return sorted(found, key=lambda a: (ranks[a.parent_id or a.id], not a.is_set, a.position))


def owners_in(session: Session, course_id: int) -> list[Assignment]:
    """The sets, and the assignments that are in none."""
    return [each for each in assignments_of(session, course_id) if not each.parent_id]


def find_course(session: Session, slug: str) -> Course | None:
    return session.scalar(_COURSE, {"slug": one_line(_folded(slug), 100)})


def assignment_in(session: Session, course_id: int, slug: str) -> Assignment | None:
    slug = one_line(_folded(slug), 100)
    return session.scalar(_ASSIGNMENT, {"course": course_id, "slug": slug})


def submitters(
    session: Session, course_id: int, only: Collection[int] | None = None
) -> dict[int, int]:
    """How many students have submitted, by assignment or set."""
    query = (
        select(OWNER_ID, func.count(Submission.person_id.distinct()))
        .join_from(Submission, Assignment)
        .join(Enrolment, Enrolment.person_id == Submission.person_id)
        .where(Assignment.course_id == course_id, studies(course_id, only))
    )
    return dict(session.execute(query.group_by(OWNER_ID)).all())
