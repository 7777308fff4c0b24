"""Widens the input of a program without samples, to reach the branches that its solution has.

Only a test of the input itself counts. That a solution happens to survive a negative number or an
empty line is no sign that the task allows one, and another right solution need not survive it.
"""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from grader.scaffolding.generators import LowerBounds
from grader.scaffolding.input_copies import Copies
from grader.scaffolding.likeness import SMALL, Clues, Draw, is_ordering, number_pattern, one_of
from grader.scaffolding.shapes import Field, Shape

_IS_EMPTY = r"(not )?(NAME|len\(NAME\))|NAME (==|!=) (''|\[\])|len\(NAME\) (==|!=|>) 0"
_IS_ZERO = r"(not )?NAME|NAME ((==|!=|>|<=) 0|(<|>=) 1)"
_LOOPS = (ast.For, ast.While, ast.ListComp, ast.GeneratorExp)
_FEW_VALUES = "rng.randint(3, 5)"  # any three of these are also the sides of a triangle


def reach_branches(shape: Shape, tree: ast.Module, clues: Clues, floor: LowerBounds) -> None:
    """A `floor` above the lowest is for a solution that has crashed on the wider input."""
    copies = Copies(list(ast.walk(tree)))
    _let_numbers_meet(shape, clues, copies)
    if floor.number < 0:
        _allow_negatives(shape, clues, copies)
    if not floor.length:
        _allow_nothing(shape, clues, copies)


def _let_numbers_meet(shape: Shape, clues: Clues, copies: Copies) -> None:
    """Three numbers that are drawn apart are hardly ever all equal."""
    matched = {
        side.id
        for test in clues.tests
        for sign, sides in zip(test.ops, pairwise([test.left, *test.comparators]), strict=True)
        if isinstance(sign, ast.Eq | ast.NotEq) and all(isinstance(s, ast.Name) for s in sides)
        for side in sides
        if isinstance(side, ast.Name)
    }
    numbers = (each for line in shape.head for each in line.fields if _is_number(each))
    fields = [each for each in numbers if copies.of(each.asking.variables) & matched]
    for field in fields if len(fields) > 2 else ():
        code = f"({_FEW_VALUES} if rng.random() < 0.6 else {field.draw.code})"
        field.draw = field.draw._replace(code=code)


def _allow_negatives(shape: Shape, clues: Clues, copies: Copies) -> None:
    for line in (*shape.head, *shape.repeated, *shape.tail):
        end = (clues.end or "") if line in shape.repeated else ""
        if end.startswith("-") or (end == "0" and _ends_by_order(clues)):
            continue  # a negative number would close the input
        for field in filter(_is_number, line.fields):
            names = copies.of(field.asking.variables, with_items=True)
            if limits := sorted(set(_limits_below_zero(names, clues))):
                field.draw = _signed(field.draw, limits, skips_zero=end == "0")


def _is_number(field: Field) -> bool:
    return bool(field.draw.span and not field.count)


def _ends_by_order(clues: Clues) -> bool:
    """As `while x > 0` does, unlike `while x != 0`."""
    tests = [
        node.test
        for node in clues.nodes
        if isinstance(node, ast.While)
        or (isinstance(node, ast.If) and isinstance(node.body[-1], ast.Break))
    ]
    return any(isinstance(n, ast.Compare) and is_ordering(n) for t in tests for n in ast.walk(t))


def _limits_below_zero(names: set[str], clues: Clues) -> Iterator[int]:
    """Of the comparisons that only a negative value can turn: `x < 0`, but not `x <= 0`."""
    for test in clues.orderings:
        sides = pairwise(map(ast.unparse, [test.left, *test.comparators]))
        for sign, (left, right) in zip(test.ops, sides, strict=True):
            for variable, limit, zero_signs in (
                (left, right, (ast.Lt, ast.GtE)),
                (right, left, (ast.Gt, ast.LtE)),
            ):
                if re.sub(r"\[\w+\]$", "", variable) not in names:
                    continue
                if re.fullmatch(r"-\d{1,9}(\.\d+)?", limit):
                    yield int(float(limit))
                elif limit == "0" and isinstance(sign, zero_signs):
                    yield 0


def _signed(draw: Draw, limits: list[int], skips_zero: bool) -> Draw:
    """Half of the numbers are drawn as before."""
    assert draw.span
    if draw.span.low < 0 and limits[0] > -SMALL:
        return draw
    low = min(-SMALL, limits[0] + limits[0] // 10 - 1)
    options = [f"rng.randint({low}, {-1 if skips_zero else 0})"]
    if near := [each for each in limits if each < -1]:
        options.append(f"{one_of(map(str, near))} + rng.randint(-1, 1)")
    negative, pattern = one_of(options), number_pattern(low)
    words = "a whole number of either sign"
    if draw.span.has_fraction:
        negative += " - rng.choice([0, 0, 0.25, 0.5])"
        pattern, words = pattern + r"(\.\d+)?", "a number of either sign"
    if skips_zero:
        pattern, words = f"-?{draw.pattern}", f"{words} but not 0"
    return Draw(one_of([draw.code, negative]), pattern, words, draw.span._replace(low=low))


def _allow_nothing(shape: Shape, clues: Clues, copies: Copies) -> None:
    """An empty line, or a count of 0."""
    looped = {n for loop in clues.nodes if isinstance(loop, _LOOPS) for n in ast.walk(loop)}
    branches = (node for node in clues.nodes if isinstance(node, ast.If | ast.IfExp))
    tests = [
        ast.unparse(each.test).replace(".strip()", "") for each in branches if each not in looped
    ]

    def is_tested(form: str, field: Field) -> bool:
        patterns = (form.replace("NAME", name) for name in copies.of(field.asking.variables))
        return any(re.fullmatch(pattern, test) for pattern in patterns for test in tests)

    for line in shape.head:
        first, *others = line.fields
        is_list_or_text = line.is_list or not (others or first.draw.span)
        line.may_be_empty = is_list_or_text and not line.length and is_tested(_IS_EMPTY, first)
    if shape.times and not any(line.length is shape.times for line in shape.head + shape.tail):
        items = (each for line in shape.repeated for each in line.fields)
        if is_tested(_IS_ZERO, shape.times) or any(is_tested(_IS_EMPTY, each) for each in items):
            shape.fewest = 0
