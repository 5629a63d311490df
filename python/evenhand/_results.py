"""What the commands return."""

from __future__ import annotations

import json
import operator
import os
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pyarrow as pa

from evenhand import _calls, _native
from evenhand._errors import InputError
from evenhand._frames import Json, first_criterion, gap_rows, group_rows, model_row
from evenhand._record import Record
from evenhand._settings import as_settings, as_text, is_several, takes_options

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import NDArray
    from typing_extensions import Unpack

    from evenhand._keywords import PredictOptions
    from evenhand._types import Data, Path


def _frame(rows: list[Json]) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(rows)


class Model:
    """A fitted model, from `fit`, `compare`, `frontier` or `load`. It can be pickled."""

    def __init__(self, native: _native.Model) -> None:
        self._native = native

    @property
    def method(self) -> str:
        return self._native.settings["method"][0]

    @property
    def features(self) -> list[str]:
        """The columns that it reads, apart from groups and scores."""
        return self._native.features

    @property
    def needs_group(self) -> bool:
        """Whether it reads a person's group when it predicts."""
        return self._native.needs_group

    @property
    def outcomes(self) -> list[Any]:
        """The negative decision and then the positive one; empty for regression."""
        return list(pa.table(self._native.outcomes())["decision"].to_pylist())

    @takes_options("predict")
    def predict(self, data: Data = None, **options: Unpack[PredictOptions]) -> Predictions:
        """Scores new people: one row out for each row in, in order."""
        return Predictions(_calls.run("predict", data, options, self._native))

    def save(self, path: Path) -> None:
        """Writes the file that `load` and the program's `--model` read.

        A model of your own estimator has no such file; pickle it instead.
        """
        self._native.save(os.fsdecode(path))

    def __repr__(self) -> str:
        return f"<evenhand.Model: {self.method}, {len(self.features)} features>"


class _Outcome(Record):
    def __init__(self, finished: _calls.Finished) -> None:
        self._finished = finished

    @cached_property
    def _json(self) -> dict[str, Any]:  # type: ignore[override]
        return self.to_dict()

    def to_dict(self) -> dict[str, Any]:
        """As plain dicts and lists: what the program prints with `--json`."""
        return dict(json.loads(self.to_json()))

    def to_json(self) -> str:
        return self._finished.result.json()

    @property
    def notes(self) -> list[str]:
        """What the program would write to standard error."""
        return self._finished.result.notes()


class Result(_Outcome):
    """The keys of the program's JSON are its attributes: `result.rows.used`."""

    def to_pandas(self) -> pd.DataFrame:
        """One row for each group, with each metric and its `_low` and `_high` limits."""
        return _frame(group_rows(self._json))

    def save_report(self, path: Path, *, min_cell: int | None = None) -> None:
        """Writes the report as .html or .md. It hides groups of fewer than `min_cell` people."""
        settings = {"min-cell": self._finished.min_cell}
        settings |= as_settings({"report": path, "min_cell": min_cell})
        call = _native.Call(self["command"], settings)
        call.write_report(self._finished.result, self._finished.inputs)

    def __repr__(self) -> str:
        notes = "".join(f"\nNote: {note}" for note in self.notes)
        return self._finished.result.text().rstrip("\n") + notes

    def _repr_html_(self) -> str:
        return self._finished.result.html()


class Exploration(Result):
    """The result of `explore`."""


