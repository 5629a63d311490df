import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from fairlearn import metrics as fairlearn
from lightgbm import LGBMClassifier
from program import run
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    check_estimator,
)

import evenhand
from evenhand import FairClassifier, FairRegressor

FEATURES = ["income", "debt", "years"]


@pytest.fixture
def xys(loans):
    return loans[FEATURES], loans["repaid"], loans["sex"]


@pytest.mark.filterwarnings("ignore::evenhand.Note", "ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", [FairClassifier(), FairRegressor()], ids=str)
def test_scikit_learn_s_own_checks_pass(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}
    # scikit-learn skips this one for every estimator unless SCIPY_ARRAY_API is set.
    assert {r["check_name"] for r in results if r["status"] != "passed"} <= {
        "check_array_api_input"
    }
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


def test_the_baseline_is_scikit_learn_s_logistic_regression(loans, xys):
    X, y, _ = xys
    ours = FairClassifier(l2=2, scale="none").fit(X, y, loans["weight"])
    theirs = LogisticRegression(C=0.5, solver="newton-cholesky", tol=1e-12)
    theirs.fit(X, y, loans["weight"])
    np.testing.assert_allclose(ours.coef_, theirs.coef_, rtol=1e-6)
    np.testing.assert_allclose(ours.intercept_, theirs.intercept_, rtol=1e-6)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-7)


def test_the_regression_baseline_is_ridge(loans):
    ours = FairRegressor(l2=3, scale="none").fit(loans[FEATURES], loans["amount"])
    theirs = Ridge(alpha=3).fit(loans[FEATURES], loans["amount"])
    np.testing.assert_allclose(ours.coef_, theirs.coef_, rtol=1e-7)
    assert ours.intercept_ == pytest.approx(theirs.intercept_)


def test_naming_the_first_class_positive_changes_no_column_s_meaning(xys):
    X, y, _ = xys
    words = y.map({0: "no", 1: "yes"})
    usual, turned = FairClassifier().fit(X, words), FairClassifier(positive="no").fit(X, words)
    assert (usual.model_.outcomes, turned.model_.outcomes) == (["no", "yes"], ["yes", "no"])
    np.testing.assert_allclose(turned.predict_proba(X), usual.predict_proba(X), atol=1e-8)
    np.testing.assert_allclose(turned.coef_, usual.coef_, rtol=1e-6)
    assert (turned.predict(X) == usual.predict(X)).all()


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_every_layout_of_x_gives_the_same_model(dtype):
    random = np.random.default_rng(0)
    X = random.normal(size=(40_001, 3)).astype(dtype)
    y = X @ [1, -2, 0.5] + random.normal(size=len(X)) > 0
    expected = FairClassifier().fit(np.asfortranarray(X), y).coef_
    for layout in (X, pd.DataFrame(X), pl.DataFrame(X), sparse.csr_array(X), X.tolist()):
        assert (FairClassifier().fit(layout, y).coef_ == expected).all()


def test_a_remedy_without_groups_is_an_error(xys):
    with pytest.raises(evenhand.InputError, match="pass `sensitive_features` to fit"):
        FairClassifier(method="reweigh").fit(*xys[:2])


def test_a_model_that_decides_by_group_asks_for_it(xys):
    X, y, sex = xys
    fitted = FairClassifier(method="thresholds").fit(X, y, sensitive_features=sex)
    with pytest.raises(evenhand.InputError, match="decides by group"):
        fitted.predict(X)


def test_misaligned_series_are_refused(xys):
    X, y, sex = xys
    for labels, groups in ((y[::-1], sex), (y, sex[::-1])):
        with pytest.raises(evenhand.InputError, match="index"):
            FairClassifier().fit(X, labels, sensitive_features=groups)


@pytest.mark.parametrize("method", ["reweigh", "decorrelate", "repair", "convex", "thresholds"])
def test_a_prediction_does_not_depend_on_the_batch(loans, method):
    X, sex = loans[[*FEATURES, "region"]], loans["sex"]
    fitted = FairClassifier(method=method).fit(X, loans["repaid"], sensitive_features=sex)
    fitted = pickle.loads(pickle.dumps(fitted))
    for predict in (fitted.predict, fitted.predict_proba):
        together = predict(X, sensitive_features=sex)
        alone = [predict(X[i : i + 1], sensitive_features=sex[i : i + 1])[0] for i in range(20)]
        assert (together[:20] == np.array(alone)).all()


def test_a_group_column_in_x_stays_a_feature_unless_it_is_named_as_the_group(loans):
    X, y = loans[[*FEATURES, "sex"]], loans["repaid"]
    routed = FairClassifier(method="thresholds").fit(X, y, sensitive_features=X["sex"])
    named = FairClassifier(method="thresholds", group="sex").fit(X, y)
    assert (routed.model_.features, named.model_.features) == (list(X), FEATURES)
    assert (routed.predict(X) == routed.predict(X, sensitive_features=X["sex"])).all()
    assert named.coef_[0, -1] == 0


def test_several_sensitive_columns_act_as_their_intersection(loans, xys):
    X, y, _ = xys
    groups = loans[["sex", "region"]]
    fitted = FairClassifier(method="thresholds", criterion="demographic_parity", bound=0.03)
    decisions = fitted.fit(X, y, sensitive_features=groups).predict(
        X, sensitive_features=groups[["region", "sex"]]
    )
    assert np.ptp(pd.Series(decisions).groupby([groups.sex, groups.region]).mean()) <= 0.03 + 1e-12


