"""A gap as a scikit-learn scorer."""

import inspect
from dataclasses import dataclass
from typing import Any

from sklearn.utils.metadata_routing import MetadataRequest, get_routing_for_object

from evenhand import _native
from evenhand._commands import audit
from evenhand._errors import InputError
from evenhand._settings import as_text, check_keywords


def _call_with_groups(estimator: Any, method: str, X: Any, sensitive_features: Any) -> Any:
    call = getattr(estimator, method)
    takes_groups = "sensitive_features" in inspect.signature(call).parameters or (
        get_routing_for_object(estimator).consumes(method, ["sensitive_features"])
    )
    if takes_groups and sensitive_features is not None:
        return call(X, sensitive_features=sensitive_features)
    return call(X)


@dataclass
class GapScorer:
    criterion: str
    options: dict[str, Any]

    def __call__(
        self,
        estimator: Any,
        X: Any,
        y: Any = None,
        *,
        sensitive_features: Any = None,
        sample_weight: Any = None,
    ) -> float:
        options: dict[str, Any] = self.options | {"criterion": self.criterion, "label": y}
        in_table = "group" in options
        if not in_table:
            if sensitive_features is None:
                raise InputError(
                    "The scorer got no `sensitive_features`. Turn on metadata routing and pass "
                    "them to fit, or name a column of X with scorer(..., group=...)."
                )
            options["group"] = sensitive_features
        if sample_weight is not None:
            options["weight"] = sample_weight

        basis = _native.criterion_basis(self.criterion)
        if basis == "regression":
            options["task"] = "regression"
        elif hasattr(estimator, "classes_"):
            options.setdefault("positive", estimator.classes_[-1])
        if basis == "scores":
            found = _call_with_groups(estimator, "predict_proba", X, sensitive_features)
            # A group's AUC is the same whichever class is called positive, if the scores agree.
            options |= {"score": found[:, 1], "positive": as_text(estimator.classes_[1])}
        else:
            options["prediction"] = _call_with_groups(estimator, "predict", X, sensitive_features)
        gap = audit(X if in_table else None, **options).gap().value
        return float("nan") if gap is None else -float(gap)

    def get_metadata_routing(self) -> Any:
        request = MetadataRequest(owner=type(self).__name__)
        for name in ("sensitive_features", "sample_weight"):
            request.score.add_request(param=name, alias=True)
        return request

    def _accept_sample_weight(self) -> bool:
        """scikit-learn's searches ask this when metadata routing is off."""
        return True


def scorer(criterion: str, **options: Any) -> GapScorer:
    """Minus the criterion's gap, so that higher is fairer, for `scoring=`. NaN if it is undefined.

    The groups are the `sensitive_features` that metadata routing brings, or the columns of X that
    `group` names; several make their intersection. `options` are those of `audit`. The positive
    outcome is the estimator's `classes_[1]`, unless `positive` names the other.
    """
    _native.criterion_basis(criterion)  # refuses a wrong name now, rather than in every fold
    check_keywords("audit", options)
    return GapScorer(criterion, options)
