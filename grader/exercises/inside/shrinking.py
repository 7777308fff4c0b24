"""What "simpler" means, and the ways to make any plain value simpler."""

import math
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeVar

from grader.exercises.inside.array_shrinking import cells_of, simpler_records
from grader.sandbox import arrays

_T = TypeVar("_T")
_CONTAINERS = (list, tuple, set, frozenset, dict)


def complexity(value: Any) -> tuple[int, int, int]:
    """Fewer items come first, then fewer containers, then values nearer to 0 or "a"."""
    items = containers = magnitude = 0
    pending = [value]
    while pending:
        part = pending.pop()
        if isinstance(part, _CONTAINERS):
            containers += 1
            pending += part.items() if isinstance(part, dict) else part
        elif arrays.CONVERTER and arrays.is_real(part):
            pending.append(arrays.CONVERTER.to_plain(part))
        elif type(part) in arrays.TAGS:
            pending.append(cells_of(part))
        elif isinstance(part, str | bytes):
            items += 1 + len(part)
            magnitude += len(part) - part.count("a" if isinstance(part, str) else b"a")  # type: ignore[arg-type]
        else:
            items += 1
            magnitude += _magnitude(part)
    return items, containers, magnitude


def _magnitude(value: Any) -> int:
    if isinstance(value, float):
        if not math.isfinite(value):
            return 2**1030
        return _magnitude(int(value)) + (0 if value.is_integer() else 4 * len(repr(value)))
    if isinstance(value, Decimal | Fraction | date | timedelta):
        return len(str(value))
    return 2 * abs(value) + (value < 0) if isinstance(value, int) else 0


def simpler_arguments(arguments: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
    """Candidates with as many arguments, each of its own kind, the boldest cuts first."""
    numbers = sorted(set(_integers(arguments)))
    # These keep equalities and order between the numbers, on which many failures depend.
    for start in (0, 1):
        yield _renumber(arguments, {n: rank for rank, n in enumerate(numbers, start)})
    variants = [_replacing(arguments, index) for index in range(len(arguments))]
    yield from map(tuple, by_turns(variants))
    for number in numbers:
        for smaller in _smaller_integers(number):
            yield _renumber(arguments, {number: smaller})


def by_turns(sources: Iterable[Iterator[_T]]) -> Iterator[_T]:
    """So that one long source does not starve the others."""
    pending = list(sources)
    while pending:
        for source in list(pending):
            if (item := next(source, None)) is None:
                pending.remove(source)
            else:
                yield item


def _replacing(items: Any, index: int) -> Iterator[list[Any]]:
    for item in _simpler(items[index]):
        yield [*items[:index], item, *items[index + 1 :]]


def _simpler(value: Any) -> Iterator[Any]:
    if isinstance(value, bool):
        yield False
    elif isinstance(value, int):
        yield from _smaller_integers(value)
    elif isinstance(value, float):
        yield from (0.0, 1.0, 0.5, -value)
        if math.isfinite(value):
            yield from (float(int(value)), float(int(value / 2)), round(value, 1), value / 2)
    elif isinstance(value, str | bytes):
        yield from shorter(value)
        plain: Any = "a" if isinstance(value, str) else b"a"
        for index in range(len(value)):
            yield value.replace(value[index : index + 1], plain)  # type: ignore[arg-type]
            yield value[:index] + plain + value[index + 1 :]
    elif type(value) in arrays.TAGS:
        yield from simpler_records(value, shorter, _simpler)
    elif isinstance(value, _CONTAINERS):
        items = list(value.items() if isinstance(value, dict) else value)
        yield from map(type(value), shorter(items))
        for index in range(len(items)):
            if isinstance(value, dict):  # an entry must stay a pair
                for pair in (*_replacing(items[index], 0), *_replacing(items[index], 1)):
                    yield dict([*items[:index], (pair[0], pair[1]), *items[index + 1 :]])
            else:
                yield from map(type(value), _replacing(items, index))


def shorter(sequence: Any) -> Iterator[Any]:
    """Without all of it, without each half, each quarter, and so on down to each item."""
    size = len(sequence)
    while size:
        for start in range(0, len(sequence), size):
            yield sequence[:start] + sequence[start + size :]
        size //= 2


def _smaller_integers(number: int) -> Iterator[int]:
    """0, then ever closer to `number`, so that repeating this finds a threshold by halving."""
    if number < 0:
        yield -number
    gap, sign = abs(number), -1 if number < 0 else 1
    yield from (small * sign for small in range(min(gap, 3)))
    while gap := gap // 2:
        yield number - gap * sign


def _integers(value: Any) -> Iterator[int]:
    if type(value) is int:
        yield value
    elif isinstance(value, _CONTAINERS):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _integers(item)


def _renumber(value: Any, numbers: dict[int, int]) -> Any:
    if type(value) is int:
        return numbers.get(value, value)
    if isinstance(value, _CONTAINERS):
        items = value.items() if isinstance(value, dict) else value
        return type(value)(_renumber(item, numbers) for item in items)
    return value
