"""One column of Python's, as an Arrow array that shares its memory wherever it can."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa

from evenhand._settings import as_text, is_several

_NOT_CONVERTED = (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError, OverflowError)


def is_pandas(value: object, *kinds: str) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, tuple(getattr(pandas, k) for k in kinds))


def _unboxed(values: Any) -> Any:
    if not is_pandas(values, "Series", "Index"):
        return values
    return values.to_numpy() if isinstance(values.dtype, np.dtype) else values.array


def _cell_text(cell: object) -> str | None:
    if is_several(cell):
        kind = type(cell).__name__
        raise TypeError(f"Each cell of a table argument must be a string or a number, not {kind}.")
    pandas = sys.modules.get("pandas")
    return None if pandas is not None and pandas.isna(cell) else as_text(cell)


def _arrow_array(values: Any) -> Any:
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if is_pandas(values, "Categorical"):
        codes = pa.array(values.codes, mask=values.codes < 0)
        levels = pa.chunked_array(_arrow_array(_unboxed(values.categories))).combine_chunks()
        return pa.DictionaryArray.from_arrays(codes, levels)
    try:
        # The library reads NaN as missing, so an array of numbers need not be searched for it.
        plain = isinstance(values, np.ndarray) and values.dtype != object
        array = pa.array(values, from_pandas=not plain)
        if not isinstance(array.type, pa.ExtensionType) and not pa.types.is_nested(array.type):
            return array
    except _NOT_CONVERTED:
        pass
    return pa.array([_cell_text(cell) for cell in values], pa.string())


class Column:
    """`fetch` gives the values. It is not called for a column that the command does not read."""

    def __init__(self, name: object, fetch: Callable[[], Any], named: bool = True) -> None:
        self.name = str(name)
        #: False if the name is a stand-in.
        self.named = named
        self._given = given = cache(lambda: _unboxed(fetch()))
        self.arrow = cache(lambda: _arrow_array(given()))

    def renamed(self, name: str) -> Column:
        column = Column(name, self._given)
        column.arrow = self.arrow
        return column

    def strided(self) -> Any:
        """The NumPy array, if Arrow would need a copy of it and the library does not; else None."""
        array = self._given()
        floats = type(array) is np.ndarray and array.dtype in (np.float32, np.float64)
        return array if floats and array.flags.aligned and not array.flags.c_contiguous else None

    def _first_cells(self) -> list[str]:
        return list(map(as_text, _arrow_array(self._given()[:32]).to_pylist()))

    def equals(self, column: Column) -> bool:
        """Cell by cell, with missing cells equal to each other."""
        if self._first_cells() != column._first_cells():
            return False
        one, other = self.arrow(), column.arrow()
        if pa.types.is_floating(one.type) or pa.types.is_floating(other.type):
            try:
                numbers = np.asarray(one, float), np.asarray(other, float)
            except (TypeError, ValueError):
                return False
            return np.array_equal(*numbers, equal_nan=True)
        if one.type != other.type:
            return bool(one.to_pylist() == other.to_pylist())
        return bool(pa.chunked_array(one).equals(pa.chunked_array(other)))

    def holds_numbered_categories(self) -> bool:
        """Whether it is typed as categories, and yet its values would be read as numbers."""
        if isinstance(self._given(), np.ndarray):
            return False
        values = self.arrow()
        if not pa.types.is_dictionary(values.type) or len(values) == 0:
            return False
        try:
            pa.chunked_array(values).chunk(0).dictionary.cast(pa.float64())
        except _NOT_CONVERTED:
            return False
        return True
