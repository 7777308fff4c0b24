"""The ways to make an array or a table simpler: fewer rows first, then simpler cells."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from grader.sandbox.arrays import Array, DataFrame, Record

Simpler = Callable[[Any], Iterator[Any]]
# Only the kinds of cell that stay what their column's dtype can hold.
_SHRUNK = (int, float, str, bool)


def cells_of(record: Record) -> tuple[Any, ...]:
    return record.items if isinstance(record, Array) else (record.index, *record.cells)


def simpler_records(record: Record, shorter: Simpler, simpler: Simpler) -> Iterator[Record]:
    """`shorter` leaves parts of a sequence out, and `simpler` is for one cell."""
    if isinstance(record, Array):
        for axis, size in enumerate(record.shape):
            yield from (_only(record, axis, kept) for kept in shorter(list(range(size))))
        for items in _with_a_simpler_cell(record.items, simpler):
            yield replace(record, items=items)
        return
    yield from (_only_rows(record, kept) for kept in shorter(list(range(len(record.index)))))
    for number, column in enumerate(record.cells):
        for cells in _with_a_simpler_cell(column, simpler):
            before, after = record.cells[:number], record.cells[number + 1 :]
            yield replace(record, cells=(*before, cells, *after))


def _with_a_simpler_cell(cells: tuple[Any, ...], simpler: Simpler) -> Iterator[tuple[Any, ...]]:
    for index, cell in enumerate(cells):
        for other in simpler(cell) if type(cell) in _SHRUNK else ():
            yield (*cells[:index], other, *cells[index + 1 :])


def _only(array: Array, axis: int, kept: list[int]) -> Array:
    wanted, places = set(kept), product(*map(range, array.shape))
    items = (item for place, item in zip(places, array.items, strict=True) if place[axis] in wanted)
    shape = (*array.shape[:axis], len(kept), *array.shape[axis + 1 :])
    return Array(array.dtype, shape, tuple(items))


def _only_rows(table: DataFrame, kept: list[int]) -> DataFrame:
    index = range(len(kept)) if table.has_plain_index else (table.index[row] for row in kept)
    cells = tuple(tuple(column[row] for row in kept) for column in table.cells)
    return replace(table, cells=cells, index=tuple(index))
