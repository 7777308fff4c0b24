"""Finds the one number in which two outputs differ, and says which of their numbers it is."""

import re
from typing import NamedTuple

from grader.judging.verdict import Message
from grader.text import printable

PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,30})(?:\.[0-9]{1,30})?")
_LONE_NUMBER = re.compile(rf"(?<![\w.-])({PLAIN_NUMBER.pattern})(?!\w|\.[0-9])")
_MAX_LABEL = 40


class WrongNumber(NamedTuple):
    expected: float
    got: float
    pieces: list[str]  # of the student's output: texts and numbers, in turn
    place: int  # among the pieces


def wrong_number(expected: str, got: str) -> WrongNumber | None:
    """If the only difference is in one number, among words or as the whole output."""
    one, other = (_LONE_NUMBER.split(text) for text in (expected, got))
    has_words = any(each.strip() for each in one[::2])
    if one[::2] != other[::2] or not (has_words or len(one) == 3):
        return None
    places = [n for n in range(1, len(one), 2) if one[n] != other[n]]
    if len(places) != 1:
        return None
    wanted, given = as_number(one[places[0]]), as_number(other[places[0]])
    return None if wanted == given else WrongNumber(wanted, given, other, places[0])


def as_number(word: str) -> float:
    return float(word) if "." in word else int(word)


def which_number(wrong: WrongNumber) -> Message | None:
    """Nothing where the output is one line with one number."""
    before, whole = "".join(wrong.pieces[: wrong.place]), "".join(wrong.pieces)
    if len(wrong.pieces) == 3 and "\n" not in whole:
        return None
    label = wrong.pieces[wrong.place - 1].rpartition("\n")[2].strip()
    is_telling = any(map(str.isalpha, label)) and whole.count(label) == 1
    if is_telling and len(label) <= _MAX_LABEL:
        return Message("number_after", {"text": printable(label, _MAX_LABEL)})
    place = 1 + len(_LONE_NUMBER.findall(before.rpartition("\n")[2]))
    return Message("number_on_line", {"place": str(place), "line": str(1 + before.count("\n"))})
