"""Administrators, and the searches that only they may make."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import func, select, union
from sqlalchemy.orm import Session

from grader.errors import InputError
from grader.people import enrolments, identities
from grader.people.identifiers import (
    EMAIL,
    STUDENT_ID,
    could_be_row_number,
    folded,
    student_key,
    tidy,
)
from grader.people.identities import find_or_add_person, find_person
from grader.store.database import among
from grader.store.models import Alias, Course, Enrolment, Identity, Person, Role

_MAX_SEARCH_CHARS = 200
_ROWS_AT_ONCE = 2000
_BETWEEN_WORDS = re.compile("['\\u2019,]")  # a keyboard's apostrophe is not a word processor's


class Membership(NamedTuple):
    line: Enrolment
    course: Course


def administrators(session: Session) -> Sequence[Person]:
    return session.scalars(select(Person).filter_by(is_admin=True).order_by(Person.id)).all()


def first_administrator(session: Session) -> Person:
    if known := administrators(session):
        return known[0]
    person_id = find_or_add_person(session, "installation", "administrator", "Administrator")
    person = session.get_one(Person, person_id)
    person.is_admin = True
    return person


def appoint(session: Session, email: str, name: str) -> Person:
    known = session.scalar(select(Person.id).filter_by(admin_email=email))
    person_id = known or find_or_add_person(session, EMAIL, email, name)
    person = session.get_one(Person, person_id)
    person.is_admin, person.admin_email, person.name = True, email, name or person.name
    return person


def dismiss(session: Session, person_id: int, actor_id: int) -> None:
    """Nobody dismisses or erases themselves, so one administrator always remains."""
    if person_id == actor_id:
        raise InputError("another administrator must do this for you")
    person = session.get_one(Person, person_id)
    person.is_admin, person.admin_email = False, None


def join_as_instructor(session: Session, course_id: int, person: Person) -> Enrolment:
    """An administrator's trial submissions, like anyone's, need a line on the roster."""
    if not (member := enrolments.member(session, course_id, person.id)):
        member = Enrolment(course_id=course_id, person_id=person.id, name=person.name)
        member.student, member.role = person.admin_email or "administrator", Role.INSTRUCTOR
        session.add(member)
    member.active = True
    return member


def search_people(session: Session, text: str, size: int) -> Sequence[Person]:
    """By name, id or address. Here and not in SQL, since neither database can ignore accents."""
    words = _BETWEEN_WORDS.sub(" ", folded(text[:_MAX_SEARCH_CHARS])).split() or [text]
    found = set()
    for query in (
        select(Person.id, Person.name, Person.admin_email),
        select(Enrolment.person_id, Enrolment.name, Enrolment.student, Enrolment.email),
        select(Identity.person_id, Identity.key),
        select(Alias.person_id, Alias.key).filter_by(kind=STUDENT_ID),
    ):
        rows = session.connection().execute(query.execution_options(yield_per=_ROWS_AT_ONCE))
        for person_id, *texts in rows:
            known_as = folded(" ".join(filter(None, texts)))
            if all(word in known_as for word in words):
                found.add(person_id)
    chosen = select(Person).where(among(Person.id, found)).order_by(Person.name, Person.id)
    return session.scalars(chosen.limit(size)).all()


def people_known_as(session: Session, keys: Collection[str]) -> set[int]:
    """Whoever has one of these, in lower case, as a student id or an address, in any course."""
    holders = union(
        select(Identity.person_id).where(
            Identity.kind.in_([STUDENT_ID, EMAIL]), Identity.key.in_(keys)
        ),
        select(Alias.person_id).where(Alias.kind == STUDENT_ID, Alias.key.in_(keys)),
        select(Enrolment.person_id).where(
            func.lower(Enrolment.student).in_(keys) | Enrolment.email.in_(keys)
        ),
    )
    return set(session.scalars(holders))


def only_person_known_as(session: Session, text: str) -> int:
    """An id or address that holds beyond one course comes before what single courses say."""
    key = student_key(text)
    if administrator := session.scalar(select(Person.id).filter_by(admin_email=key)):
        return administrator
    for kind in (STUDENT_ID, EMAIL):
        owner = find_person(session, kind, key)
        if owner and not could_be_row_number(key):
            return owner
    found = people_known_as(session, [key])
    if not found:
        raise InputError(f"nobody has the id or address {tidy(text)}")
    if len(found) > 1:
        raise InputError(
            f"{len(found)} people have the id or address {tidy(text)}: give one that only they "
            "have, or issue the link on their course's People page"
        )
    return found.pop()


def others_with_their_id(session: Session, person_id: int) -> Sequence[Person]:
    """One student may be stored twice, as from a roster in one course and a launch in another.

    A course's word does not join them, so it is for an administrator to say that they are one.
    """
    given = identities.keys_given(session, [person_id])[person_id]
    keys = {key for kind, key in given if kind in (STUDENT_ID, EMAIL)}
    telling = [key for key in keys if not could_be_row_number(key)]
    others = people_known_as(session, telling) - {person_id}
    return session.scalars(select(Person).where(among(Person.id, others)).order_by(Person.id)).all()


def memberships_of(session: Session, ids: Collection[int]) -> defaultdict[int, list[Membership]]:
    """By person."""
    query = select(Enrolment, Course).join(Course).where(among(Enrolment.person_id, ids))
    found = defaultdict(list)
    for line, course in session.execute(query.order_by(Enrolment.person_id, Course.slug)):
        found[line.person_id].append(Membership(line, course))
    return found


def memberships(session: Session, person_id: int) -> list[Membership]:
    return memberships_of(session, [person_id])[person_id]


def taught_alone(session: Session, ids: Collection[int]) -> list[Course]:
    """The courses that have no instructor but these people."""
    teaching = select(Enrolment.course_id).filter_by(role=Role.INSTRUCTOR, active=True)
    theirs = among(Enrolment.person_id, ids)
    query = select(Course).where(
        Course.id.in_(teaching.where(theirs)), Course.id.not_in(teaching.where(~theirs))
    )
    return list(session.scalars(query.order_by(Course.slug)))


def all_courses(session: Session) -> Sequence[Course]:
    return session.scalars(select(Course).order_by(Course.slug)).all()
