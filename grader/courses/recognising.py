"""Finds the line of a roster that a file or a platform means, or adds one.

What they call someone is kept as an alias in that course alone. Instructors choose what their files
say, so an alias that reached further would let them pass as anyone in another course.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from sqlalchemy import ColumnElement, and_, select, true, tuple_
from sqlalchemy.orm import Session

from grader.courses.people import STUDENT_ID, folded, tidy
from grader.store.models import Alias, Course, Enrolment, Identity, Person, Role
from grader.text import numbered

LTI, CANVAS, USERNAME = "lti", "canvas", "username"
_NAME_WORDS = 8


def moodle_kind(assignment_id: int) -> str:
    """Moodle numbers its participants anew for each assignment."""
    return f"moodle {assignment_id}"


@dataclass(frozen=True)
class Sighting:
    """What one source says of someone."""

    ids: dict[str, str] = field(default_factory=dict)  # by kind, the surest first
    name: str = ""
    email: str = ""

    @property
    def keys(self) -> dict[str, str]:
        given = ((kind, value) for kind, value in self.ids.items() if value)
        keys = {kind: value if kind == LTI else tidy(value).lower() for kind, value in given}
        return {kind: key for kind, key in keys.items() if not _stands_in(keys, kind)}


def _stands_in(keys: dict[str, str], kind: str) -> bool:
    """For want of a student number, a roster has another id in its place. That contradicts none."""
    return kind == STUDENT_ID and keys.get(kind, "") in (keys.get(CANVAS), keys.get(USERNAME))


def spellings(name: str) -> set[str]:
    """Without accents, case or spaces, from each word on: "Doe, Jo" is also "jodoe"."""
    words = re.findall(r"[^\W_]+", folded(name))[:_NAME_WORDS]
    return {"".join(words[n:] + words[:n]) for n in range(len(words))}


class Register:
    """One course's people. `batch` is all who will be looked for, so that namesakes show."""

    def __init__(
        self,
        session: Session,
        course_id: int,
        batch: Iterable[Sighting] = (),
        only: ColumnElement[bool] | None = None,
    ) -> None:
        self._session, self._course_id = session, course_id
        wanted = and_(Enrolment.course_id == course_id, true() if only is None else only)
        lines = session.scalars(select(Enrolment).where(wanted))
        self.lines = {line.person_id: line for line in lines}
        self._by_key: dict[tuple[str, str], Enrolment] = {}
        self._keys: defaultdict[int, dict[str, str]] = defaultdict(dict)
        whose = select(Enrolment.person_id).where(wanted)
        numbers = select(Identity.person_id, Identity.kind, Identity.key).filter_by(kind=STUDENT_ID)
        aliases = select(Alias.person_id, Alias.kind, Alias.key).filter_by(course_id=course_id)
        for table, query in ((Identity, numbers), (Alias, aliases)):
            own = query.where(table.person_id.in_(whose)).order_by(table.id)
            for person_id, kind, key in session.execute(own):
                if line := self.lines.get(person_id):
                    self._index(line, kind, key)
        self.by_email = {line.email: line for line in self.lines.values() if line.email}
        self._by_label = {line.student.lower(): line for line in self.lines.values()}
        names = (re.sub(r"-\d+$", "", each.name) for each in batch)  # as Dodona marks a namesake
        self._in_batch = Counter(min(spellings(name), default="") for name in names)

    @classmethod
    def around(cls, session: Session, course_id: int, seen: Sighting) -> Self:
        """For a launch. Someone who is known by all their ids costs the same in any class."""
        pairs = tuple_(Alias.kind, Alias.key).in_(list(seen.keys.items()))
        holders = [
            *session.scalars(select(Alias.person_id).filter_by(course_id=course_id).where(pairs))
        ]
        near = Enrolment.person_id.in_(holders) | (Enrolment.email == seen.email)
        return cls(session, course_id, only=near if len(holders) == len(seen.keys) else None)

    @cached_property
    def _by_name(self) -> dict[str, list[Enrolment]]:
        found = defaultdict(list)
        for line in self.lines.values():
            for spelling in spellings(line.name) if line.role is Role.STUDENT else ():
                found[spelling].append(line)
        return found

    def lookalikes(self) -> list[list[Enrolment]]:
        """Pairs with one name, whom no id tells apart."""
        pairs = {tuple(same) for same in self._by_name.values() if len(same) == 2}
        ids = ((pair, [self._keys[line.person_id].keys() for line in pair]) for pair in pairs)
        alike = (list(pair) for pair, (a, b) in ids if not a & b and all(p.active for p in pair))
        return sorted(alike, key=lambda pair: pair[0].name)

    def _index(self, line: Enrolment, kind: str, key: str) -> None:
        self._by_key[kind, key], self._keys[line.person_id][kind] = line, key

    def key_of(self, line: Enrolment, kind: str) -> str:
        return self._keys[line.person_id].get(kind, "")

    def _agrees(self, line: Enrolment, seen: Sighting, kinds: Iterable[str]) -> bool:
        """False if they have another id of one of these kinds."""
        return all(
            not self.key_of(line, kind)
            or _stands_in(self._keys[line.person_id], kind)
            or self._by_key.get((kind, seen.keys[kind])) is line
            for kind in kinds
        )

    def by_id(self, seen: Sighting) -> Enrolment | None:
        """A less sure id never joins two people whom a surer one tells apart."""
        surer: list[str] = []
        for kind, key in seen.keys.items():
            line = self._by_key.get((kind, key))
            if not line and kind in (STUDENT_ID, USERNAME):  # one's id is another's username
                line = self._by_key.get((STUDENT_ID, key)) or self._by_key.get((USERNAME, key))
            if line and self._agrees(line, seen, surer):
                return line
            surer.append(kind)
        return None

    def by_name(self, seen: Sighting) -> Enrolment | None:
        """Only where neither the roster nor the batch has a second student of that name."""
        names = spellings(seen.name)
        found = {line for name in names for line in self._by_name.get(name, ())}
        if len(found) != 1 or self._in_batch[min(names)] > 1:
            return None
        [line] = found
        return line if self._agrees(line, seen, seen.keys) else None

    def in_file(self, seen: Sighting) -> Enrolment | None:
        """For what staff bring. A launch is never matched by an address or a name."""
        if line := self.by_id(seen):
            return line
        label = seen.keys.get(STUDENT_ID, "")
        if not seen.keys:  # a bare name in a folder
            label = tidy(seen.name).lower()
            line = self.by_id(Sighting({STUDENT_ID: label})) or self._by_label.get(label)
        return line or self.by_email.get(seen.email or label) or self.by_name(seen)

    def filed_as_username(self, seen: Sighting) -> Enrolment | None:
        """A file's name became their id, so the student number beside it contradicts nothing.

        A username of digits alone could be someone else's student number.
        """
        username = seen.keys.get(USERNAME, "")
        line = self.by_id(replace(seen, ids=seen.ids | {STUDENT_ID: ""}))
        return (
            line if line and line.student.lower() == username and not username.isdigit() else None
        )

    def tells_apart(self, one: Enrolment, other: Enrolment) -> bool:
        """Whether a platform knows them as two."""
        shared = self._keys[one.person_id].keys() & self._keys[other.person_id].keys()
        return bool(shared - {STUDENT_ID, USERNAME})

    def is_provisional(self, line: Enrolment) -> bool:
        """Whether all that is known of them came from an archive."""
        return not (line.email or self._keys[line.person_id].keys() & {STUDENT_ID, LTI})

    def learn(self, line: Enrolment, seen: Sighting) -> None:
        """Keeps the ids that nobody has yet, and an address if the line lacks one."""
        for kind, key in seen.keys.items():
            if (kind, key) not in self._by_key:
                place = {"course_id": self._course_id, "person_id": line.person_id}
                self._session.add(Alias(**place, kind=kind, key=key))
                self._index(line, kind, key)
        if seen.email and not line.email and seen.email not in self.by_email:
            line.email, self.by_email[seen.email] = seen.email, line

    def add(self, seen: Sighting, label: str, person_id: int | None = None) -> Enrolment:
        """`label` is what stands in their id's place, with a number if it is taken."""
        name = seen.name or label
        if not person_id:
            self._session.add(person := Person(name=name))
            self._session.flush()
            person_id = person.id
        label = next(n for n in numbered(label, "{} ({})") if n.lower() not in self._by_label)
        line = Enrolment(course_id=self._course_id, person_id=person_id, active=True)
        line.role, line.student, line.name = Role.STUDENT, label, name
        self._session.add(line)
        self.lines[person_id] = self._by_label[label.lower()] = line
        self.learn(line, seen)
        return line


def lock_roster(session: Session, course_id: int) -> None:
    """Whoever needs both takes this lock before an assignment's."""
    session.execute(select(Course.id).filter_by(id=course_id).with_for_update(key_share=True))
