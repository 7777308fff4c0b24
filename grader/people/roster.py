"""Imports a roster: first plans what its entries would do, and then has that written."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from sqlalchemy.orm import Session

from grader.errors import InputError
from grader.grades import audit
from grader.people import reconciling
from grader.people.identifiers import without_zeros
from grader.people.matching import Decision, Match, MatchedBy, Matcher
from grader.people.register import Register
from grader.people.roster_changes import (
    NO_INSTRUCTOR,
    Entry,
    RosterChange,
    RosterChanges,
    RosterStep,
)
from grader.people.sections import MAX_SECTIONS, section_key, sections_of
from grader.store.database import Database
from grader.store.locks import lock_roster
from grader.store.models import Course, Enrolment, Role
from grader.store.slices import write_in_slices

Decisions = Mapping[int, Decision]  # by the entry's index
_AT_ONCE = 2000


@dataclass
class Enrolled:
    changes: Counter[RosterChange] = field(default_factory=Counter)
    by_name: list[tuple[str, Enrolment]] = field(default_factory=list)
    left_out: list[tuple[str, str]] = field(default_factory=list)  # who, and the reason
    remarks: list[str] = field(default_factory=list)  # on lines that were merged or parted

    @property
    def report(self) -> list[str]:
        matched = (f"Matched by name: {label} → {line.student}." for label, line in self.by_name)
        left_out = (f"Left out {label}: {reason}." for label, reason in self.left_out)
        return [*self.remarks, *matched, *left_out]


def preview(
    session: Session, course: Course, entries: Sequence[Entry], decisions: Decisions | None = None
) -> list[Match]:
    """Whom each entry means. Raises if importing them would."""
    return _Plan(session, course, entries, decisions).matches


def import_roster(
    database: Database,
    course: Course,
    entries: Sequence[Entry],
    actor_id: int | None,
    decisions: Decisions | None = None,
) -> Enrolled:
    """In short transactions, so that nobody waits to submit. It raises before the first of them."""

    def planned() -> _Plan:
        with database.reading() as session:
            return _Plan(session, course, entries, decisions)

    def write(session: Session, steps: Sequence[RosterStep]) -> Counter[RosterChange]:
        return RosterChanges(session, course, actor_id).take(steps)

    plan = planned()
    if remarks := reconciling.take_back_in_slices(database, course, plan.wrong_guesses, actor_id):
        plan = planned()
    remarks += reconciling.join_in_slices(database, course, plan.joins, actor_id)
    changes = sum(write_in_slices(database, plan.steps, write, _AT_ONCE), Counter[RosterChange]())
    remarks += reconciling.heed_namesakes_in_slices(database, course, actor_id)
    with database.writing() as session:
        _record(session, course, actor_id, changes)
    return Enrolled(changes, plan.by_name, plan.left_out, remarks)


def enrol(
    session: Session, course: Course, entries: Sequence[Entry], actor_id: int | None
) -> Counter[RosterChange]:
    """In the caller's transaction. Raises for an entry that is in doubt, so that it keeps none."""
    lock_roster(session, course.id)
    plan = _Plan(session, course, entries, None)
    if reconciling.take_back_guesses(session, course, plan.wrong_guesses, actor_id):
        plan = _Plan(session, course, entries, None)
    for who, reason in plan.left_out:
        raise InputError(f"{who}: {reason}")
    reconciling.join_people(session, course, plan.joins, actor_id)
    changes = Counter[RosterChange]()
    for start in range(0, len(plan.steps), _AT_ONCE):
        steps = plan.steps[start : start + _AT_ONCE]
        changes += RosterChanges(session, course, actor_id).take(steps)
    reconciling.heed_namesakes(session, course, actor_id)
    _record(session, course, actor_id, changes)
    return changes


def edit(
    session: Session, course: Course, member: Enrolment, entry: Entry, actor_id: int | None
) -> RosterChange:
    """Corrects one line, whatever ids it has."""
    lock_roster(session, course.id)
    plan = _Plan(session, course, [entry], {0: Decision(member.person_id)})
    for _, reason in plan.left_out:
        raise InputError(reason)
    if plan.joins:
        other = plan.matches[0].lines[1]
        raise InputError(f"that is the id of {other.name}: if they are one student, merge them")
    [change] = RosterChanges(session, course, actor_id).take(plan.steps)
    reconciling.heed_namesakes(session, course, actor_id)
    return change


