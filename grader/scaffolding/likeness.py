"""Writes expressions that draw numbers like some samples, by the clues in a solution."""

import ast
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from grader.exercises.literals import quoted
from grader.scaffolding.solution import constants_in, names_in
from grader.scaffolding.turning_points import TurningPoint, turning_points

SMALL = 9
FAR = 1000  # a bound beyond this is a promise of speed, which the solution may not keep
DRAW_DAYS = "timedelta(days=rng.randint(0, rng.choice([3, 40, 800])))"  # they span a leap day
DRAW_DATE = f"date(2023, 12, 30) + {DRAW_DAYS}"
DATE_WORDS = "from 2023 to 2026"
_ENOUGH_SAMPLES = 5  # this many different ones show their own range


class NumberSpan(NamedTuple):
    """What a draw of a number goes by."""

    samples: Sequence[float]
    has_fraction: bool
    low: int
    high: int


class Draw(NamedTuple):
    code: str
    pattern: str  # a regular expression for all that it draws, and for the samples
    words: str
    span: NumberSpan | None = None
    test: str = ""  # what the pattern leaves open, as a condition on the text `{}`


@dataclass(frozen=True)
class Clues:
    """What a piece of the solution says about the values that it is meant for."""

    nodes: list[ast.AST]
    end: str | None = None  # the line that ends the input, and so is no value to draw
    prose: str = ""  # its docstrings
    is_modest: bool = False  # it has no answer in time for numbers far beyond the samples

    @cached_property
    def constants(self) -> list[object]:
        return [each for each in constants_in(self.nodes) if str(each) != self.end]

    @cached_property
    def _turning_points(self) -> list[TurningPoint]:
        return [] if self.is_modest else turning_points(self.nodes)

    def limits_on(self, *inputs: str) -> list[int]:
        """The values of these variables or lengths at which the solution turns another way."""
        return [each.number for each in self._turning_points if each.inputs & set(inputs)]

    @property
    def limits(self) -> list[object]:
        """Its constants, and the numbers from which it computes one of its limits."""
        points = self._turning_points
        of_numbers = (p for p in points if not any(each.startswith("len(") for each in p.inputs))
        return [*self.constants, *(each.number for each in of_numbers)]

    @property
    def divides(self) -> bool:
        return any(isinstance(node, ast.Mod | ast.FloorDiv) for node in self.nodes)

    @cached_property
    def tests(self) -> list[ast.Compare]:
        """The comparisons, without those that only end a loop."""
        loops = {n for w in self.nodes if isinstance(w, ast.While) for n in ast.walk(w.test)}
        return [node for node in self.nodes if isinstance(node, ast.Compare) and node not in loops]

    @property
    def orderings(self) -> list[ast.Compare]:
        return [test for test in self.tests if is_ordering(test)]

    def least(self, name: str = "") -> int:
        """Below 1 only where the solution asks whether this variable, or any, is that low.

        A solution often answers fib(-1) or roman(0) by accident, and that is no rule.
        """
        found = [1]
        for node in self.nodes:
            match node:
                case ast.Name("abs") if not name:
                    found.append(-SMALL)
                case ast.Call(ast.Name("abs"), [inner]) if name in names_in(ast.walk(inner)):
                    found.append(-SMALL)
                case ast.Compare(left, signs, rights) if node in self.tests:
                    for a, sign, b in zip([left, *rights], signs, rights, strict=False):
                        found += (*_lowest(a, sign, b, name), *_lowest(b, sign, a, name))
        return min(found)

    def period(self, name: str) -> int:
        """The number at which the attribute of this name goes back to 0. It is 0 if none does."""
        own = rf"self\._*{name}"
        reset = rf"if {own} (?:==|>=) (\d+):\n(?:    .*\n)*?    {own} = 0$"
        remainder = rf"{own} (?:%=|= \({own} \+ .*\) %) (\d+)$"
        statements = (n for n in self.nodes if isinstance(n, ast.If | ast.Assign | ast.AugAssign))
        found = (re.match(f"{reset}|{remainder}", ast.unparse(n), re.MULTILINE) for n in statements)
        return next((int(each[1] or each[2]) for each in found if each), 0)

    def options(self, name: str) -> list[str]:
        """The texts that the variable is compared with, or looked up among."""
        found: list[object] = []
        for node in self.nodes:
            match node:
                case ast.Compare(left, [ast.Eq() | ast.NotEq()], [ast.Constant(text)]):
                    found += [text] if stands_for(left, name) else []
                case ast.Compare(ast.Tuple(keys), [ast.In() | ast.NotIn()], [table]):
                    is_one = any(stands_for(key, name) for key in keys)
                    found += constants_in(list(ast.walk(table))) if is_one else []
                case (
                    ast.Compare(key, [ast.In() | ast.NotIn()], [table])
                    | ast.Subscript(table, key)
                    | ast.Call(ast.Attribute(table, "get" | "index"), [key, *_])
                ) if stands_for(key, name):
                    found += self._keys(table)
                case ast.Match(subject, branches) if stands_for(subject, name):
                    found += constants_in([n for b in branches for n in ast.walk(b.pattern)])
        texts = (each for each in dict.fromkeys(found) if isinstance(each, str))
        return [each for each in texts if each and each != self.end]

    def _keys(self, table: ast.expr) -> list[object]:
        match table:
            case ast.Dict(keys) | ast.List(keys) | ast.Tuple(keys) | ast.Set(keys):
                return [key.value for key in keys if isinstance(key, ast.Constant)]
            case ast.Name(name):
                for node in self.nodes:
                    match node:
                        case ast.Assign([ast.Name(n)], value) | ast.AnnAssign(
                            ast.Name(n), value=ast.expr() as value
                        ) if n == name and not isinstance(value, ast.Name):
                            return self._keys(value)
        return []


