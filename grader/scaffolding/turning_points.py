"""Finds the input at which a limit in the solution takes effect, by following its arithmetic.

In `min(minutes // 60 * 3, 20)` that is 420, which no constant shows. None of the solution runs.
"""

import ast
import math
import operator
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from grader.scaffolding.solution import last_name

_FARTHEST = 10**6
_TYPED = "input()"
_MAX_STEPS = 12  # from a limit back to an input
_OPERATORS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: math.pow,
}
_FUNCTIONS: dict[str, Callable[..., float]] = {
    "abs": abs,
    "ceil": math.ceil,
    "float": float,
    "floor": math.floor,
    "int": int,
    "max": max,
    "min": min,
    "round": round,
    "sqrt": math.sqrt,
    "sum": float,
}


class TurningPoint(NamedTuple):
    number: int  # the least for which the limit is reached
    inputs: frozenset[str]  # variables, or lengths such as "len(items)"


class _Computation(NamedTuple):
    """Of one number, which all its inputs are taken to be."""

    at: Callable[[float], float]
    inputs: frozenset[str] = frozenset()


class _NoFormulaError(Exception):
    pass


def turning_points(nodes: Sequence[ast.AST]) -> list[TurningPoint]:
    reader, found = _FormulaReader(nodes), []
    for sides in _weighed(nodes):
        try:
            one, other = map(reader.formula, sides)
            if bool(one.inputs) != bool(other.inputs) and (number := _crossing(one, other)):
                found.append(TurningPoint(number, one.inputs | other.inputs))
        except (_NoFormulaError, ArithmeticError, TypeError, ValueError):
            continue
    return list(dict.fromkeys(found))


def _weighed(nodes: Sequence[ast.AST]) -> Iterator[tuple[ast.expr, ast.expr]]:
    for node in nodes:
        match node:
            case ast.Compare(left, _, rights):
                yield from pairwise([left, *rights])
            case ast.Call(ast.Name("min" | "max"), [one, other]):
                yield one, other


def _crossing(one: _Computation, other: _Computation) -> int:
    """0 if they do not cross."""
    starts_below = one.at(1) < other.at(1)

    def has_crossed(number: int) -> bool:
        gap = one.at(number) - other.at(number)
        return gap >= 0 if starts_below else gap <= 0

    # From below, since a power overflows long before the farthest number.
    end = next((2**n for n in range(_FARTHEST.bit_length()) if has_crossed(2**n)), 0)
    return end and 1 + bisect_left(range(1, end), True, key=has_crossed)


class _FormulaReader:
    def __init__(self, nodes: Sequence[ast.AST]) -> None:
        self._values: dict[str, list[tuple[int, ast.expr]]] = {}  # with the line that sets each
        self._items: dict[str, str] = {}  # what each loop's variable goes through
        for node in nodes:
            match node:
                case (
                    ast.Assign([ast.Name(name)], value)
                    | ast.AnnAssign(ast.Name(name), _, ast.expr() as value)
                    | ast.AugAssign(ast.Name(name), ast.Add(), value)  # a sum of just one
                ):
                    self._values.setdefault(name, []).append((node.lineno, value))
                case ast.For(ast.Name(name), ast.Name(items)) | ast.comprehension(
                    ast.Name(name), ast.Name(items)
                ):
                    self._items[name] = items

    def formula(self, node: ast.expr, steps: int = 0) -> _Computation:
        if steps > _MAX_STEPS:
            raise _NoFormulaError
        match node:
            case ast.Constant(int(number) | float(number)):
                return _Computation(lambda _: number)
            case ast.Name(name):
                return self._variable(name, node.lineno, steps)
            case ast.Subscript(ast.Name(name)) | ast.Attribute(attr=name):
                return _input(name)
            case ast.Call(ast.Name("len"), [ast.Name()]):
                return _input(ast.unparse(node))
            case ast.Call(ast.Name("input")):
                return _input(_TYPED)
            case ast.UnaryOp(ast.USub(), operand):
                return self._applied(operator.neg, [operand], steps)
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                return self._applied(_OPERATORS[type(sign)], [left, right], steps)
            case ast.Call(function, given) if last_name(function) in _FUNCTIONS:
                return self._applied(_FUNCTIONS[last_name(function)], given, steps)
        raise _NoFormulaError

    def _applied(
        self, function: Callable[..., float], given: list[ast.expr], steps: int
    ) -> _Computation:
        parts = [self.formula(each, steps + 1) for each in given]
        inputs = frozenset(name for part in parts for name in part.inputs)
        return _Computation(lambda number: function(*(part.at(number) for part in parts)), inputs)

    def _variable(self, name: str, line: int, steps: int) -> _Computation:
        """By the last line before this one that sets it. What is not arithmetic is an input."""
        earlier = [each for each in self._values.get(name, []) if each[0] < line]
        if not earlier:
            return _input(self._items.get(name, name))
        try:
            at, inputs = self.formula(max(earlier, key=lambda each: each[0])[1], steps + 1)
        except _NoFormulaError:
            return _input(name)
        return _Computation(at, frozenset(name if each == _TYPED else each for each in inputs))


def _input(name: str) -> _Computation:
    return _Computation(float, frozenset([name]))
