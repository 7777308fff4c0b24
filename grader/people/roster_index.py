"""One course's roster in memory, by each id, address and name that its lines have."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from sqlalchemy import ColumnElement, and_, false, select, true, union, union_all
from sqlalchemy.orm import Session

from grader.people.identifiers import (
    CANVAS,
    FILE_NAME,
    LTI,
    ROSTER_ID,
    STUDENT_ID,
    USERNAME,
    ExternalIdentity,
    looks_like_student_number,
    spellings,
    tidy,
    without_zeros,
)
from grader.store.database import among
from grader.store.models import Alias, Enrolment, Identity, Role

# What is one list's student number is another's username, or its bare "ID".
INTERCHANGEABLE = (STUDENT_ID, ROSTER_ID, USERNAME)

Id = tuple[str, str]  # kind and key


def given_name(line: Enrolment) -> str:
    """Empty where their id or address only stands in for a name."""
    is_stand_in = line.name in (line.student, line.email) and " " not in line.name
    return "" if is_stand_in else line.name


def lines_near(
    course_id: int, batch: Iterable[ExternalIdentity], people: Iterable[int] = ()
) -> ColumnElement[bool]:
    """Selects `people`, and whoever has one of the batch's ids or addresses."""
    kinds, keys = {*INTERCHANGEABLE, FILE_NAME}, set[str]()
    for seen in batch:
        kinds.update(seen.keys)
        keys.update(seen.keys.values(), [seen.email or tidy(seen.name).lower()])
    holders = union(
        select(Alias.person_id).where(
            Alias.course_id == course_id, Alias.kind.in_(kinds), Alias.key.in_(keys)
        ),
        select(Identity.person_id).where(
            Identity.kind == STUDENT_ID, Identity.issuer == "", Identity.key.in_(keys)
        ),
        # Without the course, which would lead SQLite to read all its lines.
        select(Enrolment.person_id).where(Enrolment.email.in_([k for k in keys if "@" in k])),
        select(Enrolment.person_id).where(among(Enrolment.person_id, people)),
    )
    return Enrolment.person_id.in_(holders)


