"""What the numbers in Moodle's worksheet say of its rows, and when they say nothing.

An archive's folder is named "Jo Doe_70312" for a participant and "Team A_12" for a group, and both
come onto the roster with that number. Only the worksheet shows which they were: group 12 has
nothing to do with participant 12.
"""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cached_property

from grader.exchange.columns import PARTICIPANT_WORDS
from grader.exchange.grade_tables import GradeTable
from grader.exchange.layouts import GROUP_WORDS, is_moodle_group
from grader.people.identifiers import ExternalIdentity, folded, moodle_kind
from grader.people.register import Register
from grader.store.models import Enrolment

_LOST_IN_ARCHIVES = re.compile(r"""[_&<>"`|':\\/]""")


def _words(name: str) -> list[str]:
    """An archive's names lose their underscores and some punctuation."""
    return re.findall(r"[^\W_]+", folded(name))


def _spelling(name: str) -> str:
    return "".join(_words(name))


def _are_unlike(name: str, other: str) -> bool:
    """False if either is missing, as with anonymous marking."""
    if not all(_spelling(each) for each in (name, other)):
        return False
    is_anonymous = _spelling(name).startswith(PARTICIPANT_WORDS)
    return not is_anonymous and not set(_words(name)) & set(_words(other))


class MoodleRows:
    def __init__(self, register: Register, assignment_id: int, table: GradeTable) -> None:
        self._register, self._table, self._kind = register, table, moodle_kind(assignment_id)
        keys = {line: register.key_of(line, self._kind) for line in register.lines.values()}
        self._number_of = {line: key for line, key in keys.items() if key}
        self._by_number = {key: line for line, key in self._number_of.items()}
        self._by_name = defaultdict(list)
        for line in self._number_of:
            self._by_name[_spelling(line.name)].append(line)
        self._group_place = self._find_group_column()
        named = {line for index in table.participants for line in self._groups_named(index)}
        self.groups = named | {
            line for line, key in self._number_of.items() if is_moodle_group(line.name, key)
        }

    def _find_group_column(self) -> int | None:
        table = self._table
        places = [n for n in range(len(table.headings)) if n not in table.people.places.values()]
        headed = [n for n in places if folded(table.headings[n]) in GROUP_WORDS.split()]
        return next(iter(headed or filter(self._names_groups, places)), None)

    def _names_groups(self, place: int) -> bool:
        """A column of people's names has the archive's names too, but beside their own numbers."""
        numbers_beside = defaultdict(list)
        for index, number in self._table.participants.items():
            for line in self._by_name.get(_spelling(self._table.cell(index, place)), ()):
                numbers_beside[line].append(number)
        return any(
            is_moodle_group(line.name, self._number_of[line])
            or (len(numbers) > 1 and self._number_of[line] not in numbers)
            for line, numbers in numbers_beside.items()
        )

    def _groups_named(self, index: int) -> list[Enrolment]:
        if self._group_place is None:
            return []
        name = _spelling(self._table.cell(index, self._group_place))
        return self._by_name.get(name, []) if name else []

    @cached_property
    def _group_names(self) -> dict[str, set[str]]:
        """The sheet's own, by the spelling that an archive may leave of them."""
        names = defaultdict(set)
        if self._group_place is not None:
            for name in self._table.cells(self._group_place).values():
                names[_spelling(name)].add(name)
        return names

    def group_of(self, index: int) -> Enrolment | None:
        """The group that this row is a member of, unless two have its name."""
        groups = self._groups_named(index)
        if self._group_place is None or not groups:
            return None
        name = self._table.cell(index, self._group_place)
        spelt_alike = self._group_names[_spelling(name)]
        if len(groups) > 1 or len(spelt_alike) > 1:  # such as Group 1-12 and Group 11-2
            # Group 1/2 loses its slash in an archive, so a folder Group 12 could be either.
            if any(_LOST_IN_ARCHIVES.search(each) for each in spelt_alike):
                return None
            groups = [line for line in groups if line.name == name]
        return groups[0] if len(groups) == 1 else None

    def with_number(self, index: int, seen: ExternalIdentity) -> ExternalIdentity:
        """With the row's participant number, unless that is a group's number here."""
        if not (number := self._table.participants.get(index)):
            return seen
        holder = self._by_number.get(number)
        if holder and (holder in self.groups or self._is_named_otherwise(holder, seen)):
            return seen
        return replace(seen, ids={self._kind: number} | seen.ids)

    def _is_named_otherwise(self, line: Enrolment, seen: ExternalIdentity) -> bool:
        """Moodle writes the same name in its archive and its sheet."""
        may_be_group = self._group_place is not None or self._register.is_provisional(line)
        return may_be_group and _are_unlike(line.name, seen.name)

    def is_of_another_assignment(self) -> bool:
        """Whether most rows that name someone from the archive have another number for them."""
        identities, numbers = self._table.identities, self._table.participants
        names = {numbers[row]: seen.name for row, seen in identities.items() if row in numbers}
        matches = self._register.match_all(identities.values())
        same = different = 0
        for row, match in zip(identities, matches, strict=True):
            line = match.line
            if not line or line not in self._number_of or line in self.groups or row not in numbers:
                continue
            number = self._number_of[line]
            if number == numbers[row]:
                same += 1
            # Where a namesake's row has that number, the sheet is right and the roster is not.
            elif number not in names or _are_unlike(line.name, names[number]):
                different += 1
        return different > same
