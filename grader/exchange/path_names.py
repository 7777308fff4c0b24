"""Finds the students whom a file's or folder's name stands for, such as "0041207 Ann Lee DONE"."""

import functools
import re
from collections.abc import Sequence
from itertools import combinations_with_replacement

from grader.exchange.titles import FULL_NAME, STUDENT_NUMBER, names_nobody, words_in
from grader.people.identifiers import ExternalIdentity, folded, names_are_unlike
from grader.people.register import Register
from grader.people.roster_index import given_name
from grader.store.models import Enrolment, Role

Named = dict[Enrolment, str]  # with the part of the name that the roster knows
# Lee0041207 is two pieces, but r0041207 is one.
_PIECE = re.compile(r"[^\W\d_]{3,}(?=\d{5})|\d{5,}(?=[^\W\d_]{3})|[^\s_(),.\[\]#+–—-]+")
_MAX_PIECES = 12


def shared_words(names: set[str]) -> set[str]:
    """Such as the exercise's name. Two students might share a surname."""
    return set.intersection(*(set(words_in(name)) for name in names)) if len(names) > 2 else set()


class NameReader:
    def __init__(self, register: Register, idle: set[str]) -> None:
        """`idle` are the words that tell nobody apart in this archive."""
        self._register, self._idle = register, idle
        self._student_called = functools.cache(self._look_up)
        self.within = functools.cache(self._within)

    def in_path(self, names: Sequence[str], folder: str) -> Named:
        """`folder` is the name that would be taken for the student's, if there is one."""
        inside = names[names.index(folder) :] if folder in names else names
        return (
            self.within(folder)
            or {line: name for name in names if (line := self._student_called(name))}
            or self._below(folder, inside)
        )

    def _below(self, folder: str, names: Sequence[str]) -> Named:
        """Students name their files as they like, so one word, as in max_test.py, is too little."""
        for name in names:
            words = self._telling(name)
            if (len(words) > 1 or any(map(str.isdigit, words))) and (named := self.within(name)):
                is_anothers = FULL_NAME.fullmatch(folder) and all(
                    names_are_unlike(folder, given_name(line)) for line in named
                )
                return {} if is_anothers else named
            if any(map(STUDENT_NUMBER.fullmatch, words)):  # of someone who is not on the roster
                break
        return {}

    def _look_up(self, name: str) -> Enrolment | None:
        only_counts = name.isdigit() and len(name) < 4  # weeks or attempts
        line = None if only_counts else self._register.in_file(ExternalIdentity(name=name))
        return line if line and line.role is Role.STUDENT else None

    def _telling(self, name: str) -> list[str]:
        return [word for word in words_in(name) if not (word in self._idle or names_nobody(word))]

    def _within(self, name: str) -> Named:
        """As in hw3_0041207 or "Ann Lee DONE"."""
        if line := self._student_called(name):
            return {line: name}
        named = {}
        pieces = list(_PIECE.finditer(name))[:_MAX_PIECES]
        for first, last in combinations_with_replacement(pieces, 2):
            part = name[first.start() : last.end()]
            others = self._telling(f"{name[: first.start()]} {name[last.end() :]}")
            if (line := self._student_called(part)) and self._is_theirs(line, part, others):
                named[line] = part
        return named

    def _is_theirs(self, line: Enrolment, part: str, others: list[str]) -> bool:
        """The other words must not make it another's, as in Ann Lee Smith."""
        rest, own_words = " ".join(others), words_in(given_name(line))
        if STUDENT_NUMBER.fullmatch(part):
            if any(map(STUDENT_NUMBER.fullmatch, others)):
                return False
            bearers = self._register.named(rest)
            return line in bearers if bearers else not names_are_unlike(rest, given_name(line))
        # The username kim must not settle which Kim Roe is meant.
        is_id_with_name = folded(part) not in own_words and set(others) <= set(own_words)
        return bool(self._telling(part)) and (not others or is_id_with_name)
