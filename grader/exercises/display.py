"""Plain values written as Python, the same in every process, and cut short where long."""

import math
import re
from collections.abc import Iterator
from datetime import timedelta, timezone
from decimal import MAX_EMAX, MAX_PREC, Context, Decimal
from typing import Any

from grader.sandbox import array_code, arrays, library_values
from grader.sandbox.values import Opaque, Raised, Yielded
from grader.text import printable

# Python refuses to write or read more than 4,300 decimal digits.
_MAX_DECIMAL_BITS = 14_000
_EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX)
MAX_CALL_CHARS = 20_000


def type_name(value: object) -> str:
    if isinstance(value, Yielded):
        return "generator"
    if isinstance(value, arrays.Array):
        return "ndarray"
    return printable(value.type) if isinstance(value, Opaque) else type(value).__name__


def show(value: Any, limit: int = 300, as_code: bool = True) -> str:
    """As code, an integer that is too long for Python to read in decimal is in hexadecimal."""
    if isinstance(value, Raised):
        return printable(f"{value.type}: {value.message}".removesuffix(": "), limit)
    text = ""
    for piece in _pieces(value, as_code):
        text += piece
        if len(text) > limit:
            return text[:limit] + "…"
    return text


def in_full(value: Any) -> str:
    """For reading, however long it is."""
    return "".join(_pieces(value, as_code=False))


def show_call(function: str, arguments: tuple[Any, ...]) -> str:
    """A call that can be pasted into Python."""
    call = f"{function}({show(list(arguments), MAX_CALL_CHARS)[1:].removesuffix(']')})"
    return "\n".join([*imports_for(arguments), call])


def imports_for(value: Any) -> list[str]:
    """The lines that pasting this value needs first."""
    kinds, packages, pending = set(), set(), [value]
    while pending:
        part = pending.pop()
        if isinstance(part, list | tuple | set | frozenset | dict):
            pending += part.items() if isinstance(part, dict) else part
        elif type(part) in arrays.TAGS:
            packages.add(array_code.import_line(part))
            pending += vars(part).values()
        elif type(part) in library_values.TYPES:
            kinds.add(type(part))
            kinds.update([timezone, timedelta] if getattr(part, "tzinfo", None) else [])
    return sorted({f"from {kind.__module__} import {kind.__name__}" for kind in kinds} | packages)


def _pieces(value: Any, as_code: bool) -> Iterator[str]:
    if isinstance(value, Opaque | Raised):
        cut = " …" if isinstance(value, Opaque) and value.why != "other" else ""
        yield f"<{printable(value.type)}{cut}>"
    elif isinstance(value, Yielded):
        yield "yields " if value.items else "yields nothing"
        for index, item in enumerate(value.items):
            yield ", " if index else ""
            yield from _pieces(item, as_code)
        yield ", …" if value.has_more else ""
    elif type(value) in arrays.TAGS:
        for part in array_code.parts_of(value):
            yield from [part] if type(part) is array_code.Code else _pieces(part, as_code)
    elif type(value) in library_values.TYPES:
        yield re.sub(r"\bdatetime\.", "", repr(value))
    elif isinstance(value, float) and not math.isfinite(value):
        yield f"float('{value}')"
    elif isinstance(value, int) and value.bit_length() > _MAX_DECIMAL_BITS:
        yield hex(value) if as_code else str(_as_decimal(value))
    elif isinstance(value, dict):
        yield "{"
        for index, (key, item) in enumerate(value.items()):
            yield ", " if index else ""
            yield from (*_pieces(key, as_code), ": ")
            yield from _pieces(item, as_code)
        yield "}"
    elif isinstance(value, list | tuple | set | frozenset) and value:
        opening, closing = _BRACKETS[type(value)]
        yield opening
        for index, item in enumerate(in_order(value)):
            yield ", " if index else ""
            yield from _pieces(item, as_code)
        yield ",)" if isinstance(value, tuple) and len(value) == 1 else closing
    else:
        yield repr(value)


def _as_decimal(number: int) -> Decimal:
    """In halves, since converting it whole takes quadratic time."""
    if number.bit_length() <= _MAX_DECIMAL_BITS:
        return Decimal(number)
    half = number.bit_length() // 2
    high, low = _as_decimal(number >> half), _as_decimal(number & ((1 << half) - 1))
    return _EXACT.fma(high, _EXACT.power(2, half), low)


_BRACKETS: dict[type, tuple[str, str]] = {
    list: ("[", "]"),
    tuple: ("(", ")"),
    set: ("{", "}"),
    frozenset: ("frozenset({", "})"),
}


def in_order(items: Any) -> Any:
    if isinstance(items, list | tuple):
        return items
    if all(type(item) is int for item in items):
        return sorted(items)
    return sorted(items, key=show)
