"""When printed or written text is the expected text, and where it first is not."""

import math
import re
from itertools import zip_longest

from grader.exercises.rules import FunctionRules
from grader.judging.comparing import output_lines
from grader.judging.differences import shared_length

_WORD = re.compile(r"\S+")
_NUMBER = r"-?(?:\d++(?:\.\d++)?|\.\d++)(?:[eE][-+]?\d{1,3})?"
# So that the number in "x=1.5," is found too.
_NUMBER_OR_WORD = re.compile(rf"(?P<number>{_NUMBER})|(?:(?!{_NUMBER})\S)+")

Offsets = tuple[int, int]  # into the expected text, and into the other


def text_difference(expected: str, got: str, rules: FunctionRules) -> Offsets | None:
    if expected == got:
        return None
    if rules.ignore_case:
        expected, got = _lowered(expected), _lowered(got)
    if rules.compare == "lines":
        return _by_lines(expected, got)
    pattern = _WORD if rules.compare == "words" else _NUMBER_OR_WORD
    near: tuple[re.Match[str], re.Match[str]] | None = None
    for one, other in zip_longest(pattern.finditer(expected), pattern.finditer(got)):
        if not (one and other and _same_word(one, other, rules.tolerance)):
            # In "1,0" for "1.0", the 1 was near enough, but it is where the difference starts.
            if near and other and other.start() == near[1].end():
                is_apart = not one or one.start() > near[0].end()
                one, other = near if is_apart else (one, other)
            return one.start() if one else len(expected), other.start() if other else len(got)
        near = (one, other) if one[0] != other[0] else None
    return None


def _lowered(text: str) -> str:
    """Of the same length, so that offsets hold."""
    lowered = text.lower()
    return lowered if len(lowered) == len(text) else "".join(c.lower()[0] for c in text)


def _by_lines(expected: str, got: str) -> Offsets | None:
    wanted, given = output_lines(expected), output_lines(got)
    if wanted == given:
        return None
    index = shared_length(wanted, given)
    in_both = index < min(len(wanted), len(given))
    column = shared_length(wanted[index], given[index]) if in_both else 0
    return _offset(expected, index, column), _offset(got, index, column)


def _offset(text: str, line: int, column: int) -> int:
    start = sum(len(each) + 1 for each in text.split("\n")[:line])
    return min(len(text), start + column)


def _same_word(one: re.Match[str], other: re.Match[str], tolerance: float) -> bool:
    if one[0] == other[0]:
        return True
    if not (one.lastgroup == other.lastgroup == "number"):
        return False
    # A relative tolerance would let a large whole number be off by one.
    if one[0].lstrip("-").isdigit() and other[0].lstrip("-").isdigit():
        return _without_zeros(one[0]) == _without_zeros(other[0])
    return math.isclose(float(one[0]), float(other[0]), rel_tol=tolerance, abs_tol=tolerance)


def _without_zeros(number: str) -> str:
    digits = number.lstrip("-0")
    return f"-{digits}" if digits and number.startswith("-") else digits
