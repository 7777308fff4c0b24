"""Finds the person behind a student id or an address, and their place in a course."""

import re
import unicodedata

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from grader.errors import InputError
from grader.store.database import insert_if_new
from grader.store.models import Alias, Enrolment, Identity, Person, Role
from grader.text import one_line

STUDENT_ID, EMAIL = "student_id", "email"
_MAX_CHARS = 200
_ADDRESS = re.compile(r"[\w!#$%&'*+/=?^`{|}~.-]{1,64}@[\w-]{1,63}(\.[\w-]{1,63}){0,8}")


def tidy(text: str) -> str:
    """A Mac, for one, stores é in a file's name as e and ´."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def student_key(student: str) -> str:
    """What two spellings of one id share."""
    key = tidy(student).lower()
    if not (0 < len(key) <= _MAX_CHARS and key.isprintable()):
        raise InputError(f"a student id has from 1 to {_MAX_CHARS} printable characters")
    return key


def email_key(text: str) -> str:
    address = tidy(text).lower().removeprefix("mailto:")
    if len(address) > _MAX_CHARS or not _ADDRESS.fullmatch(address):
        raise InputError(f"“{one_line(text, 80)}” is not an email address")
    return address


def find_person(session: Session, kind: str, value: str) -> int | None:
    query = select(Identity.person_id).filter_by(kind=kind, issuer="", key=student_key(value))
    return session.scalar(query)


def add_identity(session: Session, person_id: int, kind: str, value: str) -> None:
    """Has no effect if someone has it already."""
    identity = {"kind": kind, "issuer": "", "key": student_key(value), "value": tidy(value)}
    insert_if_new(session, Identity, person_id=person_id, **identity)


def find_or_add_person(session: Session, kind: str, value: str, name: str = "") -> int:
    if known := find_person(session, kind, value):
        return known
    person = Person(name=name or tidy(value))
    session.add(person)
    session.flush()
    add_identity(session, person.id, kind, value)
    if (winner := find_person(session, kind, value)) != person.id:  # met elsewhere, just now
        session.delete(person)
    assert winner
    return winner


def member(session: Session, course_id: int, person_id: int | None) -> Enrolment | None:
    return session.scalar(select(Enrolment).filter_by(course_id=course_id, person_id=person_id))


def find_member(session: Session, course_id: int, student: str) -> Enrolment | None:
    """By their student id, or by the address that this course has for them."""
    if found := member(session, course_id, find_person(session, STUDENT_ID, student)):
        return found
    key, lines = student_key(student), select(Enrolment).filter_by(course_id=course_id)
    known_so = select(Alias.person_id).filter_by(course_id=course_id, kind=STUDENT_ID, key=key)
    for test in (
        Enrolment.person_id.in_(known_so),
        (Enrolment.student == tidy(student)) | (func.lower(Enrolment.student) == key),
        Enrolment.email == key,
    ):
        if found := session.scalar(lines.where(test)):
            return found
    return None


def find_or_enrol(session: Session, course_id: int, student: str) -> Enrolment:
    """For staff, who put a student on the roster by submitting for them."""
    if not (found := find_member(session, course_id, student)):
        person_id = find_or_add_person(session, STUDENT_ID, student)
        line = {"role": Role.STUDENT, "student": tidy(student), "name": tidy(student)}
        insert_if_new(session, Enrolment, course_id=course_id, person_id=person_id, **line)
        found = member(session, course_id, person_id)
        assert found
    return reinstate(found)


def reinstate(line: Enrolment) -> Enrolment:
    if not line.active:  # an old role does not come back unasked
        line.active, line.role = True, Role.STUDENT
    return line


def members(session: Session, course_id: int, role: Role | None = None) -> list[Enrolment]:
    query = select(Enrolment).filter_by(course_id=course_id, active=True)
    found = session.scalars(query.filter_by(role=role) if role else query)
    # Here, because the two databases sort text differently.
    return sorted(found, key=lambda each: each.student.lower())


def students(session: Session, course_id: int) -> list[Enrolment]:
    return [each for each in members(session, course_id, Role.STUDENT) if not each.is_test_user]


def count_students(session: Session, course_id: int) -> int:
    return session.scalars(select(func.count(Enrolment.id)).where(studies(course_id))).one()


def students_after(session: Session, course_id: int, after: int, size: int) -> list[Enrolment]:
    """In the order of joining, so that someone who joins between two pages shifts neither."""
    query = select(Enrolment).where(studies(course_id), Enrolment.id > after)
    return list(session.scalars(query.order_by(Enrolment.id).limit(size)))


def studies(course_id: int) -> ColumnElement[bool]:
    is_student = (Enrolment.role == Role.STUDENT) & ~Enrolment.is_test_user
    return (Enrolment.course_id == course_id) & is_student & Enrolment.active


def folded(text: str) -> str:
    """For searching and sorting, without case or accents."""
    parts = unicodedata.normalize("NFKD", text.casefold())
    return "".join(part for part in parts if not unicodedata.combining(part))


def matching(candidates: list[Enrolment], search: str) -> list[Enrolment]:
    if not (words := folded(search[:200]).split()):
        return candidates
    texts = (
        (each, folded(f"{each.name} {each.student} {each.email or ''}")) for each in candidates
    )
    return [each for each, text in texts if all(word in text for word in words)]
