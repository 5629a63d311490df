"""The program's commands as functions."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from evenhand import _native
from evenhand._calls import run
from evenhand._results import Audit, Comparison, Exploration, Fit, Frontier, Model, Predictions
from evenhand._settings import takes_options

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from evenhand import _keywords
    from evenhand._types import Data, Path


def load(path: Path) -> Model:
    """Reads a model that `Model.save` or the program's `--output` wrote."""
    os.stat(path)  # raises FileNotFoundError
    return Model(_native.Model.load(os.fsdecode(path)))


def _run_with_model(command: str, data: Data, model: Model | Path | None, options: Any) -> Any:
    if isinstance(model, Model):
        return run(command, data, options, model._native)
    if not isinstance(model, str | os.PathLike | None):
        raise TypeError(
            f"`model` must be a path or an evenhand.Model, not {type(model).__name__}. Give the "
            "decisions of any other model as `prediction`, or its scores as `score`."
        )
    return run(command, data, {**options, "model": model})


@takes_options("explore")
def explore(data: Data = None, **options: Unpack[_keywords.ExploreOptions]) -> Exploration:
    """Who is in this data, how do outcomes differ, and which columns reveal the group or label?

    `data` is a path, a pandas, Polars, PyArrow or DuckDB table, a dict of columns, or a NumPy
    matrix, whose columns are named x0, x1 and so on. A keyword that names a column, such as
    `label` or `group`, also takes its values as an array or Series.
    """
    return Exploration(run("explore", data, options))


@takes_options("audit")
def audit(
    data: Data = None,
    *,
    model: Model | Path | None = None,
    **options: Unpack[_keywords.AuditOptions],
) -> Audit:
    """Do these decisions, from any model, treat groups differently?

    The decisions come from `prediction`, `score` or `model`. `data` is as in `explore`, and may be
    left out if the columns are given as arrays: `audit(label=y, prediction=p, group=sex)`.
    """
    return Audit(_run_with_model("audit", data, model, options))


@takes_options("compare")
def compare(
    data: Data = None, *, estimator: Any = None, **options: Unpack[_keywords.CompareOptions]
) -> Comparison:
    """Which remedy should I use, and what does it cost?

    `data` is as in `explore`, and `estimator` as in `fit`.
    """
    return Comparison(run("compare", data, options, estimator=estimator))


@takes_options("frontier")
def frontier(
    data: Data = None, *, estimator: Any = None, **options: Unpack[_keywords.FrontierOptions]
) -> Frontier:
    """How does one method trade accuracy for fairness, and what is the Price of Fairness?

    `data` is as in `explore`, and `estimator` as in `fit`.
    """
    return Frontier(run("frontier", data, options, estimator=estimator))


@takes_options("fit")
def fit(
    data: Data = None, *, estimator: Any = None, **options: Unpack[_keywords.FitOptions]
) -> Fit:
    """Trains one method and audits it on held-out rows. The result's `model` predicts and saves.

    `data` is as in `explore`. `estimator` is a scikit-learn estimator, of which copies are trained
    on the encoded features in place of logistic or linear regression.
    """
    return Fit(run("fit", data, options, estimator=estimator))


@takes_options("predict")
def predict(
    data: Data = None,
    *,
    model: Model | Path | None = None,
    **options: Unpack[_keywords.PredictOptions],
) -> Predictions:
    """Scores new people with a model or a model file: one row out for each row in, in order."""
    return Predictions(_run_with_model("predict", data, model, options))
