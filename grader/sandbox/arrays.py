"""numpy's arrays and pandas's tables as plain records, so that the parent needs neither package.

In a child that has the packages, `values` reads and writes the real things through `CONVERTER`.
"""

import contextlib
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol

# A child may name any of these for the tests' child to build, so none has a size of its own.
DTYPES = re.compile(
    r"bool|u?int(8|16|32|64)|float(16|32|64)|complex(64|128)|str|object|category|boolean|string"
    r"|Int64|Float64|(datetime|timedelta)64\[(D|s|ms|us|ns)\]"
)
_MAX_DIMENSIONS = 32


@dataclass(frozen=True)
class Array:
    dtype: str
    shape: tuple[int, ...]
    items: tuple[Any, ...]  # row by row

    def nested(self) -> list[Any]:
        """As lists in lists. It must have items."""
        rows = list(self.items)
        for width in reversed(self.shape[1:]):
            rows = [rows[start : start + width] for start in range(0, len(rows), width)]
        return rows


@dataclass(frozen=True)
class DataFrame:
    columns: tuple[Any, ...]
    dtypes: tuple[str, ...]
    cells: tuple[tuple[Any, ...], ...]  # column by column
    index: tuple[Any, ...]
    index_names: tuple[Any, ...]  # one for each level

    @property
    def has_plain_index(self) -> bool:
        is_counted = all(type(label) is int and label == n for n, label in enumerate(self.index))
        return is_counted and self.index_names == (None,)


@dataclass(frozen=True)
class Series(DataFrame):
    """Its name is that of its only column."""


Record = Array | DataFrame
TAGS: dict[type, str] = {Array: "array", DataFrame: "frame", Series: "series"}


class Converter(Protocol):
    def holds(self, value: object) -> bool:
        """Whether this is a real array or table."""

    def to_plain(self, value: object) -> Any:
        """A record, a plain value for a scalar, or else `NotImplemented`."""

    def to_real(self, record: Record) -> Any: ...

    def describe_scalar(self, value: object) -> tuple[str, Any] | None:
        """Its kind and plain value, for tests that look at its type. None for anything else."""

    def make_scalar(self, kind: str, plain: Any) -> Any: ...

    def overwrite(self, old: Any, new: Any) -> None:
        """Gives `old` the content of `new`, in place."""


CONVERTER: Converter | None = None


def is_real(value: object) -> bool:
    return CONVERTER is not None and CONVERTER.holds(value)


@contextlib.contextmanager
def as_records() -> Iterator[None]:
    """Inside this, a child reads records as the parent does."""
    global CONVERTER
    converter, CONVERTER = CONVERTER, None
    try:
        yield
    finally:
        CONVERTER = converter


def read(tag: str, fields: list[Any]) -> Any:
    """Raises `ValueError` or `TypeError` for fields that no array or table has."""
    record: Record = next(kind for kind in TAGS if TAGS[kind] == tag)(*fields)
    if not (_is_array(record) if isinstance(record, Array) else _is_table(record)):
        raise ValueError(f"no {tag}")
    return CONVERTER.to_real(record) if CONVERTER else record


def _are_tuples(*values: object) -> bool:
    return all(type(value) is tuple for value in values)


def _is_array(array: Array) -> bool:
    return (
        _are_tuples(array.shape, array.items)
        and 0 < len(array.shape) <= _MAX_DIMENSIONS
        and all(type(size) is int and 0 <= size < 2**40 for size in array.shape)
        and math.prod(array.shape) == len(array.items)
        and bool(DTYPES.fullmatch(array.dtype))
    )


def _is_table(table: DataFrame) -> bool:
    return (
        _are_tuples(*vars(table).values(), *table.cells)
        and len(table.columns) == len(table.dtypes) == len(table.cells)
        and (len(table.columns) == 1 or type(table) is DataFrame)
        and all(len(column) == len(table.index) for column in table.cells)
        and all(map(DTYPES.fullmatch, table.dtypes))
        and bool(table.index_names)
    )
