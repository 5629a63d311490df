"""scikit-learn estimators over `fit` and `predict`."""

from __future__ import annotations

import inspect
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pyarrow as pa
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_array

from evenhand._columns import Column
from evenhand._errors import InputError
from evenhand._estimator_base import ROUTED, FairEstimator
from evenhand._settings import OPTIONS, as_text, describe

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from typing_extensions import Self

    from evenhand._types import Name, Value, Values

_SHARED_HELP = """
`fit(X, y, sensitive_features=...)` takes the groups, and a remedy acts on their intersection.
With metadata routing on, they are requested by default. A model that decides by group needs them
in `predict` too. Every column of `X` is a feature, and every row is trained on.

Attributes
----------
model_ : Model
    To save, or to audit new people with.
result_ : Fit
    The audit of the training rows, and the notes.
coef_, intercept_, coef_names_
    In the features' own units, for one linear model of our own.

Parameters
----------
estimator : scikit-learn estimator
    Trained on the encoded features in place of logistic or linear regression.
"""


@dataclass(kw_only=True, repr=False, eq=False)
class FairClassifier(ClassifierMixin, FairEstimator):  # type: ignore[misc]
    """A binary classifier with a remedy. Without one, it is logistic regression.

    The positive outcome is `classes_[1]`, unless `positive` names the other. As elsewhere in
    scikit-learn, `class_weight` works by itself: it stands for the method of that name.
    """

    positive: Value | None = None
    threshold: float | None = None
    costs: Value | None = None
    id: Name | None = None
    oversample_group: Value | None = None
    oversample_label: Value | None = None
    oversample_by: float | None = None
    oversample_noise: float | None = None
    class_weight: Values | None = None
    flip_group: Value | None = None
    flip_column: Name | None = None
    flip_quantile: float | None = None
    bound: float | None = None
    aim: float | None = None

    ratio: float | None = None
    ratio_for: Values | None = None

    certify: bool | None = None
    randomize: bool | None = None
    exact: bool | None = None
    floor: float | None = None

    __metadata_request__predict_proba: ClassVar = ROUTED

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, sensitive_features: Any = None
    ) -> Self:
        table = self._features(X, fitting=True)
        name, y = self._labels(y, table)
        classes = np.unique(y)
        kind = type_of_target(classes, input_name="y", raise_unknown=True)
        if kind == "continuous":
            raise InputError("Unknown label type: continuous. For real labels use FairRegressor.")
        if kind != "binary":
            raise InputError(f"Only binary classification is supported, and y is {kind}.")
        if len(classes) < 2:
            raise InputError("y holds only one class, so there is nothing to learn.")
        texts = [as_text(each) for each in classes]
        coded = pa.DictionaryArray.from_arrays((y == classes[1]).view(np.int8), texts)
        options: dict[str, Any] = {"positive": texts[1] if self.positive is None else self.positive}
        if self.class_weight is not None and self.method is None:
            options["method"] = "class-weight"
        label = Column(name, lambda: coded)
        self._fit(table, label, sample_weight, sensitive_features, **options)
        self.classes_ = classes
        self._second_is_positive = self.result_.outcomes[1]["values"] == [texts[1].strip()]
        return self

    def predict(self, X: Any, *, sensitive_features: Any = None) -> NDArray[Any]:
        """The decisions. A remedy may act here, after `predict_proba`."""
        decisions = self._predict(X, sensitive_features).decision
        second = decisions == self.model_.outcomes[self._second_is_positive]
        return np.asarray(self.classes_[second.view(np.int8)])

    def predict_proba(self, X: Any, *, sensitive_features: Any = None) -> NDArray[np.float64]:
        """The model's scores, in the order of `classes_`."""
        scores = self._predict(X, sensitive_features).score
        both = [1 - scores, scores]
        return np.column_stack(both if self._second_is_positive else both[::-1])

    def score(
        self, X: Any, y: Any, sample_weight: Any = None, *, sensitive_features: Any = None
    ) -> float:
        """The accuracy of `predict`."""
        found = self.predict(X, sensitive_features=sensitive_features)
        return float(accuracy_score(y, found, sample_weight=sample_weight))

    @property
    def coef_(self) -> NDArray[np.float64]:
        """Of the log odds of `classes_[1]`."""
        coefficients = np.array([list(self._linear_terms()[0].values())])
        return coefficients if self._second_is_positive else -coefficients

    @property
    def intercept_(self) -> NDArray[np.float64]:
        intercept = np.array([self._linear_terms()[1]])
        return intercept if self._second_is_positive else -intercept


@dataclass(kw_only=True, repr=False, eq=False)
class FairRegressor(RegressorMixin, FairEstimator):  # type: ignore[misc]
    """A regressor with a remedy. Without one, it is ridge regression."""

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, sensitive_features: Any = None
    ) -> Self:
        table = self._features(X, fitting=True)
        name, y = self._labels(y, table)
        values = pa.array(check_array(y, ensure_2d=False, dtype=np.float64, input_name="y"))
        label = Column(name, lambda: values)
        self._fit(table, label, sample_weight, sensitive_features, task="regression")
        return self

    def predict(self, X: Any, *, sensitive_features: Any = None) -> NDArray[np.float64]:
        return self._predict(X, sensitive_features).score

    def score(
        self, X: Any, y: Any, sample_weight: Any = None, *, sensitive_features: Any = None
    ) -> float:
        """The R² of `predict`."""
        found = self.predict(X, sensitive_features=sensitive_features)
        return float(r2_score(y, found, sample_weight=sample_weight))

    @property
    def coef_(self) -> NDArray[np.float64]:
        return np.array(list(self._linear_terms()[0].values()))

    @property
    def intercept_(self) -> float:
        return self._linear_terms()[1]


for _class in (FairClassifier, FairRegressor):
    _options = describe(field.name for field in fields(_class) if field.name in OPTIONS)
    _class.__doc__ = f"{inspect.cleandoc(_class.__doc__ or '')}\n{_SHARED_HELP}{_options}"
