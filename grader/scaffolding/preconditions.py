"""Guesses what a function takes for granted about its arguments.

Where it is not clear that a value is allowed, it is left out: a case too few costs less than one
that fails a right answer. But one example can be sorted by chance, and only sorted lists would let
`items[-1]` pass for `max`. So each guess asks for its own amount of evidence, and an example that
contradicts it always wins.
"""

import ast
import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import Any

from grader.scaffolding.likeness import SMALL, Clues
from grader.scaffolding.solution import Example, last_name, names_in
from grader.scaffolding.stated_bounds import StatedBounds, without_examples

_GRIDS = ("grid", "matrix", "board", "table", "image", "maze")
_POSITIONS = ("index", "idx", "position", "pos")
_BOUNDS = {"low": "high", "lo": "hi", "lower": "upper", "start": "end", "minimum": "maximum"}
_BOUNDS |= {"first": "last", "begin": "end", "min": "max"}


@dataclass(frozen=True)
class Evidence:
    function: ast.FunctionDef
    clues: Clues
    examples: list[Example]
    docstring: str
    context: str = ""  # the docstring of its class or file, which counts where it names an argument

    def values(self, name: str) -> list[Any]:
        return [example[name] for example in self.examples if name in example]

    def says(self, pattern: str) -> bool:
        return bool(re.search(rf"\b({pattern})", self._prose, re.IGNORECASE))

    @property
    def _prose(self) -> str:
        return without_examples(self.docstring)

    def _has(self, *codes: str) -> bool:
        return any(isinstance(n, ast.expr) and ast.unparse(n) in codes for n in self.clues.nodes)

    def least(self, name: str, is_lone: bool) -> int:
        """The lowest number to draw for it, or inside it."""
        seen = [each for each in leaves(self.values(name)) if is_number(each)]
        if any(each < 0 for each in seen) or self.says(r"(?<!non-)(?<!not )negative"):
            return -SMALL
        least = self.clues.least(name if is_lone else "")
        if not (is_lone or seen or self.says("positive|non-?negative")):
            return -SMALL
        has_zero = any(each < 1 for each in seen) or self.says("non-?negative|zero")
        return min(least, 0) if has_zero else least

    def _stated(self, name: str) -> StatedBounds:
        seen = list(filter(is_number, leaves(self.values(name))))
        return StatedBounds([name], seen, self.clues, self._prose, without_examples(self.context))

    def bounds(self, name: str) -> tuple[int | None, int | None]:
        """Those that the docstring states for a whole number."""
        low, high = self._stated(name).ends(is_alone=len(self.function.args.args) == 1)
        return None if low is None else int(low), None if high is None else int(high)

    def float_range(self, name: str) -> tuple[float, float] | None:
        """Only one that is stated beside its name, as a lone range is often about the answer."""
        return replace(self._stated(name), is_whole=False).range_beside()

    def item_range(self, name: str) -> tuple[int, int] | None:
        """A stated range that is not about another parameter, and that the code stays within."""
        others = [each.arg for each in self.function.args.args if each.arg != name]
        stated = self._stated(name).any_range()
        if not stated or not all(map(is_number, leaves(self.values(name)))):
            return None
        low, high = map(int, stated)
        is_taken = any(self._stated(other).is_named_before(high) for other in others)
        if is_taken or any(isinstance(each, int) and each > high for each in self.clues.constants):
            return None
        return min(low, 0) if self.says(r"0\b|zero") else low, high

    def _numbers(self, name: str) -> list[Any]:
        return list(filter(is_number, self.values(name)))

    def is_of_a_date(self, name: str, most: int) -> bool:
        """A month or a day, unless the solution is there to judge whether it is one."""
        raises = any(isinstance(node, ast.Raise) for node in self.clues.nodes)
        judges = raises or re.search("valid|check|^is_", self.function.name) or self.says("invalid")
        return not judges and all(1 <= each <= most for each in self._numbers(name))

    def fewest_items(self, name: str) -> tuple[int, bool]:
        """As in "at least two different values", with whether they must differ."""
        pattern = r"at least (2|3|two|three) (different |distinct )?(values|numbers|items|elements)"
        found = re.search(pattern, self._prose, re.IGNORECASE)
        if not found or self.says(r"(if|when|whether|unless) [^.]*at least"):
            return 0, False
        fewest = 2 if found[1].lower() in ("2", "two") else 3
        is_kept = all(len(each) >= fewest for each in self.values(name))
        return fewest if is_kept else 0, bool(found[2])

    def is_share(self, name: str) -> bool:
        """Such as a rate or a probability."""
        seen = self._numbers(name)
        is_tested = any(name in names_in(ast.walk(test)) for test in self.clues.tests)
        is_signed = self.least(name, is_lone=True) < 0
        return bool(seen) and all(0 < each < 1 for each in seen) and not (is_tested or is_signed)

    def date_order(self, name: str, other: str) -> int:
        """1 if this date is never before the other, -1 if never after it, and otherwise 0."""
        both = {name, other}
        is_tested = any(
            both <= set(map(ast.unparse, [test.left, *test.comparators]))
            for test in self.clues.orderings
        )
        is_symmetric = any(
            isinstance(node, ast.Call)
            and ast.unparse(node.func) in ("abs", "min", "max", "sorted")
            and both <= names_in(ast.walk(node))
            for node in self.clues.nodes
        )
        signs = {1 if a > b else -1 for a, b in self.pairs(name, other) if a != b}
        if is_tested or is_symmetric or len(signs) > 1 or self.says("negative"):
            return 0
        return signs.pop() if signs else 1

    def may_be_empty(self, name: str) -> bool:
        if any(hasattr(each, "__len__") and not each for each in self.values(name)):
            return True
        tests = (f"not {name}", f"len({name}) == 0", f"{name} == []", f"{name} == ''")
        is_tested = self._has(*tests, f"len({name}) <= 1", f"len({name}) < 2") or any(
            isinstance(node, ast.If | ast.IfExp) and ast.unparse(node.test) == name
            for node in self.clues.nodes
        )
        if is_tested:
            return True
        if self.says("non-?empty|not empty|at least one"):
            return False
        return self.says("empty") or not self.values(name)

    @property
    def halves(self) -> bool:
        """Whether it looks like a binary search."""
        if any(name.startswith(("bisect", "insort")) for name in names_in(self.clues.nodes)):
            return True
        middles = {
            ast.unparse(node.targets[0])
            for node in self.clues.nodes
            if isinstance(node, ast.Assign) and re.search(r"// 2|>> 1", ast.unparse(node.value))
        }
        compared = (n for n in self.clues.nodes if isinstance(n, ast.Compare))
        return any(
            isinstance(side, ast.Subscript) and ast.unparse(side.slice) in middles
            for node in compared
            for side in (node.left, *node.comparators)
        )

    def is_sorted(self, name: str) -> bool:
        lists, words = self.values(name), self.function.name.lower().split("_")
        sorts = {"sorted", "sort"} & names_in(self.clues.nodes) or any(
            word.endswith("sort") for word in words
        )
        if sorts or not all(map(_is_rising, lists)):
            return False
        if self.halves or "sorted" in name:
            return True
        if words[0] == "is" or self.says(r"(whether|if) [^.]*(is|are) (sorted|in \w+ order)"):
            return False
        # Nobody means anything by [1, 2, 3].
        telling = {str(each) for each in lists if len(each) > 2 and not _is_counting(each)}
        is_said = self.says("sorted|ascending|increasing order|non-?decreasing")
        return is_said or "sorted" in words or len(telling) > 1

    def is_distinct(self, name: str) -> bool:
        if any(len(set(map(repr, each))) < len(each) for each in self.values(name)):
            return False
        # Among equal items, right searches find different ones.
        is_search = self.halves and not self.says("first|last|leftmost|rightmost")
        is_about_it = re.search("uniq|distinct|dup", self.function.name) or self._has(
            f"set({name})"
        )
        is_said = self.says("distinct|unique|no duplicates|without duplicates|all different")
        return is_search or (is_said and not is_about_it)

    def is_rectangular(self, name: str) -> bool:
        if grids := self.values(name):
            return all(len(set(map(len, grid))) <= 1 for grid in grids)
        is_said = self.says("|".join(["rectang", *_GRIDS]))
        return is_said or name in _GRIDS or self._has(f"len({name}[0])", f"zip(*{name})")

    def is_square(self, name: str) -> bool:
        grids = self.values(name)
        if any(len(row) != len(grid) for grid in grids for row in grid):
            return False
        minds_width = self._has(
            f"len({name}[0])", f"zip(*{name})", f"{name}.T", f"{name}.shape"
        ) or any(isinstance(node, ast.keyword) and node.arg == "axis" for node in self.clues.nodes)
        is_diagonal = any(re.fullmatch(rf"{name}\[(\w+)\]\[\1\]", code) for code in self._items)
        return self.says("square") or is_diagonal or (bool(grids) and not minds_width)

    @property
    def _items(self) -> list[str]:
        return [ast.unparse(node) for node in self.clues.nodes if isinstance(node, ast.Subscript)]

    def is_as_long(self, name: str, other: str) -> bool:
        if any(len(a) != len(b) for a, b in self.pairs(name, other)):
            return False
        if self._has(f"len({name}) != len({other})", f"len({other}) != len({name})"):
            return False
        shares_index = any(
            code.startswith(f"{name}[") and other + code.removeprefix(name) in self._items
            for code in self._items
        )
        is_zipped = f"zip({other}, {name}" in ast.unparse(self.function)
        return is_zipped or shares_index or self.says("(same|equal) (length|size)")

    def is_index(self, name: str, other: str) -> bool:
        if not all(0 <= index < len(items) for index, items in self.pairs(name, other)):
            return False
        is_tested = any(
            isinstance(node, ast.Compare) and {name, "len"} <= names_in(ast.walk(node))
            for node in self.clues.nodes
        )
        return not is_tested and (f"{other}[{name}]" in self._items or name in _POSITIONS)

    def is_within_length(self, name: str, other: str) -> bool:
        """As the size of a window is, or the k of "the best k"."""
        pairs, about_both = self.pairs(name, other), {name, "len"}
        if not pairs or not all(1 <= size <= len(items) for size, items in pairs):
            return False
        uses = [node for node in self.clues.nodes if name in names_in(ast.walk(node))]
        with_length = [node for node in uses if about_both <= names_in(ast.walk(node))]
        signs = {type(getattr(node, "op", None)) for node in with_length}
        is_provided_for = ast.Mod in signs or any(
            isinstance(node, ast.Compare) or last_name(getattr(node, "func", None)) == "min"
            for node in with_length
        )
        is_size = ast.Sub in signs or any(isinstance(node, ast.Slice) for node in uses)
        return is_size and not is_provided_for

    def is_upper_bound(self, name: str, other: str) -> bool:
        is_tested = self._has(f"{other} > {name}", f"{name} < {other}")
        is_kept = all(low <= high for high, low in self.pairs(name, other))
        return _BOUNDS.get(other) == name.replace("stop", "end") and is_kept and not is_tested

    def pairs(self, name: str, other: str) -> list[tuple[Any, Any]]:
        pairs = ((each.get(name), each.get(other)) for each in self.examples)
        return [(a, b) for a, b in pairs if a is not None and b is not None]


def is_number(value: object) -> bool:
    if isinstance(value, float | Decimal):
        return Decimal(value).is_finite()
    return type(value) in (int, Fraction)


def leaves(value: object) -> Iterator[Any]:
    if isinstance(value, list | tuple | set | frozenset | dict):
        for item in value.items() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def _is_rising(items: Any) -> bool:
    with contextlib.suppress(TypeError):
        return all(a <= b for a, b in pairwise(items))
    return False


def _is_counting(items: Any) -> bool:
    return all(map(is_number, items)) and len({b - a for a, b in pairwise(items)}) == 1