def remove(session: Session, course: Course, member: Enrolment, actor_id: int | None) -> list[str]:
    """Their work stays, and is back when they are added again. Gives the tokens that this ends."""
    return RosterChanges(session, course, actor_id).remove(member.person_id)


def _record(
    session: Session, course: Course, actor_id: int | None, changes: Counter[RosterChange]
) -> None:
    if added := changes[RosterChange.ADDED]:
        audit.record(session, course, actor_id, f"Put on the roster: {added:,}")


class _Plan:
    """What the entries would do to the roster. Making one raises if they contradict it."""

    def __init__(
        self,
        session: Session,
        course: Course,
        entries: Sequence[Entry],
        decisions: Decisions | None,
    ) -> None:
        self._register = Register(session, course.id)
        matcher = Matcher(self._register, (entry.identity for entry in entries), is_roster=True)
        self.wrong_guesses, self.matches = matcher.wrong_guesses, matcher.match_all(decisions)
        self.joins = reconciling.to_join(self.matches)
        self.steps: list[RosterStep] = []
        self.by_name: list[tuple[str, Enrolment]] = []
        self.left_out: list[tuple[str, str]] = []
        # Who will have each address, as their line or, if they are new, their entry.
        self._addressees: dict[str, Enrolment | Entry] = dict(self._register.by_email)
        for row, (entry, match) in enumerate(zip(entries, self.matches, strict=True)):
            try:
                self._take(entry, match, is_decided=row in (decisions or ()))
            except InputError as error:
                raise InputError(f"{entry.place}: {error}" if entry.place else str(error)) from None
        self._require_instructor()
        names = {name for entry in entries for name in entry.sections}
        known = {each.key for each in sections_of(session, course.id)} if names else set()
        if len(known | set(map(section_key, names))) > MAX_SECTIONS:
            raise InputError(f"a course has at most {MAX_SECTIONS} sections: leave that column out")

    def _take(self, entry: Entry, match: Match, is_decided: bool) -> None:
        if match.by is MatchedBy.DOUBT:
            self.left_out.append((entry.description, match.reason))
            return
        self._require_free_address(entry, match.lines)
        if line := match.line:
            if entry.email:
                self._addressees.pop(line.email or "", None)
                self._addressees[entry.email] = line
            if match.by is MatchedBy.NAME:
                self.by_name.append((entry.description, line))
            self.steps.append(RosterStep(entry, line.person_id, match.by))
        else:
            if entry.email:
                self._addressees[entry.email] = entry
            if not is_decided:
                self._require_no_twin(entry)
            label = self._register.reserve_label(entry.student or entry.email)
            self.steps.append(RosterStep(entry, None, match.by, label))

    def _require_free_address(self, entry: Entry, own: Sequence[Enrolment]) -> None:
        holder = self._addressees.get(entry.email)
        if holder and holder not in own and holder != entry:
            raise InputError(
                f"{entry.email} is the address of {holder.student or 'another'} already"
            )

    @cached_property
    def _numbers(self) -> dict[str, str]:
        labels = (line.student for line in self._register.lines.values())
        return {without_zeros(label): label for label in labels if label.isdigit()}

    def _require_no_twin(self, entry: Entry) -> None:
        if not entry.student.isdigit():
            return
        twin = self._numbers.setdefault(without_zeros(entry.student), entry.student)
        if twin != entry.student:
            raise InputError(
                f"{entry.student} and {twin}, who is on this roster, differ only in "
                "leading zeros, which spreadsheets drop: format that column as text"
            )

    def _require_instructor(self) -> None:
        lines = self._register.lines.values()
        teaching = {x.person_id for x in lines if x.active and x.role is Role.INSTRUCTOR}
        roles = [(step.person_id, step.entry.role) for step in self.steps if step.entry.role]
        is_replaced = any(role is Role.INSTRUCTOR for _, role in roles)
        if teaching and not is_replaced and teaching <= {person_id for person_id, _ in roles}:
            raise InputError(NO_INSTRUCTOR)
