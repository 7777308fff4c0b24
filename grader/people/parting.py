"""Finds two people who are stored as one, and parts them.

It happens where two courses' rosters gave different people one id, as when each only numbers its
rows. Exporting one of them then gives the other's code, and erasing one deletes the other's work.
"""

from itertools import combinations

from sqlalchemy import Select, delete, func, literal, select, update
from sqlalchemy.orm import Session

from grader.errors import InputError
from grader.grades import audit
from grader.people import credentials, enrolments, identities
from grader.people.administrators import Membership, memberships, memberships_of
from grader.people.identifiers import LTI, could_be_one
from grader.people.roster_index import given_name
from grader.store.database import among
from grader.store.locks import lock_assignments, lock_roster
from grader.store.models import (
    Alias,
    Assignment,
    Base,
    Comment,
    Course,
    Credential,
    Enrolment,
    Identity,
    Link,
    Person,
)


def joined_in_error(session: Session, person_id: int | None = None) -> dict[int, list[Membership]]:
    """By person: those whose lines in two courses disagree on who they are. Or that one alone."""
    in_several = select(Enrolment.person_id).group_by(Enrolment.person_id).having(func.count() > 1)
    if person_id:
        in_several = in_several.filter_by(person_id=person_id)
    candidates = session.scalars(in_several).all()
    query = select(Alias.course_id, Alias.person_id, Alias.key).filter_by(kind=LTI)
    rows = session.execute(query.where(among(Alias.person_id, candidates)))
    accounts = {(course_id, owner): key for course_id, owner, key in rows}

    def disagree(one: Enrolment, other: Enrolment) -> bool:
        account = accounts.get((one.course_id, one.person_id))
        if account and account == accounts.get((other.course_id, other.person_id)):
            return False  # the platform says that it is one person, whatever their name is today
        return not could_be_one(given_name(one), one.email, given_name(other), other.email)

    return {
        owner: theirs
        for owner, theirs in memberships_of(session, candidates).items()
        if any(disagree(one.line, other.line) for one, other in combinations(theirs, 2))
    }


def part(session: Session, course: Course, person_id: int, actor_id: int | None) -> Person:
    """Their line in this course, with all that they have there, becomes a person of its own."""
    lock_roster(session, course.id)
    if not (line := enrolments.member(session, course.id, person_id)):
        raise InputError("this person is not in that course")
    if len(memberships(session, person_id)) == 1:
        raise InputError("this person is in one course only, so there is nothing to part")
    lock_assignments(session, course.id)
    new = Person(name=line.name)
    session.add(new)
    session.flush()
    _sign_out(session, course, session.get_one(Person, person_id))
    _move_rows(session, course, person_id, new.id)
    given_to_new = identities.keys_given(session, [new.id])[new.id]
    for identity in identities.identities_not_given(session, [person_id]):
        if (identity.kind, identity.key) in given_to_new:
            identity.person_id = new.id
    identities.keep_only_what_is_given(session, [person_id])
    audit.record(session, course, actor_id, "Parted from a person in another course", new.id)
    return new


def _sign_out(session: Session, course: Course, person: Person) -> None:
    """One browser may hold both courses, and a link from the command line may be either's."""
    credentials.revoke_in_course(session, course.id, person.id, credentials.SESSION)
    if not person.is_admin:
        unbounded = delete(Credential).filter_by(person_id=person.id, course_id=None, email=None)
        session.execute(unbounded)


def _move_rows(session: Session, course: Course, old_id: int, new_id: int) -> None:
    """Every table that refers to people is found here, so none can be forgotten."""
    assignments = select(Assignment.id).filter_by(course_id=course.id)
    in_course: dict[str, Select[int]] = {
        "course_id": select(literal(course.id)),
        "assignment_id": assignments,
        "link_id": select(Link.id).where(Link.assignment_id.in_(assignments)),
        "comment_id": select(Comment.id).where(Comment.assignment_id.in_(assignments)),
    }
    for table in Base.metadata.tables.values():
        for key in table.foreign_keys:
            if key.column.table is Person.__table__ and table is not Identity.__table__:
                place = next(name for name in in_course if name in table.c)
                theirs = update(table).where(key.parent == old_id)
                here = theirs.where(table.c[place].in_(in_course[place]))
                session.execute(here.values({key.parent: new_id}))
