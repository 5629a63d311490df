"""Data frames, matrices and arrays as one kind of table."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from evenhand._columns import Column, is_pandas
from evenhand._errors import InputError
from evenhand._settings import is_several


class ArrowTable(NamedTuple):
    """What the library reads."""

    stream: object
    #: By position, the NumPy arrays that stand in for columns of the stream.
    strided: dict[int, Any]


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
        self.columns.append(column.renamed(free))
        return free

    def export(self, wanted: list[bool] | None = None) -> ArrowTable:
        """Columns that are not wanted keep their names, for messages, and lose their values."""
        arrays = [pa.Array.from_buffers(pa.null(), self.rows, [None])] * len(self.columns)
        strided = {}
        for at, column in enumerate(self.columns):
            if wanted is not None and not wanted[at]:
                continue
            if (view := column.strided()) is not None:
                strided[at] = view
            else:
                arrays[at] = column.arrow()
        stream = pa.Table.from_arrays(arrays, names=self.names).__arrow_c_stream__()
        return ArrowTable(stream, strided)


def _ready(name: str, values: Any, named: bool = True) -> Column:
    return Column(name, lambda: values, named)


def _from_pandas(frame: Any) -> Table:
    def column(at: int) -> Any:
        return frame.iloc[:, at]

    index = frame.index
    return Table(
        [Column(name, partial(column, at)) for at, name in enumerate(frame.columns)],
        len(frame),
        index,
        [
            Column(name, partial(index.get_level_values, at))
            for at, name in enumerate(index.names)
            if name is not None and name not in frame.columns
        ],
    )


def _from_matrix(matrix: Any, stem: str) -> Table:
    return Table(
        [_ready(f"{stem}{at}", each, False) for at, each in enumerate(matrix.T)], len(matrix)
    )


def _from_arrow(table: Any) -> Table:
    return Table(list(map(_ready, table.column_names, table.columns)), table.num_rows)


def is_frame(data: object) -> bool:
    """Whether this is a table with named columns."""
    if isinstance(data, Mapping) or is_pandas(data, "DataFrame"):
        return True
    if isinstance(data, np.ndarray):
        return data.dtype.names is not None
    if is_pandas(data, "Series") or not hasattr(data, "__arrow_c_stream__"):
        return False
    # A single column may offer a stream as well.
    return not isinstance(data, pa.ChunkedArray) and not hasattr(type(data), "dtype")


def as_table(data: Any, stem: str = "x") -> Table:
    """The columns of a matrix are named by `stem` and their position from 0."""
    if isinstance(data, Table):
        return Table(list(data.columns), data.rows, data.index, data.levels)
    if is_pandas(data, "DataFrame"):
        return _from_pandas(data)
    if isinstance(data, np.ndarray) and data.dtype.names:
        data = {name: data[name] for name in data.dtype.names}
    if isinstance(data, Mapping):
        parts = {str(name): as_column(values, str(name)) for name, values in data.items()}
        table = Table([], next((part.rows for part in parts.values()), 0))
        for name, part in parts.items():
            table.check_alignment(part, name)
            table.columns.append(part.columns[0].renamed(name))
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
    if is_pandas(values, "Series", "Index", "Categorical"):
        index = values.index if is_pandas(values, "Series") else None
        return Table([_ready(label, values, named)], len(values), index)
    if hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__"):
        return Table([_ready(label, pa.chunked_array(values), named)], len(values))
    if isinstance(values, list | tuple | range) and not (values and is_several(values[0])):
        return Table([_ready(label, values, False)], len(values))
    array = np.asanyarray(values)
    if array.ndim == 2 and array.shape[1] != 1:
        return as_table(array, f"{what}_")
    if array.ndim not in (1, 2):
        raise InputError(f"`{what}` must have one value for each row; its shape is {array.shape}.")
    return Table([_ready(label, array.reshape(-1), False)], len(array))


def as_column(values: Any, what: str) -> Table:
    table = as_columns(values, what)
    if len(table.columns) != 1:
        raise InputError(f"`{what}` takes one column, and {len(table.columns)} were given.")
    return table
