"""The bounds that a docstring or a prompt states for a number, be it an argument or typed input.

A bound counts only if no example breaks it, and the solution has no answer for what lies beyond.
"""

import ast
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from grader.scaffolding.likeness import FAR, Clues, stands_for

_WHOLE, _NUMBER = r"(-?\d+)", r"(?<!\d)(?<!\d\.)(-?\d+(?:\.\d+)?)"
RANGES = (
    rf"between {_NUMBER} and {_NUMBER}",
    rf"{_NUMBER}(?: to | up to |\.\.|–){_NUMBER}",
    rf"{_NUMBER} *(?:<=|≤) *\w+ *(?:<=|≤) *{_NUMBER}",
    rf"\({_NUMBER} ?- ?{_NUMBER}\)",
    r"()out of (\d+)",  # from 0
)
# Words for a bound, with how far the nearest allowed whole number lies from the one that they name.
_LOWER = {"at least|>=|≥|no less than": 0, "greater than|more than|larger than|above|>": 1}
_UPPER = {"at most|<=|≤|no more than|up to": 0, "less than|smaller than|below|<": -1}
_LINK = r"[`,:( ]*(?:which |that )?(?:is |must be |will be )?(?:always )?(?:an? [a-z ]+?,? )?"


@dataclass(frozen=True)
class StatedBounds:
    """Of one value."""

    names: Sequence[str]  # the variables that hold it, and other words for it
    seen: Sequence[float]  # in the examples
    clues: Clues
    prose: str
    context: str = ""  # more prose, which counts only where it names the value beside a range
    is_whole: bool = True

    def ends(self, is_alone: bool) -> tuple[float | None, float | None]:
        """`is_alone`: the prose is about no other value, so a range need not name this one."""
        if beside := self.range_beside():
            return beside
        stated = self.any_range()
        if stated and (is_alone or self.is_named_before(stated[1])):
            return stated
        most = self._most()
        return self._least(), most if most is not None and most <= FAR else None

    def any_range(self) -> tuple[float, float] | None:
        return self._range(self.prose, RANGES)

    def range_beside(self) -> tuple[float, float] | None:
        """As in "the hour (0-23)", "1 to 5 stars" or "1 <= n <= 9"."""
        before = [rf"\b{self._name}`?,? (?:is |from |\(from |\()*{each}" for each in RANGES]
        after = [rf"{each} {self._name}\b" for each in RANGES]
        around = rf"{_NUMBER} *(?:<=|≤) *{self._name} *(?:<=|≤) *{_NUMBER}"
        return self._range(f"{self.prose} {self.context}", [around, *before, *after])

    def is_named_before(self, high: float) -> bool:
        return self._says(rf"\b{self._name}\b[^.,;]*?{high}")

    @property
    def _name(self) -> str:
        """A pattern, which matches nothing if there is no name."""
        return f"(?:{'|'.join(map(re.escape, self.names)) or '(?!)'})"

    def _says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.prose, re.IGNORECASE))

    def _range(self, prose: str, patterns: Sequence[str]) -> tuple[float, float] | None:
        found = (re.search(pattern, prose, re.IGNORECASE) for pattern in patterns)
        if not (stated := next(filter(None, found), None)):
            return None
        low, high = (float(each) if "." in each else int(each or 0) for each in stated.groups())
        if self.is_whole:
            low, high = math.ceil(low), math.floor(high)
        is_tested = self._tests(low - 1, low) or self._tests(high, high + 1)
        is_kept = all(low <= each <= high for each in self.seen)
        return (low, high) if low < high and is_kept and not is_tested else None

    def _least(self) -> int | None:
        """As in "n is at least 2"."""
        is_positive = self._says(rf"\b(?<!non-)positive (\w+ ){{1,2}}`?{self._name}\b")
        stated = [*self._stated(_LOWER), *([1] if is_positive else [])]
        bounds = (n for n in stated if not self._tests(n - 1, n))
        return next((n for n in bounds if all(n <= each for each in self.seen)), None)

    def _most(self) -> int | None:
        bounds = (n for n in self._stated(_UPPER) if not self._tests(n, n + 1))
        return next((n for n in bounds if all(each <= n for each in self.seen)), None)

    def _stated(self, wordings: dict[str, int]) -> Iterator[int]:
        # "0 if n < 2" describes an answer, and so does not rule anything out.
        outside_a_test = "".join(f"(?<!{w} )(?<!{w} `)" for w in ("if", "when", "whether"))
        name = self._name
        start = rf"(?:{outside_a_test}\b{name}\b|\b{name}(?=`?(?:, which| \())){_LINK}"
        for words, step in wordings.items():
            pattern = rf"{start}(?:{words}) ?{_WHOLE}(?![.,]?\d| ?[*^])"
            yield from (int(each) + step for each in re.findall(pattern, self.prose, re.I))

    def _tests(self, below: float, above: float) -> bool:
        """Whether the solution has an answer for both sides of a bound between these two."""
        if any(isinstance(node, ast.Raise) for node in self.clues.nodes):
            return True
        for test in self.clues.orderings:
            sides = [test.left, *test.comparators]
            for left, sign, right in zip(sides, test.ops, sides[1:], strict=False):
                # `n < 2` and `n >= 2` both split just below the number that they name.
                is_below = isinstance(sign, ast.Lt | ast.GtE)
                for own, limit, splits_below in (
                    (left, right, is_below),
                    (right, left, not is_below),
                ):
                    edge = above if splits_below else below
                    is_own = any(stands_for(own, name) for name in self.names)
                    if is_own and self._spelled_out(limit) == str(edge):
                        return True
        return False

    def _spelled_out(self, limit: ast.expr) -> str:
        """A name counts as its value only if it keeps that. A best score so far is no limit."""
        nodes, name = self.clues.nodes, ast.unparse(limit)
        stored = [n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
        if sum(each.id == name for each in stored) != 1:
            return name
        for node in nodes:
            match node:
                case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                    names, values = (getattr(each, "elts", [each]) for each in (target, value))
                    for own, given in zip(names, values, strict=False):
                        if ast.unparse(own) == name:
                            return ast.unparse(given)
        return name


def without_examples(docstring: str) -> str:
    return " ".join(re.sub(r"(?s)>>>.*?(\n\n|$)", "", docstring).split())
