"""Says whose line a platform's account has, at a launch or in the platform's own roster.

People can often edit their own name and address there, so those never lead to a line. They can
only speak against a number, which somebody may have mistyped.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from grader.people.identifiers import (
    CANVAS,
    LTI,
    STUDENT_ID,
    USERNAME,
    ExternalIdentity,
    names_are_unlike,
)
from grader.people.matching import Lead, Match, MatchedBy, Matcher
from grader.people.roster_index import INTERCHANGEABLE, Id, given_name
from grader.store.models import Enrolment

_TYPED_BY_HAND = (STUDENT_ID, USERNAME)


def without_shared_numbers(members: Sequence[ExternalIdentity]) -> list[ExternalIdentity]:
    """A number that two accounts have is a slip or a placeholder, and shows nobody to be anyone."""
    numbers = {seen.keys[LTI]: seen.keys.get(STUDENT_ID) for seen in members}
    shared = {key for key, times in Counter(numbers.values()).items() if key and times > 1}
    return [
        replace(seen, ids=seen.ids | {STUDENT_ID: ""})
        if seen.keys.get(STUDENT_ID) in shared
        else seen
        for seen in members
    ]


class AccountMatcher(Matcher):
    def for_account(self, seen: ExternalIdentity) -> Match:
        """By the surest id alone."""
        index, kinds = self._index, list(seen.keys)
        leads = [lead for lead in self._leads(seen) if lead[1:] not in index.guesses]
        lines: list[Enrolment] = []
        for lead in leads:
            surer = set(kinds[: kinds.index(lead.kind)])
            if lead.line in lines or self._contradictions(lead.line, seen) & surer:
                continue
            if not _is_a_slip(lead, leads, seen):
                lines.append(lead.line)
        if not lines:
            return Match(MatchedBy.NOBODY)
        first = lines[0]
        if index.is_provisional(first):
            fitting = (line for line in lines[1:] if self._can_join(line, first))
            first = next((x for x in fitting if not self._contradictions(x, seen)), first)
        also = [x for x in lines if self._can_join(first, x) and self._is_theirs_too(x, seen)]
        return Match(MatchedBy.ID, (first, *also))

    def _is_theirs_too(self, line: Enrolment, seen: ExternalIdentity) -> bool:
        """A merge cannot be undone, so one id that they may have typed themselves is too little."""
        if self._index.is_provisional(line):
            return self._index.holder(CANVAS, seen.keys.get(CANVAS, "")) is line
        return seen.email == line.email and not self._contradictions(line, seen)

    def unproved_guesses(self) -> set[Id]:
        """Those that would let an account in as someone whom no sure id shows it to be."""
        return {
            id_
            for seen in self._batch
            for id_ in seen.keys.items()
            if id_ in self._index.guesses
            if self._index.holder(*id_) is not self.for_account(seen).line
        }

    def passed_on(self) -> list[tuple[Id, str]]:
        """Ids that one account had and another has now, each with what the first has instead."""
        now = {seen.keys[LTI]: seen.keys for seen in self._batch}
        found = []
        for account, keys in now.items():
            for kind in _TYPED_BY_HAND:
                holder = self._index.sure_holder(kind, keys.get(kind, ""))
                theirs = self._index.key_of(holder, LTI) if holder else account
                instead = now.get(theirs, {}).get(kind)
                if theirs != account and instead and instead != keys[kind]:
                    found.append(((kind, keys[kind]), instead))
        return found


def _is_a_slip(lead: Lead, leads: Sequence[Lead], seen: ExternalIdentity) -> bool:
    """Whether a number or username is all that ties them to someone with a wholly other name."""
    line = lead.line
    if lead.kind not in INTERCHANGEABLE or seen.name == line.name or seen.email == line.email:
        return False
    if any(other.line is line and other.key != lead.key for other in leads):
        return False
    return names_are_unlike(seen.name, given_name(line))
