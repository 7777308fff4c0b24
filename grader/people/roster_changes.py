"""Writes changes to a roster, with their trail, and ends the sign-ins that they make unsafe."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.errors import InputError
from grader.grades import audit
from grader.people import credentials, enrolments, sections
from grader.people.credentials import LINK, SESSION, TOKEN
from grader.people.identifiers import (
    ROSTER_ID,
    STUDENT_ID,
    ExternalIdentity,
    looks_like_student_number,
    student_key,
    without_zeros,
)
from grader.people.identities import add_identity
from grader.people.matching import MatchedBy, Matcher
from grader.people.newcomers import Newcomer, add_newcomers
from grader.people.register import Register
from grader.store.locks import lock_roster
from grader.store.models import Course, CredentialKind, Enrolment, Role, RoleSource

NO_INSTRUCTOR = "that would leave the course without an instructor"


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
    sections: tuple[str, ...] = ()

    @cached_property
    def identity(self) -> ExternalIdentity:
        kind = STUDENT_ID if self.is_student_number else ROSTER_ID
        return ExternalIdentity({kind: self.student} | self.aliases, self.name, self.email)

    @property
    def number(self) -> str:
        return self.student if STUDENT_ID in self.identity.keys else ""

    @property
    def description(self) -> str:
        return ", ".join(filter(None, [self.place, self.name, self.student or self.email]))


class RosterChange(StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    UNCHANGED = "unchanged"


class RosterStep(NamedTuple):
    entry: Entry
    person_id: int | None  # None for someone new
    by: MatchedBy
    label: str = ""  # for someone new


def own_name(line: Enrolment) -> str:
    """Empty where their address or number stands in for it, and so must follow a correction."""
    is_number = line.name == line.student and looks_like_student_number(line.name)
    return "" if is_number or line.name == line.email else line.name


class RosterChanges:
    def __init__(self, session: Session, course: Course, actor_id: int | None) -> None:
        self._session, self._course, self._actor_id = session, course, actor_id
        lock_roster(session, course.id)

    def take(self, steps: Sequence[RosterStep]) -> Counter[RosterChange]:
        register = Register.around_all(
            self._session,
            self._course.id,
            [step.entry.identity for step in steps],
            people=[step.person_id for step in steps if step.person_id],
        )
        outcomes: list[tuple[Entry, int, RosterChange]] = []
        newcomers: list[tuple[Entry, Newcomer]] = []
        for entry, person_id, by, label in steps:
            line = register.lines.get(person_id or 0)
            if not line and register.lines:  # a launch or another import may have added them since
                line = _added_since(register, entry)
            if line:
                outcomes.append((entry, line.person_id, self._update(register, line, entry, by)))
            else:
                label = label or register.reserve_label(entry.student or entry.email)
                newcomer = Newcomer(entry.identity, label, entry.number, entry.role)
                newcomers.append((entry, newcomer))
        added = add_newcomers(register, [newcomer for _, newcomer in newcomers])
        for (entry, _), new_id in zip(newcomers, added, strict=True):
            outcomes.append((entry, new_id, RosterChange.ADDED))
            if entry.role not in (None, Role.STUDENT):
                self._record(f"Made {entry.role}", new_id)
        wanted = {id_: entry.sections for entry, id_, _ in outcomes if entry.sections}
        moved = sections.place(self._session, self._course, wanted, self._actor_id)
        return Counter(
            RosterChange.UPDATED if change is RosterChange.UNCHANGED and id_ in moved else change
            for _, id_, change in outcomes
        )

    def remove(self, person_id: int) -> list[str]:
        """Gives the tokens that this ends."""
        line = enrolments.member(self._session, self._course.id, person_id)
        assert line
        teaching = select(Enrolment.person_id).filter_by(
            course_id=self._course.id, role=Role.INSTRUCTOR, active=True
        )
        if self._session.scalars(teaching).all() == [person_id]:
            raise InputError(NO_INSTRUCTOR)
        line.active = False
        self._record("Taken off the roster", person_id)
        return self._shut_out(person_id)

    def _update(
        self, register: Register, line: Enrolment, entry: Entry, by: MatchedBy
    ) -> RosterChange:
        was_active, old_role = line.active, enrolments.reinstate(line).role
        before = {"Email": line.email, "Id": line.student, "Name": line.name}
        lacks_name = not own_name(line)
        self._take_ids(register, line, entry, by)
        line.name = entry.name or (line.student if lacks_name else line.name)
        if entry.email:
            register.by_email.pop(line.email or "", None)
            line.email, register.by_email[entry.email] = entry.email, line
        if before["Email"] not in (None, line.email) and line.person_id != self._actor_id:
            self._revoke(line.person_id, LINK, SESSION)  # they may have gone to the wrong address
        if entry.role:
            line.role_source = RoleSource.INSTRUCTOR
        if entry.role and entry.role is not old_role:
            line.role = entry.role
            # A link that an assistant issued to a student must not grow with that student's role.
            self._shut_out(line.person_id)
            self._record(f"Made {line.role}", line.person_id)
        if not was_active:
            return RosterChange.ADDED
        after = {"Email": line.email, "Id": line.student, "Name": line.name}
        for label, old in before.items():
            if old != after[label]:
                self._record(f"{label}: {old or 'none'} → {after[label]}", line.person_id)
        return (
            RosterChange.UNCHANGED
            if (before, old_role) == (after, line.role)
            else RosterChange.UPDATED
        )

    def _take_ids(self, register: Register, line: Enrolment, entry: Entry, by: MatchedBy) -> None:
        if by is MatchedBy.NAME:  # the line is now the roster's, and the archive's ids may not be
            register.mark_guesses(register.filed_under(line), True)
        has_number = bool(register.issued_keys(line, STUDENT_ID))
        if by is MatchedBy.CHOICE and entry.student:
            register.forget_other_numbers(line, student_key(entry.student))
        if entry.number and (by is MatchedBy.CHOICE or not has_number):
            add_identity(self._session, line.person_id, STUDENT_ID, entry.number)
        register.learn(line, entry.identity)
        if entry.student and student_key(entry.student) != line.student.lower():
            lost_zeros = without_zeros(line.student) == entry.student and by is not MatchedBy.CHOICE
            # A lesser id does not replace a student number.
            if (entry.number or not has_number) and not lost_zeros:
                line.student = entry.student
        elif entry.email and line.student == line.email:  # their address stands in for an id
            line.student = entry.email

    def _record(self, what: str, person_id: int | None = None) -> None:
        audit.record(self._session, self._course, self._actor_id, what, person_id)

    def _revoke(self, person_id: int, *kinds: CredentialKind) -> list[str]:
        return credentials.revoke_in_course(self._session, self._course.id, person_id, *kinds)

    def _shut_out(self, person_id: int) -> list[str]:
        self._revoke(person_id, LINK, SESSION)
        tokens = self._revoke(person_id, TOKEN)
        for label in tokens:
            self._record(f"API token revoked: {label}")
        return tokens


def _added_since(register: Register, entry: Entry) -> Enrolment | None:
    seen = ExternalIdentity(entry.identity.ids, email=entry.email)
    match = Matcher(register, is_roster=True).match(seen)
    return match.line if match.by in (MatchedBy.ID, MatchedBy.ADDRESS) else None