class RosterIndex:
    """With `only`, it holds those lines alone, and names must not be looked up in it."""

    def __init__(
        self, session: Session, course_id: int, only: ColumnElement[bool] | None = None
    ) -> None:
        self.session, self.course_id = session, course_id
        self.lines: dict[int, Enrolment] = {}  # by person
        self.by_email: dict[str, Enrolment] = {}
        self.guesses: set[Id] = set()  # ids that only a name has tied to their line
        self._holders: dict[Id, Enrolment] = {}
        self._keys: defaultdict[int, dict[str, list[str]]] = defaultdict(dict)
        self._file_names: defaultdict[int, set[Id]] = defaultdict(set)
        self._is_whole = only is None
        self.load(true() if only is None else only)

    def load(self, which: ColumnElement[bool]) -> None:
        wanted = and_(Enrolment.course_id == self.course_id, which)
        found = self.session.scalars(select(Enrolment).where(wanted))
        lines = {line.person_id: line for line in found if line.person_id not in self.lines}
        if not lines:
            return
        self.lines |= lines
        self.by_email |= {line.email: line for line in lines.values() if line.email}
        numbers = select(Identity.person_id, Identity.kind, Identity.key, false(), Identity.id)
        aliases = select(Alias.person_id, Alias.kind, Alias.key, Alias.is_guess, Alias.id)
        # Asked for a kind or a course too, SQLite would read all the rows of that kind or course.
        rows = union_all(
            numbers.add_columns(Identity.kind == STUDENT_ID, false().label("is_alias")).where(
                among(Identity.person_id, lines)
            ),
            aliases.add_columns(Alias.course_id == self.course_id, true()).where(
                among(Alias.person_id, lines)
            ),
        )
        # The course's own word comes last, so that it wins.
        ordered = sorted(self.session.execute(rows), key=lambda row: (row.is_alias, row.id))
        for person_id, kind, key, is_guess, _, holds_here, _ in ordered:
            if holds_here:
                self.note(lines[person_id], kind, key, is_guess)

    def note(self, line: Enrolment, kind: str, key: str, is_guess: bool = False) -> None:
        self._holders[kind, key] = line
        if kind == FILE_NAME:
            self._file_names[line.person_id].add((kind, key))
        else:
            self._keys[line.person_id].setdefault(kind, []).append(key)
        if is_guess:
            self.guesses.add((kind, key))

    def holder(self, kind: str, key: str) -> Enrolment | None:
        return self._holders.get((kind, key))

    def sure_holder(self, kind: str, key: str) -> Enrolment | None:
        return None if (kind, key) in self.guesses else self.holder(kind, key)

    def ids_of(self, line: Enrolment) -> dict[str, list[str]]:
        """By kind. Someone who was merged or renumbered may have several of one."""
        return self._keys[line.person_id]

    def filed_under(self, line: Enrolment) -> set[Id]:
        """Their ids, and the bare names under which work came for them."""
        ids = {(kind, key) for kind, keys in self.ids_of(line).items() for key in keys}
        return ids | self._file_names[line.person_id]

    def with_zeros(self, key: str) -> list[Enrolment]:
        """Those whose number is this one, once a spreadsheet has dropped its leading zeros."""
        return self._by_bare_number.get(key, [])

    @cached_property
    def _by_bare_number(self) -> dict[str, list[Enrolment]]:
        found = defaultdict(list)
        for line in self.lines.values():
            if (number := self.key_of(line, STUDENT_ID)).startswith("0"):
                found[without_zeros(number)].append(line)
        return found

    def key_of(self, line: Enrolment, kind: str) -> str:
        """Their latest id of this kind. A roster's own id serves for want of a student number."""
        ids = self.ids_of(line)
        latest_first = ids.get(kind, [])[::-1]
        if kind != STUDENT_ID:
            return latest_first[0] if latest_first else ""

        # A merge leaves them the other line's id too, which may be a typo or a file's name.
        def rank(key: str) -> tuple[bool, bool, bool]:
            is_number = looks_like_student_number(key)
            return is_number, is_number and key in latest_first, key == line.student.lower()

        return max([*latest_first, *ids.get(ROSTER_ID, [])[::-1]], key=rank, default="")

    def issued_keys(self, line: Enrolment, kind: str) -> set[str]:
        """Without a student number that is really their username, Canvas id or address."""
        ids = self.ids_of(line)
        keys = set(ids.get(kind, ()))
        if kind in (STUDENT_ID, ROSTER_ID):
            keys -= {*ids.get(CANVAS, ()), *ids.get(USERNAME, ()), line.email}
        return keys

    def is_provisional(self, line: Enrolment) -> bool:
        """Whether all that is known of them came from an archive."""
        return not (line.email or self.ids_of(line).keys() & {STUDENT_ID, ROSTER_ID, LTI})

    def tells_apart(self, one: Enrolment, other: Enrolment) -> bool:
        """Whether a platform knows them as two."""
        shared = self.ids_of(one).keys() & self.ids_of(other).keys()
        return bool(shared - set(INTERCHANGEABLE))

    @cached_property
    def labels(self) -> dict[str, int]:
        """The person for each id that the roster shows, in lower case. It covers all lines."""
        if self._is_whole:
            return {line.student.lower(): person_id for person_id, line in self.lines.items()}
        query = select(Enrolment.student, Enrolment.person_id).filter_by(course_id=self.course_id)
        rows = self.session.connection().execute(query)
        return {student.lower(): person_id for student, person_id in rows}

    def labelled(self, label: str) -> Enrolment | None:
        if (person_id := self.labels.get(label)) and person_id not in self.lines:
            self.load(Enrolment.person_id == person_id)
        return self.lines.get(person_id or 0)

    @cached_property
    def _by_spelling(self) -> dict[str, list[Enrolment]]:
        found = defaultdict(list)
        for line in self.lines.values():
            if line.role is Role.STUDENT and not line.is_test_user:
                for spelling in spellings(line.name):
                    found[spelling].append(line)
        return found

    def named(self, name: str) -> list[Enrolment]:
        found = {line for each in spellings(name) for line in self._by_spelling.get(each, ())}
        return sorted(found, key=lambda line: line.student)

    def lookalikes(self) -> list[list[Enrolment]]:
        """Pairs with one name, whom no id tells apart."""
        pairs = {tuple(same) for same in self._by_spelling.values() if len(same) == 2}
        alike = [
            [one, other]
            for one, other in pairs
            if one.active and other.active
            if not self.ids_of(one).keys() & self.ids_of(other).keys()
        ]
        return sorted(alike, key=lambda pair: pair[0].name)
