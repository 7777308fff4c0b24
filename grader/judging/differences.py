"""Writes an expected and a wrong value so that the first place where they differ can be seen."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from grader.exercises.display import in_full, in_order
from grader.judging.array_feedback import is_laid_out, laid_out
from grader.judging.comparing import first_other_cell, first_other_place, same
from grader.sandbox.array_code import ARRAY_OPENING
from grader.sandbox.arrays import Array, DataFrame
from grader.sandbox.values import Opaque

_SEEN_AT_A_GLANCE = 40
_SHOWN_WHOLE = 400
# Characters shown of the start, and before and after the difference. Each may grow by an item.
_HEAD, _BEFORE, _AFTER, _ITEM = 20, 60, 60, 24


class Contrast(NamedTuple):
    expected: str
    got: str
    difference: tuple[int, int] | None  # an offset into each, where they are long


def contrast(expected: Any, got: Any, tolerance: float) -> Contrast:
    """The values must differ."""
    if is_laid_out(expected) or is_laid_out(got):
        place = _first_other_place(expected, got, tolerance)
        left, right = (
            laid_out(each, place) if is_laid_out(each) else _around(in_full(each), 0)[0]
            for each in (expected, got)
        )
        return Contrast(left, right, None)
    texts = in_full(expected), in_full(got)
    offsets = _offsets(expected, got, tolerance)
    (left, in_left), (right, in_right) = map(_around, texts, offsets)
    # Values that differ from their very start need no pointing at.
    if max(map(len, texts)) <= _SEEN_AT_A_GLANCE or not any(offsets):
        return Contrast(left, right, None)
    return Contrast(left, right, (in_left, in_right))


def _first_other_place(expected: Any, got: Any, tolerance: float) -> tuple[int, int]:
    if type(expected) is not type(got):
        return 0, 0
    if isinstance(expected, DataFrame):
        return first_other_place(expected, got, tolerance) or (0, 0)
    flat = first_other_cell(expected.items, got.items, tolerance) or 0
    return divmod(flat, expected.shape[1]) if expected.shape == got.shape else (0, 0)


def _around(text: str, offset: int) -> tuple[str, int]:
    """The start of a long text and the part around `offset`, with where that offset then is."""
    if len(text) <= _SHOWN_WHOLE:
        return text, offset
    end = _after_separator(text, max(offset, _HEAD + _BEFORE) + _AFTER)
    if end < len(text):
        text = text[:end] + "…"
    head, start = _after_separator(text, _HEAD), _after_separator(text, max(0, offset - _BEFORE))
    if start <= head + len(", "):
        return text, offset
    opening = text[:head] + ("…, " if text.endswith(", ", 0, start) else "…")
    return opening + text[start:], len(opening) + offset - start


def _after_separator(text: str, position: int) -> int:
    """A place to cut near `position` that, where items are short, leaves them whole."""
    found = text.find(", ", position, position + _ITEM)
    return position if found < 0 else found + len(", ")


def _offsets(expected: Any, got: Any, tolerance: float) -> tuple[int, int]:
    """Not simply where the texts part: a close float is no difference, nor is a dict's order."""
    kind = type(expected)
    if kind is not type(got) or kind is Opaque:
        return 0, 0
    if (
        kind is Array
        and len(expected.shape) == len(got.shape) == 1
        and expected.items
        and got.items
    ):
        index, opening = first_other_cell(expected.items, got.items, tolerance), len(ARRAY_OPENING)
        left, right = (opening + _start_of(each.nested(), index or 0) for each in (expected, got))
        return left, right
    if isinstance(expected, Array | DataFrame):
        return 0, 0
    if kind in (list, tuple):
        pairs = enumerate(zip(expected, got, strict=False))
        shared = min(len(expected), len(got))
        index = next((n for n, (a, b) in pairs if not same(a, b, tolerance)), shared)
        inner = _offsets(expected[index], got[index], tolerance) if index < shared else (0, 0)
        return _start_of(expected, index) + inner[0], _start_of(got, index) + inner[1]
    if kind is dict:
        for key, value in expected.items():
            if key in got and not same(value, got[key], tolerance):
                inner = _offsets(value, got[key], tolerance)
                return _value_at(expected, key) + inner[0], _value_at(got, key) + inner[1]
    if kind in (dict, set, frozenset):
        return _first_extra(expected, got), _first_extra(got, expected)
    if kind in (str, bytes):
        index = shared_length(expected, got)
        return _within_quotes(expected, index), _within_quotes(got, index)
    shared = shared_length(in_full(expected), in_full(got))
    return shared, shared


def shared_length(one: Sequence[object], other: Sequence[object]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((n for n, (a, b) in pairs if a != b), min(len(one), len(other)))


def _start_of(collection: Any, index: int) -> int:
    """Where its item at `index` is written or, if it has no such item, its closing bracket."""
    if index >= len(collection):
        return len(in_full(collection)) - 1
    if isinstance(collection, dict):
        earlier = in_full(dict(list(collection.items())[:index]))
    else:
        earlier = in_full(list(in_order(collection))[:index])
    opening = len("frozenset({") if isinstance(collection, frozenset) else 1
    # The two brackets around the earlier items take as much room as the ", " after them.
    return opening + (len(earlier) if index else 0)


def _value_at(entries: dict[Any, Any], key: Any) -> int:
    return _start_of(entries, list(entries).index(key)) + len(f"{in_full(key)}: ")


def _first_extra(collection: Any, other: Any) -> int:
    """Where it has a key or member that `other` lacks. True does not stand for 1 here."""
    written = set(map(in_full, other))
    keys = collection if isinstance(collection, dict) else in_order(collection)
    extras = (n for n, key in enumerate(keys) if in_full(key) not in written)
    return _start_of(collection, next(extras, len(collection)))


def _within_quotes(text: Any, index: int) -> int:
    """Whether a quote is escaped depends on the whole text, so its start alone will not do."""
    whole, start = repr(text), repr(text[:index])
    newly_escaped = start.count("'") if start.endswith('"') and whole.endswith("'") else 0
    return len(start) - 1 + newly_escaped
