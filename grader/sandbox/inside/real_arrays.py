"""Turns numpy's and pandas's values into plain records and back, in a child that has them."""

import sys
from datetime import timezone
from typing import Any

from grader.sandbox.arrays import DTYPES, Array, DataFrame, Record, Series

_PANDAS_SCALARS = ("NA", "NaT", "Timestamp", "Timedelta")


def _dtype_name(dtype: Any) -> str:
    name = "str" if getattr(dtype, "kind", "") in ("U", "T") else str(dtype)
    return name if DTYPES.fullmatch(name) else "object"


class RealArrays:
    def __init__(self) -> None:
        self._np: Any = sys.modules["numpy"]
        self._pd: Any = sys.modules.get("pandas")
        self._tables = (self._pd.Series, self._pd.DataFrame) if self._pd else ()

    def holds(self, value: object) -> bool:
        is_array = isinstance(value, self._np.ndarray) and value.ndim > 0
        return is_array or isinstance(value, self._tables)

    def to_plain(self, value: Any) -> Any:
        if isinstance(value, self._np.ndarray | self._np.generic):
            items = self._items(value)
            return Array(_dtype_name(value.dtype), value.shape, items) if value.ndim else items[0]
        return self._of_pandas(value) if self._pd else NotImplemented

    def _items(self, array: Any) -> tuple[Any, ...]:
        array = array.ravel() if self._np.ma.isMaskedArray(array) else self._np.ravel(array)
        if array.dtype.kind in "Mm" and not str(array.dtype).endswith("[D]"):
            # Python's own types go no finer, and numpy would give a count of nanoseconds.
            array = array.astype(f"{array.dtype.kind}8[us]")
        elif array.dtype.char in "gG":  # which `tolist` leaves as they are
            array = array.astype(float if array.dtype.char == "g" else complex)
        return tuple(array.tolist())

    def _of_pandas(self, value: Any) -> Any:
        pd = self._pd
        if isinstance(value, self._tables):
            is_series = isinstance(value, pd.Series)
            columns = [(value.name, value)] if is_series else list(value.items())
            return (Series if is_series else DataFrame)(
                tuple(name for name, _ in columns),
                tuple(_dtype_name(column.dtype) for _, column in columns),
                tuple(tuple(column.tolist()) for _, column in columns),
                tuple(value.index.tolist()),
                tuple(value.index.names),
            )
        if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray):
            return self.to_plain(value.to_numpy())
        if value is pd.NA or value is pd.NaT:
            return None
        if isinstance(value, pd.Timestamp):
            moment, offset = value.to_pydatetime(warn=False), value.utcoffset()
            return moment if offset is None else moment.replace(tzinfo=timezone(offset))
        if isinstance(value, pd.Timedelta):
            return value.to_pytimedelta()
        return str(value) if isinstance(value, pd.Interval | pd.Period) else NotImplemented

    def to_real(self, record: Record) -> Any:
        np, pd = self._np, self._pd
        if isinstance(record, Array):
            if record.dtype == "object":  # whose items may be sequences themselves
                return np.fromiter(record.items, object).reshape(record.shape)
            return np.array(record.items, record.dtype).reshape(record.shape)
        if not pd:
            raise TypeError("this exercise has no pandas")
        index = self._index(record)
        pairs = zip(record.cells, record.dtypes, strict=True)
        columns = [pd.Series(list(cells), dtype=dtype).array for cells, dtype in pairs]
        if isinstance(record, Series):
            return pd.Series(columns[0], index, record.dtypes[0], record.columns[0])
        frame = pd.DataFrame(dict(enumerate(columns)), pd.RangeIndex(len(index)))
        if objects := {n: object for n, dtype in enumerate(record.dtypes) if dtype == "object"}:
            frame = frame.astype(objects)
        frame.index, frame.columns = index, pd.Index(list(record.columns))
        return frame

    def _index(self, table: DataFrame) -> Any:
        if table.has_plain_index:
            return self._pd.RangeIndex(len(table.index))
        if table.index_names[1:]:
            return self._pd.MultiIndex.from_tuples(table.index, names=table.index_names)
        return self._pd.Index(list(table.index), name=table.index_names[0], tupleize_cols=False)

    def describe_scalar(self, value: Any) -> tuple[str, Any] | None:
        if isinstance(value, self._np.ndarray | self._np.generic):
            return _dtype_name(value.dtype), self.to_plain(value)
        if not self._pd:
            return None
        if isinstance(value, self._pd.Index) and value.nlevels == 1:
            return "Index", self._pd.Series(value.array, name=value.name)
        if isinstance(value, self._np.dtype | self._pd.api.extensions.ExtensionDtype):
            return "dtype", _dtype_name(value)
        name = {id(self._pd.NA): "NA", id(self._pd.NaT): "NaT"}.get(id(value), type(value).__name__)
        return (name, self._of_pandas(value)) if name in _PANDAS_SCALARS else None

    def make_scalar(self, kind: str, plain: Any) -> Any:
        if kind == "dtype" and DTYPES.fullmatch(plain):
            return self._pd.api.types.pandas_dtype(plain)
        if kind in (*_PANDAS_SCALARS, "Index"):
            found = getattr(self._pd, kind)
            return found(plain) if callable(found) else found
        if not DTYPES.fullmatch(kind):
            raise ValueError("no scalar")
        return self.to_real(Array(kind, (1,), (plain,)))[0]

    def overwrite(self, old: Any, new: Any) -> None:
        if not isinstance(old, type(new)):
            raise TypeError("another kind of value")
        if isinstance(old, self._tables):
            old._update_inplace(new)  # as pandas does for `inplace=True`
        else:
            if old.shape != new.shape:
                old.resize(new.shape, refcheck=old.size != new.size)
            old[...] = new
