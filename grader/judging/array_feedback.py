"""Lays out arrays and tables for reading, and says how a wrong one differs."""

import math
from dataclasses import replace
from typing import Any

from grader.exercises.display import show
from grader.judging.comparing import first_other_cell, first_other_place
from grader.judging.verdict import Message
from grader.sandbox.arrays import Array, DataFrame, Record, Series

_ROWS, _COLUMNS, _CELL_CHARS = 12, 8, 24
_MOST_SORTED = 2000


def is_laid_out(value: Any) -> bool:
    """Other values are written on one line."""
    if isinstance(value, Array):
        return len(value.shape) == 2 and bool(value.items)
    return isinstance(value, DataFrame) and bool(value.index and value.columns)


def laid_out(value: Record, around: tuple[int, int] = (0, 0)) -> str:
    """In rows and columns. Of a large one, the part around this row and column."""
    height, width = value.shape if isinstance(value, Array) else _size(value)
    rows, columns = _window(height, around[0], _ROWS), _window(width, around[1], _COLUMNS)

    def cell(row: int | None, column: int | None) -> str:
        if row is None or column is None:
            return "…"
        if isinstance(value, Array):
            return _text(value.items[row * width + column])
        return _text(value.cells[column][row])

    lines = [[cell(row, column) for column in columns] for row in rows]
    if isinstance(value, Array):
        return "[[" + "],\n [".join(_aligned(lines, ", ")) + "]]"
    for row, line in zip(rows, lines, strict=True):
        line.insert(0, "…" if row is None else _text(value.index[row]))
    if not isinstance(value, Series):
        lines.insert(0, ["", *("…" if n is None else _text(value.columns[n]) for n in columns)])
    return "\n".join(_aligned(lines, "  "))


def _size(table: DataFrame) -> tuple[int, int]:
    return len(table.index), len(table.columns)


def _window(length: int, middle: int, most: int) -> list[int | None]:
    """None stands for what is left out."""
    start = max(0, min(middle - most // 2, length - most))
    end = min(length, start + most)
    return [*([None] if start else []), *range(start, end), *([None] if end < length else [])]


def _text(cell: Any) -> str:
    if type(cell) is float and not math.isfinite(cell):
        return str(cell)
    return show(cell, _CELL_CHARS, as_code=False)


def _aligned(lines: list[list[str]], separator: str) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return [separator.join(map(str.rjust, line, widths)) for line in lines]


def array_hint(expected: Any, got: Any, tolerance: float) -> Message | None:
    """For two that differ, and are of one kind."""
    if type(got) is not type(expected):
        return None
    if isinstance(expected, Array):
        return _of_array(expected, got, tolerance)
    return _of_table(expected, got, tolerance) if isinstance(expected, DataFrame) else None


def _both(expected: Any, got: Any) -> dict[str, str]:
    return {"expected": show(expected, 200), "got": show(got, 200)}


def _of_array(expected: Array, got: Array, tolerance: float) -> Message | None:
    if len(got.shape) == 2 and got.shape[::-1] == expected.shape and got.items:
        columns = zip(*got.nested(), strict=True)
        turned = tuple(cell for column in columns for cell in column)
        if first_other_cell(expected.items, turned, tolerance) is None:
            return Message("array_transposed")
    if got.shape != expected.shape:
        return Message("array_shape", _both(expected.shape, got.shape))
    if (flat := first_other_cell(expected.items, got.items, tolerance)) is None:
        return None
    shape = expected.shape
    place = [flat // math.prod(shape[axis + 1 :]) % size for axis, size in enumerate(shape)]
    cells = {"expected": _text(expected.items[flat]), "got": _text(got.items[flat])}
    return Message("array_cell", cells | {"place": str(place)})


def _of_table(expected: DataFrame, got: DataFrame, tolerance: float) -> Message | None:
    is_series = isinstance(expected, Series)
    if not is_series and first_other_cell(expected.columns, got.columns, 0) is not None:
        return Message("table_columns", _both(list(expected.columns), list(got.columns)))
    if len(got.index) != len(expected.index):
        return Message("table_rows", _both(len(expected.index), len(got.index)))
    if not (place := first_other_place(expected, got, tolerance)):
        return None
    if not first_other_place(expected, replace(got, index=expected.index), tolerance):
        return Message("table_index", _both(list(expected.index), list(got.index)))
    if len(got.index) <= _MOST_SORTED and _sorted_rows(expected) == _sorted_rows(got):
        return Message("table_order")
    row, column = place
    if first_other_cell(expected.index[row : row + 1], got.index[row : row + 1], 0) is not None:
        return Message("table_index_at", _both(expected.index[row], got.index[row]))
    labels = [expected.index[row], *([] if is_series else [expected.columns[column]])]
    cells = {"expected": _text(expected.cells[column][row]), "got": _text(got.cells[column][row])}
    return Message("array_cell", cells | {"place": f".loc{show(labels, 200)}"})


def _sorted_rows(table: DataFrame) -> list[str]:
    """With their labels, unless those only count the rows."""
    labels = [] if table.has_plain_index else [table.index]
    return sorted(map(repr, zip(*labels, *table.cells, strict=True)))
