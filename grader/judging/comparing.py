"""When an answer is the expected one: equal in value and in kind, at every depth.

Both sides have been decoded from text, so no code of the student's takes part.
"""

import contextlib
import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from grader.exercises.display import show, type_name
from grader.sandbox.arrays import Array, DataFrame, Series
from grader.sandbox.values import Raised, Yielded

_COLLECTIONS = (list, tuple, set, frozenset)
# Pairing floats in sets by closeness is quadratic.
_MAX_LOOSE_ITEMS = 500


def same(expected: Any, got: Any, tolerance: float) -> bool:
    kind = type(expected)
    if kind is Raised:
        # An expected exception has a message only where that is compared.
        is_kind = type(got) is Raised and got.is_a(expected.type)
        return is_kind and expected.message in ("", got.message)
    if kind is Yielded:
        is_as_long = type(got) is Yielded and got.has_more == expected.has_more
        return is_as_long and same(expected.items, got.items, tolerance)
    if kind in (float, complex):
        return type(got) in (int, float, kind) and _close(expected, got, tolerance)
    if type(got) is not kind:
        return False
    if kind is Array:
        is_as_large = got.shape == expected.shape
        return is_as_large and first_other_cell(expected.items, got.items, tolerance) is None
    if kind in (DataFrame, Series):
        return first_other_place(expected, got, tolerance) is None
    if kind not in (*_COLLECTIONS, dict):
        return bool(expected == got) or (kind is Decimal and expected.is_nan() and got.is_nan())
    if len(expected) != len(got):
        return False
    if kind in (list, tuple):
        return all(same(a, b, tolerance) for a, b in zip(expected, got, strict=True))
    return _same_unordered(expected, got, tolerance)


def first_other_cell(expected: Sequence[Any], got: Sequence[Any], tolerance: float) -> int | None:
    """In an array or a table, whether numbers are whole is an accident of how it was made."""
    for index, (one, other) in enumerate(zip(expected, got, strict=False)):
        if type(one) is int and type(other) is float:
            one, other = other, one
        if not same(one, other, tolerance) and not (_is_missing(one) and _is_missing(other)):
            return index
    return None if len(expected) == len(got) else min(len(expected), len(got))


def _is_missing(cell: Any) -> bool:
    return cell is None or (type(cell) is float and math.isnan(cell))


def first_other_place(
    expected: DataFrame, got: DataFrame, tolerance: float
) -> tuple[int, int] | None:
    """A row and a column. An index's or a series's name depends on the method, and is ignored."""
    column = first_other_cell(expected.columns, got.columns, 0)
    if column is not None and not isinstance(expected, Series):
        return 0, column
    pairs = [(expected.index, got.index), *zip(expected.cells, got.cells, strict=True)]
    rows = (first_other_cell(one, other, tolerance) for one, other in pairs)
    places = ((row, max(0, n - 1)) for n, row in enumerate(rows) if row is not None)
    return min(places, default=None)


def _close(expected: complex, got: complex, tolerance: float) -> bool:
    try:
        return all(
            math.isclose(a, b, rel_tol=tolerance, abs_tol=tolerance)
            or (math.isnan(a) and math.isnan(b))
            for a, b in ((expected.real, got.real), (expected.imag, got.imag))
        )
    except OverflowError:  # an int beyond any float
        return False


def _same_unordered(expected: Any, got: Any, tolerance: float) -> bool:
    def entries(collection: Any) -> dict[Any, Any]:
        """Each key with itself, since a lookup alone would take True for 1."""
        if isinstance(collection, dict):
            return {key: (key, value) for key, value in collection.items()}
        return {key: key for key in collection}

    remaining, unmatched = entries(got), []
    for key, entry in entries(expected).items():
        if key not in remaining:
            unmatched.append(entry)
        elif not same(entry, remaining.pop(key), tolerance):
            return False
    if len(unmatched) > _MAX_LOOSE_ITEMS:
        return False
    others = list(remaining.values())
    for entry in unmatched:
        near = next((n for n, other in enumerate(others) if same(entry, other, tolerance)), None)
        if near is None:
            return False
        del others[near]
    return True


def output_lines(text: str) -> list[str]:
    """Spaces at the end of a line, and empty lines at the very end, cannot be seen."""
    return [line.rstrip() for line in text.rstrip().split("\n")]


def same_output(expected: str, got: str) -> bool:
    return output_lines(expected) == output_lines(got)


def only_kinds_differ(expected: Any, got: Any) -> tuple[str, str] | None:
    """For an answer that is right but for its types: the first wrong type, and the right one."""
    with contextlib.suppress(ValueError):
        return next(iter(list(_kind_differences(expected, got))), None)
    return None


def _kind_differences(expected: Any, got: Any) -> Iterator[tuple[str, str]]:
    """Raises ValueError at a difference in value."""
    if same(expected, got, 0):  # such as 2 for 2.0
        return
    if type(expected) is not type(got):
        yield type_name(got), type_name(expected)
    if isinstance(expected, dict) and isinstance(got, dict) and expected.keys() == got.keys():
        for key, value in expected.items():
            yield from _kind_differences(value, got[key])
    elif isinstance(expected, list | tuple) and isinstance(got, list | tuple):
        for a, b in zip(expected, got, strict=True):
            yield from _kind_differences(a, b)
    elif isinstance(expected, _COLLECTIONS) and isinstance(got, _COLLECTIONS):
        if sorted(map(show, expected)) != sorted(map(show, got)):
            raise ValueError
    elif expected != got and got != show(expected):
        raise ValueError
