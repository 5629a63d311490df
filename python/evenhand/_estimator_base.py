"""What the two estimators share: X, y and the groups as one table for `fit` and `predict`."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from evenhand._calls import run
from evenhand._columns import Column
from evenhand._errors import InputError, Note
from evenhand._results import Fit, Model, Predictions
from evenhand._tables import Table, as_column, as_columns, as_table, is_frame

if TYPE_CHECKING:
    from collections.abc import Iterable

    from numpy.typing import NDArray

    from evenhand._types import Name, Values

_MOST_SPARSE_CELLS = 2**28
ROUTED = {"sensitive_features": True}
_VOCABULARY = {
    "give `group`": "pass `sensitive_features` to fit",
    "positive outcome": "positive class",
    "negative outcome": "negative class",
}


def _made_dense(matrix: Any) -> Any:
    if matrix.shape[0] * matrix.shape[1] > _MOST_SPARSE_CELLS:
        raise InputError(
            f"A sparse X is made dense, and the limit is {_MOST_SPARSE_CELLS:,} cells. Pass "
            "categories as columns of a data frame, without one-hot encoding."
        )
    return matrix.toarray(order="F")


def _warn_of(notes: list[str]) -> None:
    for note in notes:
        warnings.warn(note, Note, stacklevel=4)


@dataclass(kw_only=True, repr=False, eq=False)
class FairEstimator(BaseEstimator):  # type: ignore[misc]
    """Each field but `estimator` is the option of that name, and None is the library's default."""

    method: str | None = None
    estimator: Any = None
    criterion: str | Iterable[str] | None = None
    tolerance: float | None = None
    tolerance_for: Values | None = None
    confidence: float | None = None
    min_group: int | None = None
    min_cell: int | None = None
    effect: str | None = None
    protect: Values | None = None
    unknown: Values | None = None
    learner: str | None = None
    monotone: Values | None = None
    l2: float | str | None = None
    scale: str | None = None
    seed: int | None = None
    folds: int | None = None
    threads: int | None = None
    group: Name | Iterable[Name] | None = None
    remedy_group: Name | Iterable[Name] | None = None
    bands: Values | None = None
    names: Values | None = None
    feature: Name | Iterable[Name] | None = None
    ignore: Name | Iterable[Name] | None = None
    categorical: Name | Iterable[Name] | None = None
    amount: float | None = None
    group_weight: Values | None = None
    penalty: str | None = None
    lambda_: float | None = None
    separate: bool | None = None

    __metadata_request__fit: ClassVar = ROUTED
    __metadata_request__predict: ClassVar = ROUTED
    __metadata_request__score: ClassVar = ROUTED

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def _features(self, X: Any, fitting: bool) -> Table:
        if is_frame(X) and not isinstance(X, dict | np.ndarray):
            table = as_table(X)
            validate_data(self, X, reset=fitting, skip_check_array=True)
        else:
            X = validate_data(
                self,
                X,
                reset=fitting,
                dtype=None,
                accept_sparse=["csr", "csc"],
                ensure_all_finite=False,
                ensure_min_samples=2 if fitting else 1,
            )
            table = as_table(_made_dense(X) if sparse.issparse(X) else X)
        if fitting:
            self._feature_names = table.names
        # scikit-learn has checked the names, if both tables have them.
        named = zip(self._feature_names, table.columns, strict=True)
        table.columns = [column.renamed(name) for name, column in named]
        return table

    def _labels(self, y: Any, table: Table) -> tuple[str, NDArray[Any]]:
        if y is None:
            name = type(self).__name__
            raise InputError(f"{name} requires y to be passed, but the target y is None.")
        values = column_or_1d(y, warn=True)
        given = as_column(y, "y")
        table.check_alignment(given, "y")
        return given.names[0], check_array(values, ensure_2d=False, dtype=None, input_name="y")

    def _add_groups(self, table: Table, sensitive_features: Any) -> dict[str, Any]:
        """Returns the options that make them groups, while those that X holds stay features."""
        self._group_names: list[str] = []
        if sensitive_features is None:
            return {}
        if self.group is not None:
            raise InputError("Give the groups as `group` or as `sensitive_features`, not both.")
        groups = as_columns(sensitive_features, "sensitive_features")
        table.check_alignment(groups, "sensitive_features")
        own = {column.name: column for column in table.columns}
        for column in groups.columns:
            shared = column.name in own and column.equals(own[column.name])
            self._group_names.append(column.name if shared else table.add(column.name, column))
        options = {"group": self._group_names}
        if len(self._group_names) > 1 and self.remedy_group is None:
            options["remedy_group"] = self._group_names
        if self.feature is None and own.keys() & self._group_names:
            options["feature"] = list(own)
        return options

    def _fit(
        self, table: Table, label: Column, sample_weight: Any, sensitive_features: Any, **task: Any
    ) -> None:
        options = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "estimator"}
        options |= self._add_groups(table, sensitive_features) | task
        options["label"] = table.add(label.name, label)
        if sample_weight is not None:
            weights = as_column(sample_weight, "sample_weight")
            table.check_alignment(weights, "sample_weight")
            options["weight"] = table.add("sample_weight", weights.columns[0])
        options["test_size"] = 0
        try:
            done = run("fit", table, options, None, self.estimator, keeps_every_feature=True)
            self.result_ = Fit(done)
        except InputError as error:
            message = str(error)
            for ours, theirs in _VOCABULARY.items():
                message = message.replace(ours, theirs)
            error.args = (message,)
            raise
        self.model_: Model = self.result_.model
        _warn_of(self.result_.notes)

    def _predict(self, X: Any, sensitive_features: Any) -> Predictions:
        check_is_fitted(self)
        table = self._features(X, fitting=False)
        if self.model_.needs_group and self._group_names:
            self._restore_groups(table, sensitive_features)
        predictions = self.model_.predict(table, threads=self.threads)  # type: ignore[arg-type]
        _warn_of(predictions.notes)
        return predictions

    def _restore_groups(self, table: Table, sensitive_features: Any) -> None:
        own = {column.name: column for column in table.columns}
        if sensitive_features is None:
            if self.model_._native.decides_by_group and not own.keys() >= set(self._group_names):
                raise InputError(
                    "This model decides by group, so predicting needs `sensitive_features` too. "
                    "scikit-learn's own scorers do not pass it on: see docs/python.md."
                )
            return
        groups = as_columns(sensitive_features, "sensitive_features")
        table.check_alignment(groups, "sensitive_features")
        if len(groups.columns) != len(self._group_names):
            raise InputError(f"`sensitive_features` must hold the columns {self._group_names}.")
        if sorted(groups.names) == sorted(self._group_names):
            groups.columns.sort(key=lambda column: self._group_names.index(column.name))
        for name, column in zip(self._group_names, groups.columns, strict=True):
            if name not in own:
                table.add(name, column)
            elif not column.equals(own[name]):
                raise InputError(f"X and `sensitive_features` disagree about {name!r}.")

    def _linear_terms(self) -> tuple[dict[str, float], float]:
        check_is_fitted(self)
        found = self.result_.coefficients
        if found is None or any(isinstance(value, dict) for value in found.values()):
            raise AttributeError("This is not one linear model; see result_.to_dict()['model'].")
        intercept = found.pop("(intercept)")
        if found.keys() <= set(self._feature_names):
            found = {name: found.get(name, 0.0) for name in self._feature_names}
        return found, intercept

    @property
    def coef_names_(self) -> NDArray[Any]:
        """The columns of X if all are numbers without gaps, and otherwise the encoded ones."""
        return np.array(list(self._linear_terms()[0]), dtype=object)