class Audit(Result):
    """The result of `audit`."""

    @property
    def status(self) -> int:
        """0; or with `gate=True`, 3 if a gap exceeds a limit, else 4 if one is unclear."""
        return self._finished.result.status

    def gap(self, criterion: str | None = None, group: str | list[str] | None = None) -> Record:
        """A gap's `value`, `low`, `high` and `verdict`.

        By default it is that of the audit's first criterion, between the intersections of all its
        group columns.
        """
        columns = [as_text(each) for each in (group or [] if is_several(group) else [group])]
        groupings = [
            grouping
            for grouping in self._json["groupings"]
            if group is None or sorted(grouping["columns"]) == sorted(columns)
        ]
        if not groupings:
            raise InputError(f"This audit has no grouping by {group!r}.")
        gaps = groupings[-1]["gaps"]
        name = criterion or first_criterion(self._json)
        if name not in gaps:
            raise InputError(f"This audit has no gap {name!r}, only {', '.join(gaps)}.")
        return Record(gaps[name])

    def to_pandas(self, table: Literal["groups", "gaps"] = "groups") -> pd.DataFrame:
        """One row for each group or each gap, and with several thresholds for each of them."""
        if table not in ("groups", "gaps"):
            raise InputError(f"The table is 'groups' or 'gaps', not {table!r}.")
        rows_of = group_rows if table == "groups" else gap_rows
        audits = self._json.get("thresholds")
        if not audits:
            return _frame(rows_of(self._json))
        return _frame([{"threshold": a["threshold"]} | row for a in audits for row in rows_of(a)])


class Fit(Result):
    """The result of `fit`. `model` is the model itself, and `result["model"]` describes it."""

    @property
    def model(self) -> Model:
        assert self._finished.result.model is not None
        return Model(self._finished.result.model)

    @property
    def coefficients(self) -> dict[str, Any] | None:
        """By name, in the features' own units; None unless the model is one of our linear ones."""
        found = self["model"]["coefficients"]
        return None if found is None else dict(found.to_dict())

    def to_pandas(self) -> pd.DataFrame:
        """One row for each group of the training rows and of the test rows."""
        parts = [part for part in ("train", "test") if self._json[part]]
        return _frame([{"rows": p} | row for p in parts for row in group_rows(self._json[p])])


class Comparison(Result):
    """The result of `compare`."""

    @property
    def model(self) -> Model | None:
        """The recommended model, if there is one."""
        found = self._finished.result.model
        return None if found is None else Model(found)

    def model_of(self, method: str) -> Model:
        """The model of any candidate, as it was compared. Nothing is fitted again."""
        return Model(self._finished.result.model_of(method))

    def to_pandas(self) -> pd.DataFrame:
        """One row for each candidate."""
        chosen = self._json["recommendation"]["method"]
        return _frame(
            [
                {"method": entry["method"], "recommended": entry["method"] == chosen}
                | model_row(self._json, entry, ("validation", "test"))
                for entry in self._json["candidates"]
            ]
        )


class Frontier(Result):
    """The result of `frontier`."""

    def model_at(self, point: int) -> Model:
        """The model of `points[point]`. Nothing is fitted again."""
        count = len(self._json["points"])
        if not -count <= operator.index(point) < count:
            raise IndexError(f"There is no point {point}; they run from 0 to {count - 1}.")
        return Model(self._finished.result.model_at(operator.index(point) % count))

    def to_pandas(self) -> pd.DataFrame:
        """One row for each point."""
        return _frame(
            [
                {key: entry[key] for key in ("strength", "price_of_fairness")}
                | model_row(self._json, entry, ("train", "validation", "test"))
                for entry in self._json["points"]
            ]
        )


class Predictions(_Outcome):
    """The result of `predict`. Polars, DuckDB and PyArrow read it as an Arrow stream."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        if self._finished.sink is None:
            raise InputError("These predictions were written to `output`, and not kept in memory.")
        return self._finished.sink.__arrow_c_stream__(requested_schema)

    def to_arrow(self) -> Any:
        """A `pyarrow.Table` of the id, if there is one, `score` and `decision`."""
        return pa.RecordBatchReader.from_stream(self).read_all()

    def to_pandas(self) -> pd.DataFrame:
        """As `to_arrow`, with the index of the frame that was scored."""
        frame: pd.DataFrame = self.to_arrow().to_pandas()
        return frame if self._finished.index is None else frame.set_axis(self._finished.index)

    @property
    def score(self) -> NDArray[np.float64]:
        """The probability of the positive outcome, or the prediction of a real label."""
        return np.array(self.to_arrow()["score"])

    @property
    def decision(self) -> NDArray[Any]:
        """In the label's own values."""
        return np.array(self.to_arrow()["decision"])

    def __repr__(self) -> str:
        return f"<evenhand.Predictions: {self._json['rows']['used']:,} rows>"
