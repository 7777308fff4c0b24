"""Writes, for a parameter's type, a Python expression that draws a value of it from `rng`."""

import ast
import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.scaffolding.likeness import (
    DRAW_DATE,
    DRAW_DAYS,
    SMALL,
    one_of,
    thresholds,
    whole_numbers,
)

_SEQUENCES = ("list", "sequence", "iterable", "collection", "mutablesequence")
_MAX_NESTING = 6
USUAL_LENGTH = 8
_ANYTHING = ("Any", "object", "Hashable", "T")
_LIBRARY_VALUES = {
    "date": DRAW_DATE,
    "datetime": f"datetime(2023, 12, 30, rng.randrange(24), rng.choice([0, 30, 59])) + {DRAW_DAYS}",
    "time": "time(rng.randrange(24), rng.choice([0, 1, 30, 59]))",
    "timedelta": "timedelta(days=rng.randint(0, 3), minutes=rng.randrange(0, 1440, 15))",
}
# The variable that bounds the numbers inside a container.
SPREAD = "spread"
DRAW_SPREAD = f"{SPREAD} = rng.choice([1, 3, {SMALL}, 120])  # when narrow, items often repeat"


class UnknownTypeError(Exception):
    pass


class LowerBounds(NamedTuple):
    """The least number and the least length to draw."""

    number: int
    length: int


# From bold to careful: many a solution is not meant for negative numbers or an empty list.
FLOORS = (
    LowerBounds(-SMALL, 0),
    LowerBounds(-SMALL, 1),
    LowerBounds(0, 0),
    LowerBounds(0, 1),
    LowerBounds(1, 0),
    LowerBounds(1, 1),
)


