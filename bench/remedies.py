"""Races in remedies."""

from functools import partial
from typing import Any

import cvxpy as cp
import numpy as np
import oxonfair
import pandas as pd
from common import (
    ACS,
    ACS_CODES,
    ACS_NUMBERS,
    Limit,
    Race,
    Rows,
    adult,
    command_line,
    cost,
    execute,
    parquet,
    seconds,
    solver_alone,
    synthetic,
)
from error_parity import RelaxedThresholdOptimizer
from fairlearn.postprocessing import ThresholdOptimizer
from fairlearn.preprocessing import CorrelationRemover
from fairlearn.reductions import EqualizedOdds, ExponentiatedGradient, TruePositiveRateParity
from fits import acs_encoder
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression

import evenhand

ACS_ROLES: dict[str, Any] = {
    "label": "PINCP",
    "group": "SEX",
    "feature": ACS_NUMBERS + ACS_CODES,
    "categorical": ACS_CODES,
}


class Given(BaseEstimator):  # type: ignore[misc]
    """A fitted model whose scores are its one feature."""

    fitted_ = True

    def fit(self, x: Any, y: Any) -> "Given":
        return self

    def predict(self, x: Any) -> Any:
        return x[:, 0]


def thresholds() -> Rows:
    table = synthetic(1_000_000)[["g", "y", "s"]]
    s, y, g = table[["s"]].to_numpy(), table.y.to_numpy(), pd.factorize(table.g)[0]
    options: dict[str, Any] = {
        "label": "y",
        "group": "g",
        "score": "s",
        "method": "thresholds",
        "tolerance": 0.02,
        "test_size": 0,
    }
    parity = "true_positive_rate_parity"
    relaxed = RelaxedThresholdOptimizer(
        predictor=Given().predict, constraint=parity, tolerance=0.02
    )
    one_point = seconds(lambda: relaxed.fit(s, y, group=g))
    optimizer = ThresholdOptimizer(estimator=Given(), prefit=True, constraints=parity, tol=0.02)

    def oxon() -> None:
        predictor = oxonfair.FairPredictor(None, oxonfair.DataDict(y, np.hstack([1 - s, s]), g))
        predictor.fit(
            oxonfair.group_metrics.accuracy, oxonfair.group_metrics.equal_opportunity, 0.02
        )

    search = sum(solver_alone("fit", parquet(table, "scores"), **options))
    yield Race("`thresholds`, 1M rows, 5 groups", search, "error-parity", one_point, 5)
    work = "The same by `fit` from pandas, with its audits of remedy and baseline"
    ours = seconds(lambda: evenhand.fit(table, **options))
    yield Race(work, ours, "error-parity, no audit", one_point, 5)
    yield Race(
        work, ours, "Fairlearn", seconds(lambda: optimizer.fit(s, y, sensitive_features=g)), None
    )
    work, ours = (
        "Its 50-point frontier",
        seconds(lambda: evenhand.frontier(table, points=50, **options)),
    )
    yield Race(work, ours, "error-parity, one point", one_point, 1)
    yield Race(work, ours, "OxonFair", seconds(oxon), None)


class SparseLogistic(LogisticRegression):  # type: ignore[misc]
    """Fairlearn's reductions take only dense rows; this hands them to the solver as sparse ones."""

    def fit(self, x: Any, y: Any, sample_weight: Any = None) -> Any:
        return super().fit(sparse.csr_matrix(x), y, sample_weight)


def acs_arrays(rows: int) -> tuple[Any, Any, Any]:
    table = pd.read_parquet(ACS).head(rows)
    return (
        acs_encoder().fit_transform(table).toarray(),
        table.PINCP.astype(int).to_numpy(),
        table.SEX.to_numpy(),
    )


def constrained() -> Rows:
    x, y, g = acs_arrays(50_000)
    table = pd.read_parquet(ACS).head(50_000)
    options: dict[str, Any] = {
        "method": "constrained",
        "criterion": "equalized_odds",
        "tolerance": 0.01,
        "test_size": 0,
    }
    reduction = ExponentiatedGradient(
        SparseLogistic(solver="newton-cholesky"), EqualizedOdds(difference_bound=0.01)
    )
    ours = seconds(lambda: evenhand.fit(table, **ACS_ROLES, **options))
    theirs = seconds(lambda: reduction.fit(x, y, sensitive_features=g))
    yield Race(
        "`constrained`, equalized odds at 0.01, 50,000 ACS rows",
        ours,
        "Fairlearn `ExponentiatedGradient`",
        theirs,
        50,
    )


