"""Finds the person behind a student id or an address, and their place in a course."""

from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from grader.errors import NotFoundError
from grader.people.identifiers import (
    STUDENT_ID,
    ExternalIdentity,
    folded,
    looks_like_student_number,
    student_key,
    tidy,
)
from grader.people.matching import Matcher
from grader.people.newcomers import Newcomer, add_newcomers
from grader.people.register import Register
from grader.store.database import among
from grader.store.models import Alias, Enrolment, Role
from grader.store.statements import given

_MEMBER = select(Enrolment).filter_by(course_id=given("course"), person_id=given("person"))
_NUMBER_HOLDER = select(Alias.person_id).filter_by(
    course_id=given("course"), kind=STUDENT_ID, key=given("key")
)
_MEMBER_BY_NUMBER = select(Enrolment).filter_by(
    course_id=given("course"), person_id=_NUMBER_HOLDER.scalar_subquery()
)


def member(session: Session, course_id: int, person_id: int | None) -> Enrolment | None:
    return session.scalar(_MEMBER, {"course": course_id, "person": person_id})


def find_member(session: Session, course_id: int, student: str) -> Enrolment | None:
    """By an id or an address that this course has for them."""
    key = student_key(student)
    # The matcher would put this one first too, at three times the cost.
    if found := session.scalar(_MEMBER_BY_NUMBER, {"course": course_id, "key": key}):
        return found
    seen = ExternalIdentity({STUDENT_ID: key})
    return Matcher(Register.around(session, course_id, seen)).by_text(student)


def known_only_as(student: str) -> Newcomer:
    """There is only a file's name or a typed id, and two courses may each have a jan.py."""
    is_unique = looks_like_student_number(student) or "@" in student
    seen = ExternalIdentity({STUDENT_ID: student})
    return Newcomer(seen, tidy(student), number=student, may_be_elsewhere=is_unique)


def find_or_enrol(session: Session, course_id: int, student: str) -> Enrolment:
    """For staff, who put a student on the roster by submitting for them."""
    if found := find_member(session, course_id, student):
        return reinstate(found)
    # The caller holds an assignment's lock, and may not take the roster's after it. Should another
    # assignment bring the same student just now, the alias decides: only one of us can store it.
    with session.begin_nested() as adding:
        [person_id] = add_newcomers(
            Register.around_all(session, course_id), [known_only_as(student)]
        )
        alias = select(Alias.person_id).filter_by(course_id=course_id, kind=STUDENT_ID)
        winner = session.scalar(alias.filter_by(key=student_key(student)))
        if winner != person_id:
            adding.rollback()
    found = member(session, course_id, winner)
    assert found
    return found


def reinstate(line: Enrolment) -> Enrolment:
    if not line.active:  # an old role does not come back unasked
        line.active, line.role, line.role_source = True, Role.STUDENT, None
    return line


def members(session: Session, course_id: int, role: Role | None = None) -> list[Enrolment]:
    query = select(Enrolment).filter_by(course_id=course_id, active=True)
    found = session.scalars(query.filter_by(role=role) if role else query)
    # Here, because the two databases sort text differently.
    return sorted(found, key=lambda each: each.student.lower())


def students(
    session: Session, course_id: int, only: Collection[int] | None = None
) -> list[Enrolment]:
    """All of them, or `only` those among these people."""
    found = (each for each in members(session, course_id, Role.STUDENT) if not each.is_test_user)
    return [each for each in found if only is None or each.person_id in only]


def count_students(session: Session, course_id: int, only: Collection[int] | None = None) -> int:
    return session.scalars(select(func.count(Enrolment.id)).where(studies(course_id, only))).one()


def students_after(session: Session, course_id: int, after: int, size: int) -> list[Enrolment]:
    """In the order of joining, so that someone who joins between two pages shifts neither."""
    query = select(Enrolment).where(studies(course_id), Enrolment.id > after)
    return list(session.scalars(query.order_by(Enrolment.id).limit(size)))


def studies(course_id: int, only: Collection[int] | None = None) -> ColumnElement[bool]:
    is_student = (Enrolment.role == Role.STUDENT) & ~Enrolment.is_test_user
    is_here = (Enrolment.course_id == course_id) & is_student & Enrolment.active
    return is_here if only is None else is_here & among(Enrolment.person_id, only)


def matching(candidates: list[Enrolment], search: str) -> list[Enrolment]:
    if not (words := folded(search[:200]).split()):
        return candidates
    texts = (
        (each, folded(f"{each.name} {each.student} {each.email or ''}")) for each in candidates
    )
    return [each for each, text in texts if all(word in text for word in words)]


def page_or_one(
    session: Session, course_id: int, student: str | None, after: int, most: int
) -> Sequence[Enrolment]:
    if student is None:
        return students_after(session, course_id, after, most)
    if not (found := find_member(session, course_id, student)):
        raise NotFoundError("this course has no such student")
    return [found]
