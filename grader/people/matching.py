"""Says who on a roster is meant. Files and commands ask here, and launches through `accounts`.

1. An id decides. If a row's ids lead to two lines that nothing tells apart, it is both of them.
2. Next comes the address, and last a name that only one student has. Neither wins against an id
   that contradicts it.
3. An id that only a name has tied to a line is a guess. It is dropped as soon as a row shows it to
   be someone else's, or a namesake turns up and no row proves it.
4. Where ids contradict each other, or two different rows lead to one line, nobody is chosen. Nor
   where a number leads to a stranger's name, and may well be a slip or from another list.

Nothing is written here.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from grader.errors import InputError
from grader.people.identifiers import (
    FILE_NAME,
    LTI,
    ROSTER_ID,
    STUDENT_ID,
    USERNAME,
    ExternalIdentity,
    could_be_one,
    could_be_row_number,
    could_be_year,
    names_are_unlike,
    spellings,
    tidy,
    without_zeros,
)
from grader.people.roster_index import INTERCHANGEABLE, Id, RosterIndex, given_name
from grader.store.models import Enrolment, Role

_NUMBERS = (STUDENT_ID, ROSTER_ID)


class MatchedBy(StrEnum):
    """The surest first."""

    CHOICE = "choice"
    ID = "id"
    ADDRESS = "address"
    NAME = "name"
    NOBODY = "nobody"
    DOUBT = "doubt"


@dataclass(frozen=True)
class Match:
    by: MatchedBy
    lines: tuple[Enrolment, ...] = ()  # if there are several, the first is the one to keep
    reason: str = ""  # for the doubt
    candidates: tuple[Enrolment, ...] = ()  # who else it might be

    @property
    def line(self) -> Enrolment | None:
        return self.lines[0] if self.lines else None


@dataclass(frozen=True)
class Decision:
    """An instructor's word on one row. Without a person, it is someone new."""

    person_id: int | None = None
    leave_out: bool = False


class Lead(NamedTuple):
    """One of a row's ids, and the line that has it."""

    line: Enrolment
    kind: str
    key: str


def _doubt(reason: str, *candidates: Enrolment) -> Match:
    return Match(MatchedBy.DOUBT, reason=reason, candidates=candidates)


def _as_text(line: Enrolment) -> str:
    return line.student if line.name == line.student else f"{line.name} ({line.student})"


