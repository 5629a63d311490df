"""`audit` and `predict` for a Spark DataFrame. Spark does the distributed work."""

from __future__ import annotations

import pickle
import warnings
from typing import TYPE_CHECKING, Any

import pyarrow as pa
from pyspark.sql import Column, DataFrame, functions, types

from evenhand import _native
from evenhand._calls import Finished, run
from evenhand._commands import load
from evenhand._errors import InputError, Note
from evenhand._results import Audit, Model, Predictions
from evenhand._settings import as_settings, check_keywords
from evenhand._tables import as_table

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from typing_extensions import Unpack

    from evenhand._keywords import AuditOptions, PredictOptions
    from evenhand._types import Path

__all__ = ["audit", "predict"]

#: The most cells that are brought to the driver.
MOST_CELLS = 1_000_000

_SPARK_TYPES = {
    "double": types.DoubleType(),
    "int64": types.LongType(),
    "bool": types.BooleanType(),
    "string": types.StringType(),
}


def _by_position(frame: DataFrame) -> DataFrame:
    """With names that need no quoting, whatever dots and backticks the real ones hold."""
    return frame.toDF(*(f"c{at}" for at in range(len(frame.columns))))


def _agreement(key: _native.CellKey, column: Column) -> list[Column]:
    """What the rows of one cell have in common."""
    if key.agree == "value":
        return [column]
    number = column.cast("double")
    if key.agree == "band":
        return [functions.isnan(number), *(number >= edge for edge in key.edges)]
    return [functions.signum(number), *([number % 1 == 0] if key.agree == "count" else [])]


def _cells(frame: DataFrame, keys: list[_native.CellKey]) -> Any:
    """The Arrow table of cells, each with its totals."""
    names = frame.columns
    plain = _by_position(frame)
    common: list[Column] = []
    amounts = {"weight": functions.lit(1.0), "count": functions.lit(1.0)}
    for key in keys:
        column = plain[key.column]
        numeric = isinstance(frame.schema[key.column].dataType, types.NumericType)
        if key.agree != "value" and not numeric:
            raise InputError(f"Column {names[key.column]!r} must have a numeric type; cast it.")
        common += _agreement(key, column)
        if key.agree in amounts:
            amounts[key.agree] = column.cast("double")

    weight, count = amounts["weight"], amounts["count"]
    shown = sorted({key.column for key in keys})
    totals = [count, weight * count, weight * (weight * count), functions.lit(1)]
    values = [functions.max(plain[at]) for at in shown] + list(map(functions.sum, totals))
    grouped = plain.groupBy(*(each.alias(f"k{at}") for at, each in enumerate(common)))
    titles = [f"v{at}" for at in range(len(values))]
    summed = grouped.agg(*map(Column.alias, values, titles)).select(titles)
    cells = summed.orderBy(*titles).limit(MOST_CELLS + 1).toArrow()
    if cells.num_rows > MOST_CELLS:
        raise InputError(
            f"The columns make more than {MOST_CELLS:,} combinations. Cut numbers with `bands`."
        )
    return cells.rename_columns([names[at] for at in shown] + _native.CELL_TOTALS)


def audit(frame: DataFrame, **options: Unpack[AuditOptions]) -> Audit:
    """`evenhand.audit` of a column of decisions. Only counts reach the driver.

    Columns are given by name. `score`, `scan` and regression need every row, and are refused.
    """
    check_keywords("audit", options)
    call = _native.Call("audit", as_settings(options))
    cells = _cells(frame, call.plan_cells(frame.columns))
    return Audit(Finished.of(call, call.run(as_table(cells).export(), summed=True)))


def _check_inputs(frame: DataFrame, model: Model, call: _native.Call, keywords: Any) -> None:
    """Refuses or notes for the whole frame, since one partition may hold only unusual people."""
    names = frame.columns

    def count(batches: Iterable[Any]) -> Iterator[Any]:
        found: _native.InputCounts | InputError
        found = counts = _native.InputCounts()
        try:
            for batch in filter(len, batches):
                run("predict", batch.rename_columns(names), keywords, model._native, part_of=counts)
        except InputError as error:
            found = error
        yield pa.record_batch({"found": [pickle.dumps(found)]})

    whole = _native.InputCounts()
    for row in _by_position(frame).mapInArrow(count, "found binary").collect():
        found = pickle.loads(row.found)
        if isinstance(found, InputError):
            raise found
        whole.add(found)
    for note in call.check_inputs(model._native, whole):
        warnings.warn(note, Note, stacklevel=3)


def predict(frame: DataFrame, model: Model | Path, **options: Unpack[PredictOptions]) -> DataFrame:
    """The frame with `score` and `decision` added, and with `explain=True` the reasons.

    Each partition is scored where it lies, so the executors need this package. A capacity ranks
    all rows against each other, and is refused.

    The frame is read once at the call, to refuse what `evenhand.predict` would and to give its
    notes as `Note` warnings. A streaming frame is checked batch by batch instead.
    """
    check_keywords("predict", options)
    fitted = model if isinstance(model, Model) else load(model)
    call = _native.Call("predict", as_settings(options))
    if call.values("capacity") or (fitted._native.has_capacity and not call.values("threshold")):
        raise InputError("A capacity cannot be filled one partition at a time; use a `threshold`.")
    if call.values("output") or call.values("config"):
        raise InputError("`output` and `config` are files of one machine, and do not apply here.")

    decision = str(pa.table(fitted._native.outcomes())["decision"].type)
    added = {"score": "double", "decision": decision if fitted.outcomes else "double"}
    if call.values("explain"):
        added |= {f"reason_{rank}": "string" for rank in (1, 2, 3)}
    if "score" in (call.values("score") or [fitted._native.score_column]):
        del added["score"]  # it is the input, unchanged
    if taken := [name for name in frame.columns if name.casefold() in added]:
        raise InputError(f"The frame already has a column {taken[0]!r}; rename or drop it.")
    keywords: Any = {"threads": 1, **options}
    names, plain, checked = frame.columns, _by_position(frame), not frame.isStreaming
    if checked:
        _check_inputs(frame, fitted, call, keywords)

    def score(batches: Iterable[Any]) -> Iterator[Any]:
        for batch in batches:
            if batch.num_rows == 0:
                continue
            rows = batch.rename_columns(names)
            ignored = _native.InputCounts() if checked else None
            scored = run("predict", rows, keywords, fitted._native, part_of=ignored)
            found = Predictions(scored).to_arrow()
            for name, kind in added.items():
                # A model with fewer than three features has fewer reasons.
                known = name in found.column_names
                column = found[name].combine_chunks() if known else pa.nulls(batch.num_rows)
                batch = batch.append_column(name, column.cast(kind))
            yield batch

    more = [types.StructField(name, _SPARK_TYPES[kind]) for name, kind in added.items()]
    return plain.mapInArrow(score, types.StructType(plain.schema.fields + more)).toDF(
        *names, *added
    )
