"""Puts people on a roster who are not on it yet, in a few statements for any number of them.

Someone may be in another course already. They are taken for that person by an address, or by a
student number that nothing contradicts. Otherwise they are a new person: that costs them a second
sign-in link at worst, while joining two strangers lets erasing one delete the other's work.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from grader.people.identifiers import (
    EMAIL,
    STUDENT_ID,
    ExternalIdentity,
    could_be_one,
    could_be_row_number,
    student_key,
    tidy,
)
from grader.people.register import Register
from grader.people.roster_index import Id, given_name
from grader.store.database import among, insert_into
from grader.store.models import Alias, Enrolment, Identity, Person, Role, RoleSource


@dataclass(frozen=True)
class Newcomer:
    seen: ExternalIdentity
    label: str  # what the roster shows as their id, and for nobody else
    number: str = ""  # their student number, if it may hold in other courses too
    role: Role | None = None
    may_be_elsewhere: bool = True


def add_newcomers(register: Register, newcomers: Sequence[Newcomer]) -> list[int]:
    """Gives each one's person. Hold the roster's lock; `register` is out of date afterwards."""
    if not newcomers:
        return []
    session = register.session
    session.flush()
    elsewhere = _Elsewhere(session, register.course_id, newcomers)
    known = [elsewhere.claim(each) for each in newcomers]
    strangers = [each for each, person_id in zip(newcomers, known, strict=True) if not person_id]
    fresh = iter(_new_people(session, [each.seen.name or each.label for each in strangers]))
    people = [person_id or next(fresh) for person_id in known]

    lines, aliases, identities = [], [], []
    for each, person_id in zip(newcomers, people, strict=True):
        place = {"course_id": register.course_id, "person_id": person_id}
        email = each.seen.email
        line = {"student": each.label, "name": each.seen.name or each.label}
        line["role"] = each.role or Role.STUDENT
        source = RoleSource.INSTRUCTOR if each.role else None
        address = None if email in register.by_email else email or None
        lines.append({**place, **line, "email": address, "role_source": source})
        aliases += [{**place, "kind": kind, "key": key} for kind, key in each.seen.keys.items()]
        identities += [
            {"person_id": person_id, "kind": kind, "issuer": "", "key": key, "value": value}
            for (kind, key), value in _identities(each).items()
        ]
    connection = session.connection()
    for table, rows in ((Enrolment, lines), (Alias, aliases), (Identity, identities)):
        if rows:
            connection.execute(insert_into(session, table).on_conflict_do_nothing(), rows)
    return people


def _identities(newcomer: Newcomer) -> dict[Id, str]:
    given = {STUDENT_ID: newcomer.number, EMAIL: newcomer.seen.email}
    return {(kind, student_key(value)): tidy(value) for kind, value in given.items() if value}


def _new_people(session: Session, names: list[str]) -> list[int]:
    if not names:
        return []
    adding = insert(Person).returning(Person.name, Person.id)
    by_name = defaultdict(list)
    # The rows come back in no set order. Those of one name are alike, so any of them will do.
    for name, id_ in session.connection().execute(adding, [{"name": name} for name in names]):
        by_name[name].append(id_)
    return [by_name[name].pop() for name in names]


class _Elsewhere:
    """What other courses know of these newcomers."""

    def __init__(self, session: Session, course_id: int, newcomers: Sequence[Newcomer]) -> None:
        keys = {key for each in newcomers for _, key in _identities(each)}
        query = select(Identity.kind, Identity.key, Identity.person_id).where(
            Identity.kind.in_([STUDENT_ID, EMAIL]), Identity.issuer == "", Identity.key.in_(keys)
        )
        self._owners = {(kind, key): person_id for kind, key, person_id in session.execute(query)}
        self._lines: defaultdict[int, list[Enrolment]] = defaultdict(list)
        self._numbered: set[int] = set()
        self._here: set[int] = set()
        if people := set(self._owners.values()):
            for line in session.scalars(
                select(Enrolment).where(among(Enrolment.person_id, people))
            ):
                self._lines[line.person_id].append(line)
                if line.course_id == course_id:
                    self._here.add(line.person_id)
            theirs = select(Identity.person_id, Identity.kind, Identity.key)
            rows = session.execute(theirs.where(among(Identity.person_id, people)))
            self._numbered = {
                id_ for id_, kind, key in rows if kind == STUDENT_ID and "@" not in key
            }

    def claim(self, newcomer: Newcomer) -> int | None:
        """The person that they are, who can then be no second newcomer."""
        if not (self._owners and newcomer.may_be_elsewhere):
            return None
        person_id = self._by_number(newcomer) or self._by_address(newcomer)
        if not person_id or person_id in self._here:
            return None
        self._here.add(person_id)
        return person_id

    def _by_number(self, newcomer: Newcomer) -> int | None:
        key, seen = tidy(newcomer.number).lower(), newcomer.seen
        if not (person_id := self._owners.get((STUDENT_ID, key))):
            return None
        lines = self._lines[person_id]
        if could_be_row_number(key):
            agree = any(line.email == seen.email for line in lines)
        else:
            agree = all(could_be_one(seen.name, seen.email, given_name(x), x.email) for x in lines)
        return person_id if agree else None

    def _by_address(self, newcomer: Newcomer) -> int | None:
        email = newcomer.seen.email
        # A platform may have submitted for them, with their address as their id.
        person_id = self._owners.get((STUDENT_ID, email)) or self._owners.get((EMAIL, email))
        has_other_number = newcomer.number and person_id in self._numbered
        return None if has_other_number else person_id