def is_ordering(test: ast.Compare) -> bool:
    return any(isinstance(sign, ast.Lt | ast.LtE | ast.Gt | ast.GtE) for sign in test.ops)


def stands_for(node: ast.expr, name: str) -> bool:
    match node:
        case ast.Call(ast.Attribute(inner, "lower" | "upper" | "strip" | "casefold")):
            return stands_for(inner, name)
    return isinstance(node, ast.Name) and node.id == name


def _lowest(variable: ast.expr, sign: ast.cmpop, limit: ast.expr, name: str) -> list[int]:
    is_meant = (
        stands_for(variable, name) if name else isinstance(variable, ast.Name | ast.Subscript)
    )
    if not is_meant:
        return []
    if ast.unparse(limit) == "0":
        return [0 if isinstance(sign, ast.Eq | ast.NotEq) else -SMALL]
    is_base_case = isinstance(sign, ast.Lt | ast.LtE) and ast.unparse(limit) in ("1", "2")
    return [0] if is_base_case else []


def one_of(options: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(options))
    return distinct[0] if len(distinct) == 1 else f"rng.choice([{', '.join(distinct)}])"


def thresholds(constants: Iterable[object], least: int, above: int = SMALL) -> list[int]:
    """The solution's own numbers, near which its behaviour may change."""
    numbers = {int(c) for c in constants if isinstance(c, int | float) and abs(c) < 10**9}
    return sorted(n for n in numbers if abs(n) >= above and (n > least or least < 0))


def whole_numbers(low: int, high: int, near: Sequence[int], usual: int = 20) -> list[str]:
    """Expressions for small ones, for any up to `high`, and for those next to `near`."""
    small = usual + (low if low > 1 else 0)
    options = [f"rng.randint({low}, {small})"] if high > small + usual else []
    options.append(f"rng.randint({low}, {high})")
    if near:
        options.append(f"{one_of(map(str, near))} + rng.randint(-1, 1)")
    return options


def whole_between(low: int, high: int, clues: Clues) -> str:
    """An expression that often gives one of the ends."""
    near = [n for n in thresholds(clues.limits, low) if low < n < high]
    options = whole_numbers(low, high, near)
    # In a wide range, hardly any number would fall between the solution's limits.
    if near and low + 2 * SMALL < near[-1] < high // 4:
        options.append(f"rng.randint({low}, {near[-1]})")
    return one_of([*options, f"rng.choice([{low}, {high}])"])


def number_pattern(low: int) -> str:
    if low < 0:
        return r"-?\d+"
    return r"[1-9]\d*" if low else r"\d+"


def number_like(
    samples: Sequence[float], clues: Clues, floor: int, name: str, has_fraction: bool
) -> Draw:
    """As it is typed."""
    low = max(floor, clues.least(name))
    if samples and min(samples) < 1:
        low = min(low, int(min(samples)) - 1 if min(samples) < 0 else 0)
    near = thresholds(clues.limits, low)
    high = max([int(each) for each in samples] + [n + n // 10 + 1 for n in near], default=20)
    if len(set(samples)) < _ENOUGH_SAMPLES:
        high = max(high, 12)
    options = whole_numbers(low, high, near)
    if clues.divides and near and len(set(samples)) < _ENOUGH_SAMPLES:
        options.append(f"{one_of(map(str, near))} * rng.randint(1, 5)")
    words = f"from {low}" if low >= 0 else "of either sign"
    span = NumberSpan(samples, has_fraction, low, high)
    if has_fraction:
        pattern = number_pattern(low) + r"(\.\d+)?"
        code = f"{one_of(options)} + rng.choice([0, 0, 0.25, 0.5])"
        if samples and min(samples) > max(low, 0):
            # The limits in the code may be about something else, such as a ratio of two inputs.
            ends = max(low, round(min(samples) * 0.7, 2)), round(max(samples) * 1.3, 2)
            code = f"(round(rng.uniform{ends}, 2) if rng.random() < 0.7 else {code})"
            words += f", mostly from {ends[0]:g} to {ends[1]:g}"
        return Draw(code, pattern, f"a number {words}", span)
    return Draw(one_of(options), number_pattern(low), f"a whole number {words}", span)


def number_within(span: NumberSpan, least: float | None, most: float | None, clues: Clues) -> Draw:
    """As it is typed. At least one of the bounds is given."""
    low = min(span.low, math.inf if most is None else most) if least is None else least
    high = max(span.high, low + 2 * SMALL)
    if most is not None:
        high = min(high, most) if clues.is_modest and most - low > FAR else most
    kind, pattern = "int", number_pattern(math.floor(low))
    if span.has_fraction:
        digits = max(2, *(len(str(each).partition(".")[2]) for each in (low, high)))
        options = [f"round(rng.uniform({low}, {high}), {digits})", f"rng.choice([{low}, {high}])"]
        if math.ceil(low) < math.floor(high):  # a solution's limits are mostly whole
            options.append(whole_between(math.ceil(low), math.floor(high), clues))
        code = one_of(options)
        kind, pattern = "float", pattern + r"(\.\d+)?"
    else:
        code = whole_between(int(low), int(high), clues)
    words = f"a {'' if span.has_fraction else 'whole '}number from {low}"
    if most is None:
        return Draw(code, pattern, words, span, f"{kind}({{}}) >= {low}")
    words += f" to {most}"
    if high < most:
        words += f" but drawn only up to {high}, since your solution fails or is slow further on"
    return Draw(code, pattern, words, span, f"{low} <= {kind}({{}}) <= {most}")


def raw(pattern: str) -> str:
    """A regular expression as Python code."""
    is_plain = '"' not in pattern and pattern.isprintable()
    return f'r"{pattern}"' if is_plain else quoted(pattern)
