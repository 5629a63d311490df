"""A scikit-learn estimator behind the library's learner interface."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone, is_classifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from evenhand._errors import InputError, Refusal

Vector = NDArray[np.float64]


@dataclass
class Scorer:
    fitted: Any
    real: bool
    takes_sparse: bool
    #: None if the estimator does not say.
    converged: bool | None = None

    def __call__(self, rows: Any) -> Vector:
        found = self.fitted.predict(rows) if self.real else self.fitted.predict_proba(rows)[:, 1]
        scores = np.ascontiguousarray(found, dtype=np.float64).ravel()
        if len(scores) != rows.shape[0] or not np.isfinite(scores).all():
            name = type(self.fitted).__name__
            raise InputError(f"{name} did not give one finite score for each row.")
        return scores


def _weight_keyword(estimator: Any) -> str:
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        return f"{name}__{_weight_keyword(last)}"
    if not has_fit_parameter(estimator, "sample_weight"):
        name = type(estimator).__name__
        raise Refusal(f"The rows have weights, and {name}.fit takes no sample_weight.")
    return "sample_weight"


def _stopped_by_itself(fitted: Any) -> bool:
    """Whether an iterative estimator met its own test before its limit."""
    if isinstance(fitted, Pipeline):
        return _stopped_by_itself(fitted.steps[-1][1])
    steps, limit = getattr(fitted, "n_iter_", None), getattr(fitted, "max_iter", None)
    return steps is not None and limit is not None and bool(np.max(steps) < limit)


def _fit(estimator: Any, rows: Any, labels: NDArray[Any], weighting: dict[str, Any]) -> bool | None:
    """Fits it, and returns whether it converged. Its warnings reach the user as they would."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        estimator.fit(rows, labels, **weighting)
    for each in caught:
        warnings.warn_explicit(each.message, each.category, each.filename, each.lineno)
    if any(issubclass(each.category, ConvergenceWarning) for each in caught):
        return False
    return True if _stopped_by_itself(estimator) else None


class Learner:
    def __init__(self, estimator: Any) -> None:
        self.estimator = clone(estimator)
        self.takes_sparse = bool(get_tags(estimator).input_tags.sparse)

    def __call__(self, rows: Any, labels: Vector, weights: Vector | None, real: bool) -> Scorer:
        name = type(self.estimator).__name__
        if real and is_classifier(self.estimator):
            raise InputError(f"The task is regression, and {name} is a classifier.")
        if not real and not hasattr(self.estimator, "predict_proba"):
            raise InputError(
                f"{name} has no predict_proba. Give a classifier that has, or wrap this one in "
                "CalibratedClassifierCV."
            )
        fitted = clone(self.estimator)
        weighting = {} if weights is None else {_weight_keyword(fitted): weights}
        converged = _fit(fitted, rows, labels if real else labels.astype(np.int64), weighting)
        return Scorer(fitted, real, self.takes_sparse, converged)
