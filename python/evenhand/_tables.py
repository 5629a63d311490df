"""Data frames and arrays as Arrow columns, uncopied wherever their memory allows it."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa

from evenhand import _native
from evenhand._errors import InputError
from evenhand._settings import as_text, is_several

_NOT_CONVERTED = (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError, OverflowError)


@dataclass
class Column:
    name: str
    #: Gives the Arrow array. It is not called for a column that the command does not read.
    values: Callable[[], Any]
    #: False if the name is a stand-in.
    named: bool = True


@dataclass
class Table:
    columns: list[Column]
    rows: int
    #: A pandas index, whose named levels serve as columns if an option asks for them.
    index: Any = None
    levels: list[Column] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def check_alignment(self, other: Table, what: str) -> None:
        """Refuses `other` unless its rows can only be these rows, in this order."""
        if other.rows != self.rows:
            raise InputError(f"`{what}` has {other.rows:,} rows, and the rest has {self.rows:,}.")
        if self.index is None:
            self.index = other.index
        elif other.index is not None and not self.index.equals(other.index):
            raise InputError(
                f"The index of `{what}` differs from that of the rest, so their rows may be "
                "different people. Align them with .loc or .reindex, or pass .to_numpy() to "
                "match them by position."
            )

    def add(self, name: str, column: Column) -> str:
        """Adds the column under `name`, numbered if that is taken, and returns the name."""
        taken = {each.casefold().strip() for each in self.names}
        free, number = name, 1
        while free.casefold().strip() in taken:
            number += 1
            free = f"{name} ({number})"
        self.columns.append(Column(free, column.values))
        return free

    def to_arrow(self, wanted: list[bool] | None = None) -> Any:
        """Columns that are not wanted keep their names, for messages, and lose their values."""
        arrays = [
            column.values() if wanted is None or wanted[at] else _nothing(self.rows)
            for at, column in enumerate(self.columns)
        ]
        return pa.Table.from_arrays(arrays, names=self.names)


def _nothing(rows: int) -> Any:
    return pa.Array.from_buffers(pa.null(), rows, [None])


def _is_pandas(value: object, *kinds: str) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, tuple(getattr(pandas, k) for k in kinds))


def _cell_text(cell: object) -> str | None:
    if is_several(cell):
        kind = type(cell).__name__
        raise TypeError(f"Each cell of a table argument must be a string or a number, not {kind}.")
    pandas = sys.modules.get("pandas")
    return None if pandas is not None and pandas.isna(cell) else as_text(cell)


def _arrow_array(values: Any) -> Any:
    if _is_pandas(values, "Series", "Index"):
        values = values.to_numpy() if isinstance(values.dtype, np.dtype) else values.array
    if _is_pandas(values, "Categorical"):
        codes = pa.array(values.codes, mask=values.codes < 0)
        return pa.DictionaryArray.from_arrays(codes, _whole(_arrow_array(values.categories)))
    try:
        # The library reads NaN as missing, so an array of numbers need not be searched for it.
        plain = isinstance(values, np.ndarray) and values.dtype != object
        array = pa.array(values, from_pandas=not plain)
        if not isinstance(array.type, pa.ExtensionType) and not pa.types.is_nested(array.type):
            return array
    except _NOT_CONVERTED:
        pass
    return pa.array([_cell_text(cell) for cell in values], pa.string())


def _whole(array: Any) -> Any:
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _lazily(name: object, values: Callable[[], Any], named: bool = True) -> Column:
    return Column(str(name), cache(lambda: _arrow_array(values())), named)


def _ready(name: str, array: Any, named: bool = True) -> Column:
    return Column(name, lambda: array, named)


def _from_pandas(frame: Any) -> Table:
    def column(at: int) -> Any:
        return frame.iloc[:, at]

    index = frame.index
    return Table(
        [_lazily(name, partial(column, at)) for at, name in enumerate(frame.columns)],
        len(frame),
        index,
        [
            _lazily(name, partial(index.get_level_values, at))
            for at, name in enumerate(index.names)
            if name is not None and name not in frame.columns
        ],
    )


def _from_matrix(matrix: Any, stem: str) -> Table:
    @cache
    def by_column() -> Any:
        floats = type(matrix) is np.ndarray and matrix.dtype in (np.float32, np.float64)
        large = floats and matrix.flags.c_contiguous and matrix.size > 65536
        return _native.transposed(matrix) if large else matrix.T

    def column(at: int) -> Any:
        return by_column()[at]

    rows, width = matrix.shape
    return Table([_lazily(f"{stem}{at}", partial(column, at), False) for at in range(width)], rows)


def _from_arrow(table: Any) -> Table:
    return Table(list(map(_ready, table.column_names, table.columns)), table.num_rows)


def is_frame(data: object) -> bool:
    """Whether this is a table with named columns."""
    if isinstance(data, Mapping) or _is_pandas(data, "DataFrame"):
        return True
    if isinstance(data, np.ndarray):
        return data.dtype.names is not None
    if _is_pandas(data, "Series") or not hasattr(data, "__arrow_c_stream__"):
        return False
    # A single column may offer a stream as well.
    return not isinstance(data, pa.ChunkedArray) and not hasattr(type(data), "dtype")


def as_table(data: Any, stem: str = "x") -> Table:
    """The columns of a matrix are named by `stem` and their position from 0."""
    if isinstance(data, Table):
        return Table(list(data.columns), data.rows, data.index, data.levels)
    if _is_pandas(data, "DataFrame"):
        return _from_pandas(data)
    if isinstance(data, np.ndarray) and data.dtype.names:
        data = {name: data[name] for name in data.dtype.names}
    if isinstance(data, Mapping):
        parts = {str(name): as_column(values, str(name)) for name, values in data.items()}
        table = Table([], next((part.rows for part in parts.values()), 0))
        for name, part in parts.items():
            table.check_alignment(part, name)
            table.columns.append(Column(name, part.columns[0].values))
        return table
    if is_frame(data):
        # Batch by batch, so that Ctrl-C can stop a slow query.
        reader = pa.RecordBatchReader.from_stream(data)
        return _from_arrow(pa.Table.from_batches(list(reader), reader.schema))
    if isinstance(data, np.ndarray) and data.ndim == 2:
        return _from_matrix(np.asarray(data) if isinstance(data, np.matrix) else data, stem)
    raise TypeError(
        "A table must be a path, a data frame, an Arrow stream, a dict of columns or a "
        f"two-dimensional NumPy array, not this {type(data).__name__}."
    )


def as_columns(values: Any, what: str) -> Table:
    """One array, or a table of them. Those without names are named after `what`."""
    if is_frame(values):
        return as_table(values)
    name = getattr(values, "name", None)
    named = name is not None and name != ""
    label = str(name) if named else what
    if _is_pandas(values, "Series", "Index", "Categorical"):
        index = values.index if _is_pandas(values, "Series") else None
        return Table([_lazily(label, lambda: values, named)], len(values), index)
    if hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__"):
        return Table([_ready(label, pa.chunked_array(values), named)], len(values))
    if isinstance(values, list | tuple | range) and not (values and is_several(values[0])):
        return Table([_lazily(label, lambda: values, False)], len(values))
    array = np.asanyarray(values)
    if array.ndim == 2 and array.shape[1] != 1:
        return as_table(array, f"{what}_")
    if array.ndim not in (1, 2):
        raise InputError(f"`{what}` must have one value for each row; its shape is {array.shape}.")
    return Table([_lazily(label, array.ravel, False)], len(array))


def as_column(values: Any, what: str) -> Table:
    table = as_columns(values, what)
    if len(table.columns) != 1:
        raise InputError(f"`{what}` takes one column, and {len(table.columns)} were given.")
    return table


def same_values(left: Column, right: Column) -> bool:
    """Whether two columns are equal cell by cell, with missing cells equal to each other."""
    one, other = left.values(), right.values()
    if list(map(as_text, one[:32].to_pylist())) != list(map(as_text, other[:32].to_pylist())):
        return False
    if pa.types.is_floating(one.type) or pa.types.is_floating(other.type):
        try:
            return np.array_equal(np.asarray(one, float), np.asarray(other, float), equal_nan=True)
        except (TypeError, ValueError):
            return False
    if one.type != other.type:
        return bool(one.to_pylist() == other.to_pylist())
    return bool(pa.chunked_array(one).equals(pa.chunked_array(other)))


def holds_numbered_categories(column: Column) -> bool:
    """Whether a column is typed as categories, and yet its values would be read as numbers."""
    values = column.values()
    if not pa.types.is_dictionary(values.type) or len(values) == 0:
        return False
    try:
        pa.chunked_array(values).chunk(0).dictionary.cast(pa.float64())
    except _NOT_CONVERTED:
        return False
    return True