def fairlearn_fold(x: Any, y: Any, g: Any) -> None:
    """What Fairlearn has of our comparison, with the settings that we try, on one set of rows."""
    learner = partial(SparseLogistic, solver="newton-cholesky")
    baseline = learner().fit(x, y)
    for weights in np.random.default_rng(0).uniform(0.5, 2, (10, len(y))):  # the three weightings
        learner().fit(x, y, weights)
    for amount in 0.25, 0.5, 0.75, 1:
        moved = CorrelationRemover(sensitive_feature_ids=[0], alpha=amount).fit_transform(
            np.column_stack([g, x])
        )
        LogisticRegression(solver="newton-cholesky").fit(moved, y)
    for bound in 0.05, 0.025, 0.0125:
        optimizer = ThresholdOptimizer(
            estimator=baseline, prefit=True, constraints="true_positive_rate_parity", tol=bound
        )
        optimizer.fit(x, y, sensitive_features=g)
        ExponentiatedGradient(learner(), TruePositiveRateParity(difference_bound=bound)).fit(
            x, y, sensitive_features=g
        )


def comparison() -> Rows:
    taken, megabytes = cost(command_line("compare", ACS, **ACS_ROLES))
    sizes = [5000, 20_000]
    times = [seconds(partial(fairlearn_fold, *acs_arrays(rows)), 0) for rows in sizes]
    five_folds = 5 * np.polyval(np.polyfit(sizes, times, 1), 332_900 * 0.7 * 0.8)
    yield Race(
        "Default `compare`, all of ACS, whole process",
        taken,
        "Fairlearn, extended from 5,000 and 20,000 rows",
        five_folds,
        50,
    )
    yield Limit("The same: memory", megabytes, 2000, " MB")


def sampled_pairs_problem(table: pd.DataFrame) -> Any:
    """The paper's problem at one lambda: the individual penalty over 2·min(n1, n2) drawn pairs."""
    features = table.drop(columns=["g", "y"])
    numbers = features.select_dtypes("number")
    features[numbers.columns] = (numbers - numbers.mean()) / numbers.std(ddof=0)
    x, y = sparse.csr_matrix(pd.get_dummies(features).to_numpy(float)), table.y.to_numpy()
    members = [np.flatnonzero(table.g == group) for group in table.g.unique()]
    pairs = 2 * min(map(len, members))
    one, other = (np.random.default_rng(len(rows)).choice(rows, pairs) for rows in members)
    slopes, intercept = cp.Variable(x.shape[1]), cp.Variable()
    s = x @ slopes + intercept
    loss = (cp.sum(cp.logistic(s) - cp.multiply(y, s)) + cp.sum_squares(slopes) / 2) / len(y)
    penalty = cp.sum_squares((x[one] - x[other])[y[one] == y[other]] @ slopes) / pairs
    return cp.Problem(cp.Minimize(loss + 0.1 * penalty))


def convex() -> Rows:
    table = adult()
    data = parquet(table, "adult")
    options: dict[str, Any] = {"label": "y", "group": "g", "test_size": 0}
    for penalty in "individual", "group", "hybrid":
        encoding, baseline, path = solver_alone(
            "frontier", data, method="convex", penalty=penalty, **options
        )
        fits = (encoding + baseline + path) / (encoding + baseline)
        yield Limit(f"20-point path on Adult, {penalty} penalty, in baseline fits", fits, 8, "x")
    ours = seconds(
        partial(execute, command_line("frontier", data, penalty="individual", **options))
    )
    whole_fit = seconds(partial(execute, command_line("fit", data, **options)))
    yield Limit("The whole `frontier` process, in whole `fit` processes", ours / whole_fit, 8, "x")
    theirs = seconds(lambda: sampled_pairs_problem(table).solve(cp.CLARABEL))
    yield Race(
        "The whole `frontier` process",
        ours,
        "CVXPY on sampled pairs, 20 times one point",
        20 * theirs,
        100,
    )

    options |= {"label": "real", "task": "regression", "feature": "x*", "penalty": "individual"}
    small, large = (
        seconds(
            partial(execute, command_line("frontier", parquet(synthetic(rows), "real"), **options)),
            5,
        )
        for rows in (100_000, 1_000_000)
    )
    yield Limit(
        "`frontier` with a real label: time for 1M rows over that for 100,000",
        large / small,
        12,
        "x",
    )