@dataclass(frozen=True)
class Generators:
    defined: dict[str, ast.stmt]  # for type aliases
    constants: list[object]  # from the solution and its examples: behaviour changes near these
    floor: LowerBounds
    signed: bool  # the solution or an example shows that a lone integer may be negative
    divides: bool  # divisors and digits only come into play with larger numbers
    text: str = ""  # draws a `str`, where more is known of it than the constants show
    seen: Sequence[float] = ()  # the numbers in the examples
    objects: Mapping[str, str] = field(default_factory=dict)  # draws one of each class
    is_narrow: bool = False  # for an object's steps, in which the same few values should meet
    item_range: tuple[int, int] | None = None  # for the numbers inside a container
    longest: int = USUAL_LENGTH  # of the outermost container

    def expression(self, annotation: ast.expr, depth: int = 0) -> str:
        """`depth` counts the containers around it. An alias of itself raises RecursionError."""
        if depth > _MAX_NESTING:
            raise UnknownTypeError
        match annotation:
            case ast.Constant(None):
                return "None"
            case ast.Constant(str(text)):
                with contextlib.suppress(SyntaxError):
                    return self.expression(ast.parse(text, mode="eval").body, depth)
            case ast.BinOp(left, ast.BitOr(), right):
                return self._generic("union", [left, right], depth)
            case ast.Subscript(ast.Name(name) | ast.Attribute(attr=name), inner):
                parts = inner.elts if isinstance(inner, ast.Tuple) else [inner]
                return self._generic(name.lower(), parts, depth)
            case ast.Name(name) if name in self.objects:
                return self.objects[name]
            case ast.Name(name) | ast.Attribute(attr=name):
                match self.defined.get(name):
                    case ast.Assign(value=ast.Call(ast.Name("TypeVar"))):
                        return self._atom("int", depth)
                    case ast.ClassDef():
                        raise UnknownTypeError
                    case ast.Assign(value=alias) | ast.AnnAssign(value=ast.expr() as alias):
                        return self.expression(alias, depth)
                return self._atom(name, depth)
        raise UnknownTypeError

    def _length(self, depth: int) -> str:
        return f"rng.randint({self.floor.length}, {4 if depth or self.is_narrow else self.longest})"

    def _atom(self, name: str, depth: int) -> str:
        if name in ("int", "float", *_ANYTHING):
            return self._number(name == "float", depth)
        if name in _LIBRARY_VALUES:
            return _LIBRARY_VALUES[name]
        if name == "Decimal":
            cents = "Decimal(rng.choice([0, 0, 5, 50, 99])) / 100"
            return f"{self._number(False, depth)} + {cents}"
        if name == "Fraction":
            return f"Fraction({self._number(False, depth)}, rng.randint(1, 6))"
        if name == "str" and self.text:
            return self.text
        if name == "str":
            words = sorted({c for c in self.constants if isinstance(c, str) and 0 < len(c) <= 12})
            letters = "".join(dict.fromkeys("abAB1 " + "".join(words)))[:40]
            draw = f'"".join(rng.choices({letters!r}, k={self._length(depth)}))'
            whole = [word for word in words if len(word) > 1][:8]
            return f"rng.choice([{draw}, rng.choice({whole})])" if whole else draw
        if name == "bytes":
            return f"rng.randbytes({self._length(depth)})"
        if name == "bool":
            return "rng.choice([False, True])"
        if name.lower() in (*_SEQUENCES, "tuple", "set", "frozenset"):
            return self._generic(name.lower(), [ast.Name("int"), ast.Constant(...)], depth)
        raise UnknownTypeError

    def _number(self, is_float: bool, depth: int) -> str:
        """Never too large for a naive recursion, unless the solution itself names such a number."""
        # A solution often answers fib(-1) or top(items, -1) by accident, and that is no rule.
        least = self.floor.number if depth or is_float or self.signed else max(0, self.floor.number)
        near = thresholds(self.constants, least, 5 if self.is_narrow else SMALL)
        if depth and self.item_range:
            first, last = self.item_range
            options = whole_numbers(first, last, [n for n in near if first < n < last])
            options += [f"rng.choice([{first}, {last}])"] if last - first > SMALL else []
        elif self.is_narrow:
            options = whole_numbers(max(least, -1), 4, near)
        elif depth:
            low = f"-{SPREAD}" if least < 0 else least
            high = f"{SPREAD} + 1" if least == 1 else SPREAD
            options = [f"rng.randint({low}, {high})", *whole_numbers(0, 0, near)[1:]]
        else:
            tops = [max(least - 1, 0) + (300 if self.divides else 20), *(n + n // 10 for n in near)]
            options = whole_numbers(least, int(max([*tops, *self.seen])), near)
            if self.divides and near:
                options.append(f"{one_of(map(str, near))} * rng.randint(1, 5)")
        if not is_float:
            return one_of(options)
        # In quarters, so that two are sometimes equal.
        drawn = f"{one_of(options)} + rng.choice([0.0, 0.0, 0.25, 0.5])"
        shown = sorted({float(each) for each in self.seen if each >= max(1, least / 0.6)})
        if depth or self.is_narrow or not shown:
            return drawn
        # A height or a price means little far from those in the examples.
        return one_of([drawn, f"round({one_of(map(str, shown))} * rng.uniform(0.6, 1.4), 2)"])

    def _generic(self, name: str, parts: list[ast.expr], depth: int) -> str:
        if name == "literal":
            return f"rng.choice([{', '.join(map(ast.unparse, parts))}])"
        if name == "annotated":
            return self.expression(parts[0], depth)
        if name in ("union", "optional"):
            options = [self.expression(part, depth) for part in parts]
            if name == "optional":
                options.append("None")
            return f"rng.choice([{', '.join(options)}])"
        items = [self.expression(part, depth + 1) for part in parts if ast.unparse(part) != "..."]
        if not items:
            raise UnknownTypeError
        loop = f"for _ in range({self._length(depth)})"
        if name == "tuple" and len(items) == len(parts):
            return f"({items[0]},)" if len(items) == 1 else f"({', '.join(items)})"
        if name in ("dict", "mapping") and len(items) == 2:
            return f"{{{items[0]}: {items[1]} {loop}}}"
        if name in ("tuple", "set", "frozenset"):
            return f"{name}({items[0]} {loop})"
        if name == "sequence":
            return f"rng.choice([list, tuple])({items[0]} {loop})"
        if name in _SEQUENCES:
            return f"[{items[0]} {loop}]"
        raise UnknownTypeError


def type_like(values: list[object]) -> str:
    """An annotation that fits the arguments of some examples."""
    options = []
    for kind in dict.fromkeys(map(type, values)):
        alike = [value for value in values if type(value) is kind]
        items = [i for v in alike if isinstance(v, list | tuple | set | dict) for i in v]
        inner = type_like(items) or "int"
        if kind is dict:
            entries = [
                item for value in alike if isinstance(value, dict) for item in value.values()
            ]
            options.append(f"dict[{inner}, {type_like(entries) or 'int'}]")
        elif kind is tuple and _are_records(alike):
            columns = zip(*alike, strict=True)
            options.append(f"tuple[{', '.join(type_like(list(each)) for each in columns)}]")
        elif kind in (list, set, tuple):
            options.append(f"tuple[{inner}, ...]" if kind is tuple else f"{kind.__name__}[{inner}]")
        else:
            options.append("None" if alike[0] is None else kind.__name__)
    return " | ".join(options)


def _are_records(tuples: list[object]) -> bool:
    """Such as points or (name, age) pairs, whose length is part of their type."""
    lengths = {len(each) for each in tuples if isinstance(each, tuple)}
    return lengths in ({2}, {3})
