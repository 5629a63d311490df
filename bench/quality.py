"""Held-out accuracy and gap of our remedies and the peers', asked for equal opportunity at 0.02.

Every tool gets the same 70/30 splits and a logistic model that does not see the group.
Usage: quality.py [SEEDS [FIRST]]
"""

import logging
import sys
import warnings
from collections.abc import Iterator

import numpy as np
import oxonfair
import pandas as pd
from common import adult, compas, dropout, parquet, program, show
from error_parity import RelaxedThresholdOptimizer
from fairlearn.postprocessing import ThresholdOptimizer
from fairlearn.reductions import ExponentiatedGradient, TruePositiveRateParity
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

BOUND = 0.02
OURS = ["baseline", "thresholds", "constrained"]
MATCHES = {
    "Fairlearn thresholds": "thresholds",
    "OxonFair": "thresholds",
    "error-parity": "thresholds",
    "Fairlearn reduction": "constrained",
}
Figures = dict[str, tuple[float, float]]


def peers(table: pd.DataFrame, seed: int) -> Figures:
    train, test = train_test_split(np.arange(len(table)), test_size=0.3, random_state=seed)
    features = table.drop(columns=["g", "y"])
    numbers = features.select_dtypes("number").columns
    known = features.iloc[train][numbers]
    features[numbers] = (features[numbers] - known.mean()) / known.std(ddof=0)
    x = pd.get_dummies(features).to_numpy(float)
    y, g = table.y.to_numpy(), pd.factorize(table.g)[0]
    learner = LogisticRegression(solver="newton-cholesky")
    model = learner.fit(x[train], y[train])

    thresholds = ThresholdOptimizer(
        estimator=model,
        prefit=True,
        constraints="true_positive_rate_parity",
        tol=BOUND,
        predict_method="predict_proba",
    ).fit(x[train], y[train], sensitive_features=g[train])
    oxon = oxonfair.FairPredictor(model, oxonfair.DataDict(y[train], x[train], g[train]))
    oxon.fit(oxonfair.group_metrics.accuracy, oxonfair.group_metrics.equal_opportunity, BOUND)
    relaxed = RelaxedThresholdOptimizer(
        predictor=lambda rows: model.predict_proba(rows)[:, 1],
        constraint="true_positive_rate_parity",
        tolerance=BOUND,
        seed=seed,
    )
    relaxed.fit(x[train], y[train], group=g[train])
    reduction = ExponentiatedGradient(learner, TruePositiveRateParity(difference_bound=BOUND))
    reduction.fit(x[train], y[train], sensitive_features=g[train])

    decisions = [
        thresholds.predict(x[test], sensitive_features=g[test], random_state=seed),
        oxon.predict(oxonfair.DataDict(y[test], x[test], g[test])),
        relaxed.predict(x[test], group=g[test]),
        reduction.predict(x[test], random_state=seed),
    ]
    positive = y[test] == 1
    return {
        name: (
            np.mean(p == y[test]),
            np.ptp(pd.Series(p[positive]).groupby(g[test][positive]).mean()),
        )
        for name, p in zip(MATCHES, map(np.asarray, decisions), strict=True)
    }


def ours(table: pd.DataFrame, seed: int) -> Figures:
    data, figures = parquet(table, "quality"), {}
    for method in OURS:
        # The peers keep every category, however rare.
        test = program(
            "fit", data, label="y", group="g", method=method, tolerance=BOUND, seed=seed, min_cell=0
        )["test"]
        gap = test["groupings"][0]["gaps"]["equal_opportunity"]["value"]
        figures[method] = (test["overall"]["metrics"]["accuracy"]["value"], gap)
    return figures


def summarise(name: str, runs: list[Figures]) -> Iterator[list[str]]:
    for method in [*OURS, *MATCHES]:
        figures = np.array([run[method] for run in runs])
        row = [name, method, *(f"{mean:.4f}" for mean in figures.mean(axis=0))]
        if method in OURS:
            yield [*row, "", "", ""]
            continue
        lead = np.array([run[MATCHES[method]] for run in runs]) - figures
        mean, error = lead.mean(axis=0), lead.std(axis=0, ddof=1) / np.sqrt(len(runs))
        words = [
            f"{'tie' if abs(m) <= 2 * e else 'ours' if m * sign > 0 else 'theirs'}"
            for m, e, sign in zip(mean, error, (1, -1), strict=True)
        ]
        yield [
            *row,
            *(f"{m:+.4f} ± {e:.4f}" for m, e in zip(mean, error, strict=True)),
            " / ".join(words),
        ]


def main(seeds: str = "10", first: str = "0") -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    tables = {"dropout": dropout(), "COMPAS": compas(), "Adult": adult()}
    rows = (
        row
        for name, table in tables.items()
        for row in summarise(
            name,
            [
                ours(table, seed) | peers(table, seed)
                for seed in range(int(first), int(first) + int(seeds))
            ],
        )
    )
    show(
        [
            "Data",
            "Method",
            "Accuracy",
            "Gap",
            "Our accuracy less theirs",
            "Our gap less theirs",
            "Better",
        ],
        rows,
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