class Matcher:
    """For the rows of one file, since what one row means may depend on the others.

    A roster's row sets who can sign in on a line, so there a name counts for less: it finds only
    those who came from an archive, and a guess holds only if the row proves it.
    """

    def __init__(
        self, index: RosterIndex, batch: Iterable[ExternalIdentity] = (), is_roster: bool = False
    ) -> None:
        self._index, self._batch, self._is_roster = index, list(batch), is_roster
        self._dropped: set[Id] = set()
        if index.guesses:
            self._dropped = {guess for seen in self._batch for guess in self._refuted_by(seen)}

    @property
    def wrong_guesses(self) -> list[Id]:
        return sorted(self._dropped)

    def match_all(self, decisions: Mapping[int, Decision] | None = None) -> list[Match]:
        matches = [
            self._decided(seen, decisions[row])
            if decisions and row in decisions
            else self.match(seen)
            for row, seen in enumerate(self._batch)
        ]
        claims: defaultdict[Enrolment, list[int]] = defaultdict(list)
        for row, match in enumerate(matches):
            for line in match.lines:
                claims[line].append(row)
        losers = {
            row: line
            for line, rows in claims.items()
            if len(rows) > 1
            for row in self._losers(line, rows, matches)
        }
        for row, line in losers.items():
            if matches[row].by is MatchedBy.NAME and self._batch[row].keys:
                matches[row] = Match(MatchedBy.NOBODY, candidates=(line,))
            else:
                matches[row] = _doubt(f"another row leads to {_as_text(line)} too", line)
        return matches

    def match(self, seen: ExternalIdentity) -> Match:
        if not seen.keys and not seen.email:
            return self._by_label_or_name(seen)
        lines = []
        for lead in self._leads(seen):
            if objection := self._objection(lead, seen):
                if lead.kind != USERNAME:  # another platform may give that to someone else
                    return _doubt(objection, lead.line)
            elif lead.line not in lines:
                lines.append(lead.line)
        addressee = self._addressee(seen)
        if lines:
            return self._joined(lines, addressee, seen)
        if not addressee:
            return self._by_number_without_zeros(seen) or self.by_name(seen)
        if self._contradictions(addressee, seen) - {USERNAME}:
            return _doubt(f"that address is of {_as_text(addressee)}, with another id", addressee)
        return Match(MatchedBy.ADDRESS, (addressee,))

    def by_text(self, text: str) -> Enrolment | None:
        """For an id or an address that somebody typed, or gave to a file as its name."""
        index, key = self._index, tidy(text).lower()
        return (
            index.holder(STUDENT_ID, key)
            or index.holder(ROSTER_ID, key)
            or index.by_email.get(key)
            or index.labelled(key)
            or index.sure_holder(USERNAME, key)
            or index.sure_holder(FILE_NAME, key)
        )

    def by_name(self, seen: ExternalIdentity) -> Match:
        if self._is_roster and not self._has_provisional_lines:
            return Match(MatchedBy.NOBODY)
        namesakes = self._index.named(seen.name)
        candidates = tuple(line for line in namesakes if self._may_be(line, seen))
        is_unique = len(namesakes) == len(candidates) == 1 and not self._has_namesake_in_batch(seen)
        if is_unique and (not self._is_roster or self._index.is_provisional(candidates[0])):
            return Match(MatchedBy.NAME, candidates)
        # With an id of their own they can be kept apart, until a row with both ids joins them.
        return Match(MatchedBy.NOBODY, candidates=candidates)

    def _by_label_or_name(self, seen: ExternalIdentity) -> Match:
        line = self.by_text(seen.name)
        if line and " " not in tidy(seen.name):
            return Match(MatchedBy.ID, (line,))
        if match := self._by_label_with_other_zeros(tidy(seen.name)):
            return match
        match = self.by_name(seen)
        if match.candidates:
            return _doubt("more than one student has that name", *match.candidates)
        return Match(MatchedBy.NAME, (line,)) if line and not match.line else match

    def _by_label_with_other_zeros(self, label: str) -> Match | None:
        """For 41207.py, where the roster has 0041207, and the other way round."""
        if not label.isdigit():
            return None
        number = without_zeros(label)
        bare = self._holder(STUDENT_ID, number) or self._holder(ROSTER_ID, number)
        lines = list(dict.fromkeys(filter(None, [*self._index.with_zeros(number), bare])))
        if not lines:
            return None
        if lines[1:] or could_be_row_number(number) or could_be_year(number):
            whose = " or ".join(map(_as_text, lines))
            return _doubt(f"only leading zeros tell that number from the id of {whose}", *lines)
        return Match(MatchedBy.ID, (lines[0],))

    def _decided(self, seen: ExternalIdentity, decision: Decision) -> Match:
        if decision.leave_out:
            return _doubt("you left them out")
        chosen = self._index.lines.get(decision.person_id or 0)
        if decision.person_id and not chosen:
            raise InputError("someone whom you chose is no longer on the roster: look again")
        for kind, key in seen.keys.items():
            holder = self._holder(kind, key)
            if holder and holder is not chosen and kind != USERNAME:
                if chosen and self._can_join(chosen, holder):
                    return Match(MatchedBy.CHOICE, (chosen, holder))
                return _doubt(f"the id {key} is that of {_as_text(holder)}", holder)
        return Match(MatchedBy.CHOICE, (chosen,)) if chosen else Match(MatchedBy.NOBODY)

    # Ids

    def _holder(self, kind: str, key: str) -> Enrolment | None:
        return None if (kind, key) in self._dropped else self._index.holder(kind, key)

    def _leads(self, seen: ExternalIdentity) -> Iterator[Lead]:
        for kind, key in seen.keys.items():
            kinds = (kind, *INTERCHANGEABLE) if kind in INTERCHANGEABLE else (kind,)
            for held_as in kinds:
                if line := self._holder(held_as, key):
                    yield Lead(line, kind, key)
                    break

    def _by_number_without_zeros(self, seen: ExternalIdentity) -> Match | None:
        """For a sheet that was saved again. A roster would write the damaged number over ours."""
        if self._is_roster or STUDENT_ID not in seen.keys:
            return None
        lines = self._index.with_zeros(seen.keys[STUDENT_ID])
        if len(lines) != 1 or self._contradictions(lines[0], seen):
            return None
        is_named_so = lines[0] in self._index.named(seen.name)
        return Match(MatchedBy.ID, (lines[0],)) if is_named_so else None

    def _addressee(self, seen: ExternalIdentity) -> Enrolment | None:
        """A platform may have submitted for someone with their address as their id."""
        address = seen.email or seen.keys.get(STUDENT_ID) or seen.keys.get(USERNAME, "")
        return self._index.by_email.get(address) or self._holder(STUDENT_ID, seen.email)

    def _contradictions(self, line: Enrolment, seen: ExternalIdentity) -> set[str]:
        """The kinds of id of which the line has one, and the row another."""
        return {kind for kind in seen.keys if self._has_other_id(line, seen, kind, kind)}

    def _has_other_id(
        self, line: Enrolment, seen: ExternalIdentity, kind: str, held_as: str
    ) -> bool:
        key = seen.keys[kind]
        own = {k for k in self._index.issued_keys(line, held_as) if self._holder(held_as, k)}
        if own and kind in _NUMBERS:
            if key == line.email or line in (self._holder(each, key) for each in INTERCHANGEABLE):
                return False
            # A file's name became their id. Digits alone could be someone else's student number.
            username = seen.keys.get(USERNAME, "")
            own -= {seen.email, "" if username.isdigit() else username}
        return bool(own) and without_zeros(key) not in map(without_zeros, own)

    def _objection(self, lead: Lead, seen: ExternalIdentity) -> str:
        line = lead.line
        if self._contradictions(line, seen) - {USERNAME}:
            return f"the id {lead.key} is that of {_as_text(line)}, whose other id differs"
        is_weak = lead.kind in _NUMBERS and could_be_row_number(lead.key)
        if is_weak and not could_be_one(seen.name, seen.email, given_name(line), line.email):
            return f"the id {lead.key} is that of {_as_text(line)}"
        if self._is_a_strangers(lead, seen):
            return f"the id {lead.key} is that of {_as_text(line)}, and not of {seen.name}"
        return ""

    def _is_a_strangers(self, lead: Lead, seen: ExternalIdentity) -> bool:
        """A wholly other name, and one more sign that the id is not theirs."""
        line, index = lead.line, self._index
        if lead.kind not in INTERCHANGEABLE or seen.name == line.name or seen.email == line.email:
            return False
        if not names_are_unlike(seen.name, given_name(line)):
            return False
        if any(other.line is line and other.key != lead.key for other in self._leads(seen)):
            return False
        is_of_another_list = self._holder(lead.kind, lead.key) is not line
        is_former = lead.key != index.key_of(line, lead.kind)
        is_classmate = any(not index.is_provisional(each) for each in index.named(seen.name))
        return is_of_another_list or is_former or is_classmate or bool(seen.email and line.email)

    def _joined(
        self, lines: list[Enrolment], addressee: Enrolment | None, seen: ExternalIdentity
    ) -> Match:
        others = [*lines[1:], addressee] if addressee and addressee not in lines else lines[1:]
        joined = lines[:1]
        for other in others:
            fits = all(self._can_join(line, other) for line in joined)
            if fits and not self._contradictions(other, seen):
                joined.append(other)
        # The line that can sign in stays, and else the one from a roster.
        joined.sort(key=lambda line: (not self._index.key_of(line, LTI), not line.email))
        joined.sort(key=self._index.is_provisional)
        return Match(MatchedBy.ID, tuple(joined))

    def _can_join(self, one: Enrolment, other: Enrolment) -> bool:
        index = self._index
        if one is other or {one.role, other.role} != {Role.STUDENT} or (one.email and other.email):
            return False
        if one.is_test_user or other.is_test_user or index.tells_apart(one, other):
            return False
        numbered = [any(index.issued_keys(x, kind) for kind in _NUMBERS) for x in (one, other)]
        return not all(numbered)

    # Names

    def _may_be(self, line: Enrolment, seen: ExternalIdentity) -> bool:
        """A name yields to anything that differs, also to a number of another list."""
        if self._contradictions(line, seen) or (seen.email and line.email):
            return False
        return not any(
            self._has_other_id(line, seen, kind, held_as)
            for kind in _NUMBERS
            if kind in seen.keys
            for held_as in _NUMBERS
        )

    @cached_property
    def _has_provisional_lines(self) -> bool:
        return any(map(self._index.is_provisional, self._index.lines.values()))

    @cached_property
    def _spellings_in_batch(self) -> Counter[str]:
        different = {repr(seen): seen.name for seen in self._batch}
        return Counter(spelling for name in different.values() for spelling in spellings(name))

    def _has_namesake_in_batch(self, seen: ExternalIdentity) -> bool:
        counts = self._spellings_in_batch
        return seen.has_namesake or any(counts[each] > 1 for each in spellings(seen.name))

    # Rows against each other

    def _losers(self, line: Enrolment, rows: list[int], matches: list[Match]) -> list[int]:
        """Of rows that lead to one line, those that are or may be someone else."""

        def rank(row: int) -> tuple[int, bool]:
            numbers = (self._batch[row].keys.get(kind, "") for kind in _NUMBERS)
            by_number = any(self._holder(kind, key) is line for key in numbers for kind in _NUMBERS)
            return list(MatchedBy).index(matches[row].by), not by_number

        surest = min(map(rank, rows))
        best = [row for row in rows if rank(row) == surest]
        if any(_differ(self._batch[best[0]], self._batch[row]) for row in best):
            return rows
        return [
            row
            for row in rows
            if row not in best
            if matches[row].by is MatchedBy.NAME or _differ(self._batch[best[0]], self._batch[row])
        ]

    @cached_property
    def _addresses_in_batch(self) -> set[str]:
        return {seen.email for seen in self._batch if seen.email}

    def _refuted_by(self, seen: ExternalIdentity) -> Iterator[Id]:
        index = self._index
        leads = list(self._leads(seen))
        sure = {lead.line for lead in leads if lead[1:] not in index.guesses}
        if addressee := self._addressee(seen):
            sure.add(addressee)
        # This row is surely that line, and has another id than was guessed for it.
        for line in sure:
            contradicted = self._contradictions(line, seen)
            held = {(kind, key) for kind in contradicted for key in index.ids_of(line)[kind]}
            if held <= index.guesses:
                yield from held
        if self._has_namesake_in_batch(seen):
            proved = {lead[1:] for lead in leads if lead.line in sure}
            for line in sure | {lead.line for lead in leads}:
                yield from (index.filed_under(line) & index.guesses) - proved
        # This row has the id that was guessed, and is someone else.
        for line, kind, key in leads:
            if (kind, key) in index.guesses and line not in sure:
                has_own_row = seen.email and line.email in self._addresses_in_batch
                is_another = any(not self._can_join(line, other) for other in sure)
                if self._is_roster or has_own_row or is_another or self._contradictions(line, seen):
                    yield kind, key


def _differ(one: ExternalIdentity, other: ExternalIdentity) -> bool:
    if one.email and other.email and one.email != other.email:
        return True
    return any(other.keys.get(kind, key) != key for kind, key in one.keys.items())
