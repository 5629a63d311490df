"""The user's own estimator behind the library's learner interface."""

import pickle
import threading

import numpy as np
import pytest
from ensembles import FEATURES, shaped
from lightgbm import LGBMClassifier
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import evenhand

FIT = {"label": "repaid", "group": "sex", "feature": ["income", "debt", "region"]}
SEEN = []


class Watched(LogisticRegression):
    def fit(self, X, y, sample_weight=None):
        SEEN.append((threading.get_ident(), sparse.issparse(X)))
        return super().fit(X, y, sample_weight)

    def predict_proba(self, X):
        SEEN.append((threading.get_ident(), sparse.issparse(X)))
        return super().predict_proba(X)


class Broken(LogisticRegression):
    def fit(self, X, y, sample_weight=None):
        raise ZeroDivisionError("from the user's code")


@pytest.mark.parametrize("method", ["baseline", "reweigh", "decorrelate", "repair"])
@pytest.mark.parametrize("levels", [3, 60])
def test_scikit_learn_s_logistic_regression_matches_ours(loans, method, levels):
    loans["region"] = [f"r{row % levels}" for row in range(len(loans))]
    SEEN.clear()
    learner = Watched(solver="newton-cholesky", tol=1e-12)
    theirs = evenhand.fit(loans, method=method, estimator=learner, **FIT).model
    ours = evenhand.fit(loans, method=method, **FIT).model
    np.testing.assert_allclose(theirs.predict(loans).score, ours.predict(loans).score, atol=1e-6)
    assert SEEN[-1][1] == (levels == 60 and method != "decorrelate")


def test_it_is_called_on_the_calling_thread_alone(loans):
    SEEN.clear()
    found = evenhand.fit(loans, method="thresholds", estimator=Watched(), threads=4, **FIT)
    found.model.predict(loans.sample(200_000, replace=True, random_state=0), threads=4)
    assert {thread for thread, _ in SEEN} == {threading.get_ident()}


def test_compare_wraps_it_in_each_remedy_that_allows_it(loans):
    learner = LGBMClassifier(n_estimators=5, num_leaves=4, learning_rate=0.5, verbose=-1, n_jobs=1)
    found = evenhand.compare(loans, estimator=learner, folds=2, **FIT)
    assert {"reweigh", "constrained", "thresholds"} <= {each.method for each in found.candidates}
    assert "convex" in [each.method for each in found.skipped]
    assert all(each.model.coefficients is None for each in found.candidates)


def test_a_learner_without_weights_skips_only_the_remedies_that_need_them(loans):
    learner = make_pipeline(KNeighborsClassifier(25))
    found = evenhand.compare(loans, estimator=learner, method=["reweigh", "repair"], folds=2, **FIT)
    assert [each.method for each in found.candidates] == ["baseline", "repair"]
    assert "sample_weight" in found.skipped[0].reason


def test_its_exceptions_come_through(loans):
    with pytest.raises(ZeroDivisionError, match="user's code"):
        evenhand.compare(loans, estimator=Broken(), **FIT)
    with pytest.raises(evenhand.InputError, match="predict_proba"):
        evenhand.fit(loans, estimator=LinearSVC(), **FIT)


def test_its_model_has_no_model_file(loans, tmp_path):
    model = evenhand.fit(loans, estimator=LogisticRegression(), **FIT).model
    with pytest.raises(evenhand.InputError, match="your own learner"):
        model.save(tmp_path / "model.json")
    assert list(tmp_path.iterdir()) == []


def test_converged_says_what_happened_to_it(loans):
    def converged(learner):
        return evenhand.fit(loans, estimator=learner, **FIT)["model"]["converged"]

    assert converged(make_pipeline(LogisticRegression())) is True
    assert converged(KNeighborsClassifier()) is None
    with pytest.warns(ConvergenceWarning):
        cut_short = evenhand.fit(loans, estimator=LogisticRegression(max_iter=1), **FIT)
    assert cut_short["model"]["converged"] is False
    assert "stopped before it converged" in repr(pickle.loads(pickle.dumps(cut_short)))


def test_the_estimators_take_our_own_trees_beside_another_lightgbm():
    table = shaped("crossed")
    x, new = table[FEATURES], shaped("crossed", seed=1)
    LGBMClassifier(n_estimators=2, verbose=-1).fit(x[["x", "z"]], table.y)
    model = evenhand.FairClassifier(learner="trees", monotone={"x": "up"}, method="constrained")
    model.fit(x, table.y, sensitive_features=table.g)
    assert pickle.loads(pickle.dumps(model)).score(new[FEATURES], new.y) > 0.77
    assert not hasattr(model, "coef_")
    real = evenhand.FairRegressor(learner="auto").fit(x, table.real)
    assert real.score(new[FEATURES], new.real) > 0.9
