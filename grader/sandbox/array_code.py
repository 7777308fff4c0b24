"""Arrays and tables as the Python that makes them."""

from collections.abc import Iterator
from typing import Any

from grader.sandbox.arrays import Array, DataFrame, Record, Series

ARRAY_OPENING = "np.array("
_INFERRED = {"bool": bool, "int64": int, "float64": float, "complex128": complex, "str": str}


class Code(str):
    """Among the parts of a record's code: written as it is, where the others are values."""


def import_line(record: Record) -> str:
    return "import numpy as np" if isinstance(record, Array) else "import pandas as pd"


def parts_of(record: Record) -> Iterator[Any]:
    if isinstance(record, Array):
        if record.items:
            yield from (Code(ARRAY_OPENING), record.nested())
        else:
            yield from (Code("np.empty("), record.shape)
        yield from _dtype(record.dtype, record.items)
    elif isinstance(record, Series):
        yield from (Code("pd.Series("), list(record.cells[0]), *_index(record))
        yield from _dtype(record.dtypes[0], record.cells[0])
        yield from () if record.columns[0] is None else (Code(", name="), record.columns[0])
    else:
        yield Code("pd.DataFrame({")
        for number, cells in enumerate(record.cells):
            yield from (Code(", " if number else ""), record.columns[number], Code(": "))
            if dtype := _dtype(record.dtypes[number], cells):
                yield from (Code("pd.array("), list(cells), *dtype, Code(")"))
            else:
                yield list(cells)
        yield from (Code("}"), *_index(record))
    yield Code(")")


def _dtype(dtype: str, items: tuple[Any, ...]) -> tuple[Any, ...]:
    is_inferred = any(type(item) is _INFERRED.get(dtype) for item in items)
    return () if is_inferred else (Code(", dtype="), dtype)


def _index(table: DataFrame) -> Iterator[Any]:
    labels, names = list(table.index), list(table.index_names)
    if names[1:]:
        yield from (Code(", index=pd.MultiIndex.from_tuples("), labels, Code(", names="), names)
        yield Code(")")
    elif names[0] is not None:
        yield from (Code(", index=pd.Index("), labels, Code(", name="), names[0], Code(")"))
    elif not table.has_plain_index:
        yield from (Code(", index="), labels)