def test_a_saved_estimator_works_on_the_command_line(loans, xys, tmp_path):
    X, y, sex = xys
    fitted = FairClassifier(method="thresholds").fit(X, y, sensitive_features=sex)
    fitted.model_.save(tmp_path / "model.json")
    loans.to_parquet(tmp_path / "loans.parquet")
    output = tmp_path / "out.parquet"
    run("predict", tmp_path / "loans.parquet", model=tmp_path / "model.json", output=output)
    assert (pd.read_parquet(output)["decision"] == fitted.predict(X, sensitive_features=sex)).all()


def test_a_search_routes_the_groups_through_a_pipeline(xys):
    X, y, sex = xys
    fair = FairClassifier(method="thresholds", criterion="demographic_parity")
    pipeline = make_pipeline(StandardScaler(), fair)
    folds = list(KFold(2).split(X))
    with sklearn.config_context(enable_metadata_routing=True):
        search = GridSearchCV(
            pipeline,
            {"fairclassifier__bound": [0.01, 0.5]},
            scoring=evenhand.scorer("demographic_parity"),
            cv=folds,
            error_score="raise",
        ).fit(X, y, sensitive_features=sex)
        accuracy = cross_val_score(pipeline, X, y, params={"sensitive_features": sex}, cv=2)
        train, test = folds[0]
        pipeline.set_params(**search.best_params_)
        pipeline.fit(X.iloc[train], y[train], sensitive_features=sex[train])
        decisions = pipeline.predict(X.iloc[test], sensitive_features=sex[test])
    gap = fairlearn.demographic_parity_difference(y[test], decisions, sensitive_features=sex[test])
    assert search.best_params_ == {"fairclassifier__bound": 0.01}
    assert search.cv_results_["split0_test_score"][0] == pytest.approx(-gap)
    assert accuracy.min() > 0.6


def test_scorers_serve_any_estimator(loans, xys):
    X, y, sex = xys
    plain = LogisticRegression().fit(X, y)
    odds = fairlearn.equalized_odds_difference(y, plain.predict(X), sensitive_features=sex)
    aucs = [roc_auc_score(y[sex == s], plain.predict_proba(X[sex == s])[:, 1]) for s in "fm"]
    ridge = Ridge().fit(X, loans["amount"])
    means = pd.Series(ridge.predict(X)).groupby(sex).mean()
    for criterion, fitted, labels, gap in [
        ("equalized_odds", plain, y, odds),
        ("auc_parity", plain, y, np.ptp(aucs)),
        ("mean_parity", ridge, loans["amount"], np.ptp(means)),
    ]:
        found = evenhand.scorer(criterion)(fitted, X, labels, sensitive_features=sex)
        assert found == pytest.approx(-gap)
    with pytest.raises(evenhand.InputError, match="sensitive_features"):
        evenhand.scorer("equalized_odds")(plain, X, y)


def test_a_scorer_finds_its_groups_in_x_without_routing(loans):
    X, y = loans[[*FEATURES, "sex"]], loans["repaid"]
    fitted = FairClassifier(group="sex").fit(X, y)
    gap = fairlearn.equal_opportunity_difference(y, fitted.predict(X), sensitive_features=X["sex"])
    assert evenhand.scorer("equal_opportunity", group="sex")(fitted, X, y) == pytest.approx(-gap)


@pytest.mark.parametrize("method", ["thresholds", "constrained"])
@pytest.mark.parametrize(
    "learner",
    [
        LGBMClassifier(n_estimators=20, num_leaves=4, verbose=-1, n_jobs=1),
        RandomForestClassifier(10, min_samples_leaf=30, random_state=0),
    ],
    ids=["lightgbm", "forest"],
)
def test_a_remedy_wraps_the_user_s_learner(xys, learner, method):
    X, y, sex = xys

    def gap(**options):
        fair = FairClassifier(estimator=learner, criterion="demographic_parity", **options)
        fair = pickle.loads(pickle.dumps(fair.fit(X, y, sensitive_features=sex)))
        assert not hasattr(fair, "coef_")
        decisions = fair.predict(X, sensitive_features=sex)
        return fairlearn.demographic_parity_difference(y, decisions, sensitive_features=sex)

    assert gap() > 0.15
    assert gap(method=method, bound=0.04, exact=True) <= 0.04 + 1e-12


def test_a_regressor_wraps_the_user_s_learner(loans):
    X, y, sex = loans[FEATURES], loans["amount"], loans["sex"]

    def gap(method):
        fair = FairRegressor(method=method, estimator=HistGradientBoostingRegressor(max_iter=30))
        found = fair.fit(X, y, sensitive_features=sex).predict(X, sensitive_features=sex)
        return np.ptp(pd.Series(found).groupby(sex).mean())

    assert gap("repair") < 0.2 * gap("baseline")


def test_every_column_of_x_is_kept(xys):
    X, y, s = xys
    X = X.assign(case_id=range(len(X)), day="2024-03-27", leak=y, twin=np.asarray(s))
    X["name"] = X.case_id.map("person {}".format)
    with pytest.warns(evenhand.Note, match="case_id"):
        fitted = FairClassifier().fit(X, y, sensitive_features=s)
    assert fitted.model_.features == list(X.columns)
