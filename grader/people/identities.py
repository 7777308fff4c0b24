"""Keeps what is stored on a person in step with the courses that they are still in."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from grader.people.identifiers import (
    EMAIL,
    LTI,
    STUDENT_ID,
    student_key,
    tidy,
)
from grader.store.database import among, insert_if_new
from grader.store.models import Alias, Credential, Enrolment, Identity, Person

Key = tuple[str, str]  # an identity's kind and key

_FROM_COURSES = (STUDENT_ID, EMAIL, LTI)


def keys_given(session: Session, people: Collection[int]) -> defaultdict[int, set[Key]]:
    """By person: the ids and addresses that a course, or their appointment, gives them."""
    given: defaultdict[int, set[Key]] = defaultdict(set)
    aliases = select(Alias.person_id, Alias.kind, Alias.key).where(among(Alias.person_id, people))
    for person_id, kind, key in session.execute(aliases):
        given[person_id].add((kind, key))
    listed = among(Enrolment.person_id, people)
    for query in (
        select(Enrolment.person_id, Enrolment.student).where(listed),
        select(Enrolment.person_id, Enrolment.email).where(listed),
        select(Person.id, Person.admin_email).where(among(Person.id, people)),
    ):
        for person_id, text in session.connection().execute(query):
            if text:  # an address may stand in for an id
                given[person_id] |= {(STUDENT_ID, text.lower()), (EMAIL, text.lower())}
    return given


def identities_not_given(session: Session, people: Collection[int]) -> list[Identity]:
    """Those that came from a course that their person is no longer in."""
    given = keys_given(session, people)
    theirs = select(Identity).where(
        among(Identity.person_id, people), Identity.kind.in_(_FROM_COURSES)
    )
    return [
        identity
        for identity in session.scalars(theirs)
        if (identity.kind, identity.key) not in given[identity.person_id]
    ]


def keep_only_what_is_given(session: Session, people: Collection[int]) -> None:
    """For those who have left a course: its name, ids and addresses for them go with it."""
    lost = [identity.id for identity in identities_not_given(session, people)]
    session.execute(delete(Identity).where(among(Identity.id, lost)))

    given = keys_given(session, people)
    mailed = select(Credential.id, Credential.person_id, Credential.email).where(
        among(Credential.person_id, people), Credential.email.is_not(None)
    )
    to_lost_addresses = [
        credential_id
        for credential_id, person_id, email in session.execute(mailed)
        if (EMAIL, email) not in given[person_id]
    ]
    session.execute(delete(Credential).where(among(Credential.id, to_lost_addresses)))

    theirs = select(Enrolment.name).where(Enrolment.person_id == Person.id)
    first_name = theirs.order_by(Enrolment.id).limit(1).scalar_subquery()
    renaming = update(Person).where(among(Person.id, people), ~Person.is_admin)
    session.execute(renaming.values(name=first_name))


def find_person(session: Session, kind: str, value: str) -> int | None:
    query = select(Identity.person_id).filter_by(kind=kind, issuer="", key=student_key(value))
    return session.scalar(query)


def add_identity(session: Session, person_id: int, kind: str, value: str) -> None:
    """Has no effect if someone has it already."""
    key = student_key(value)
    insert_if_new(
        session, Identity, person_id=person_id, kind=kind, issuer="", key=key, value=tidy(value)
    )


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
