"""Puts people on a course's roster, and takes them off."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from grader.courses import audit, credentials, people
from grader.courses.credentials import LINK, SESSION, TOKEN
from grader.courses.people import EMAIL, STUDENT_ID
from grader.courses.recognising import Register, Sighting, lock_roster
from grader.errors import InputError
from grader.store.models import Course, CredentialKind, Enrolment, Identity, Role


@dataclass(frozen=True)
class Entry:
    """It has an id, an address or both. What it leaves empty stays as it was."""

    student: str = ""
    name: str = ""
    email: str = ""
    role: Role | None = None
    place: str = ""  # such as "row 7"
    aliases: dict[str, str] = field(default_factory=dict)  # a platform's own ids, by kind
    is_student_number: bool = True  # False for an id that holds in this course alone

    @property
    def sighting(self) -> Sighting:
        return Sighting({STUDENT_ID: self.student} | self.aliases, self.name)


class Change(StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    UNCHANGED = "unchanged"


def enrol(
    session: Session, course: Course, entries: Sequence[Entry], actor_id: int | None
) -> Counter[Change]:
    """Raises at the first entry that contradicts the roster, so that the caller keeps none."""
    roster = _Roster(session, course, actor_id, entries)
    changes = Counter[Change]()
    for entry in entries:
        try:
            changes[roster.take(entry)] += 1
        except InputError as error:
            raise InputError(f"{entry.place}: {error}" if entry.place else str(error)) from None
    roster.require_instructor()
    if added := changes[Change.ADDED]:
        audit.record(session, course, actor_id, f"Put on the roster: {added:,}")
    return changes


def remove(session: Session, course: Course, member: Enrolment, actor_id: int | None) -> list[str]:
    """Their work stays, and is back when they are added again. Gives the tokens that this ends."""
    roster = _Roster(session, course, actor_id)
    roster.by_person[member.person_id].active = False
    roster.require_instructor()
    roster.record("Taken off the roster", member.person_id)
    return roster.shut_out(member.person_id)


class _Roster:
    def __init__(
        self, session: Session, course: Course, actor_id: int | None, entries: Sequence[Entry] = ()
    ) -> None:
        self._session, self._course, self._actor_id = session, course, actor_id
        lock_roster(session, course.id)
        self._register = Register(session, course.id, (entry.sighting for entry in entries))
        self.by_person = self._register.lines
        lines = self.by_person.values()
        self._by_email = self._register.by_email
        self._by_number = {e.student.lstrip("0"): e for e in lines if e.student.isdigit()}
        self._was_taught = self._is_taught()

    def record(self, what: str, person_id: int | None = None) -> None:
        audit.record(self._session, self._course, self._actor_id, what, person_id)

    def _revoke(self, person_id: int, *kinds: CredentialKind) -> list[str]:
        return credentials.revoke_in_course(self._session, self._course.id, person_id, *kinds)

    def shut_out(self, person_id: int) -> list[str]:
        self._revoke(person_id, LINK, SESSION)
        for label in (tokens := self._revoke(person_id, TOKEN)):
            self.record(f"API token revoked: {label}")
        return tokens

    def _is_taught(self) -> bool:
        return any(e.active and e.role is Role.INSTRUCTOR for e in self.by_person.values())

    def require_instructor(self) -> None:
        if self._was_taught and not self._is_taught():
            raise InputError("that would leave the course without an instructor")

    def take(self, entry: Entry) -> Change:
        person_id = self._identify(entry)
        if (holder := self._by_email.get(entry.email)) and holder.person_id != person_id:
            raise InputError(f"{entry.email} is the address of {holder.student} already")
        if not (line := self.by_person.get(person_id)):
            if twin := self._by_number.get(entry.student.lstrip("0") or "-"):
                raise InputError(
                    f"{entry.student} and {twin.student}, who is on this roster, differ only in "
                    "leading zeros, which spreadsheets drop: format that column as text"
                )
            known_as = entry.student or entry.email
            line = Enrolment(course_id=self._course.id, person_id=person_id, active=False)
            line.role, line.student, line.name = Role.STUDENT, known_as, known_as
            self._session.add(line)
            self.by_person[person_id] = line
        self._register.learn(line, entry.sighting)
        before = (line.role, line.email, line.student, line.name)
        if not line.active:
            line.role = Role.STUDENT  # an old role does not come back unasked
        if entry.student and people.student_key(entry.student) != line.student.lower():
            line.student = entry.student
        line.role, line.name = entry.role or line.role, entry.name or line.name
        if entry.email:
            self._by_email.pop(line.email or "", None)
            line.email, self._by_email[entry.email] = entry.email, line
        if line.active and line.role is not before[0]:
            # A link that an assistant issued to a student must not grow with that student's role.
            self.shut_out(person_id)
        if before[1] not in (None, line.email) and person_id != self._actor_id:
            self._revoke(person_id, LINK, SESSION)  # they may have gone to the wrong address
        if line.role is not (before[0] if line.active else Role.STUDENT):
            self.record(f"Made {line.role}", person_id)
        if not line.active:
            line.active = True
            return Change.ADDED
        after = (line.role, line.email, line.student, line.name)
        for label, old, new in zip(("Email", "Id", "Name"), before[1:], after[1:], strict=True):
            if old != new:
                self.record(f"{label}: {old or 'none'} → {new}", person_id)
        return Change.UNCHANGED if before == after else Change.UPDATED

    def _identify(self, entry: Entry) -> int:
        """An id decides. An address joins only what has no id to contradict it."""
        session, register = self._session, self._register
        if line := register.by_id(entry.sighting):
            return line.person_id
        if (line := register.by_name(entry.sighting)) and register.is_provisional(line):
            return line.person_id
        if entry.student and (known := people.find_person(session, STUDENT_ID, entry.student)):
            return known
        if entry.email and (addressee := self._addressee(entry.email)):
            if not entry.student:
                return addressee
            has_id = exists().where(Identity.person_id == addressee, Identity.kind == STUDENT_ID)
            line = self.by_person.get(addressee)
            if not (session.scalar(select(has_id)) or (line and register.key_of(line, STUDENT_ID))):
                people.add_identity(session, addressee, STUDENT_ID, entry.student)
                return addressee
        kind, value = (STUDENT_ID, entry.student) if entry.student else (EMAIL, entry.email)
        person_id = people.find_or_add_person(session, kind, value, entry.name)
        if entry.email:
            people.add_identity(session, person_id, EMAIL, entry.email)
        return person_id

    def _addressee(self, email: str) -> int | None:
        if line := self._by_email.get(email):
            return line.person_id
        # A platform may have submitted for them, with their address as their id.
        known = people.find_person(self._session, STUDENT_ID, email)
        known = known or people.find_person(self._session, EMAIL, email)
        # Another course may have tied this address to anyone, so it never replaces one of ours.
        if (line := self.by_person.get(known or 0)) and line.email:
            raise InputError(
                f"{email} is known as an address of {line.student}, who is on this roster with "
                f"{line.email}: give the student id too"
            )
        return known
