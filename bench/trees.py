"""Held-out accuracy and gap of the learners of trees, and of their peers, on the same splits.

Usage: trees.py [SEEDS [FIRST [plain|fair [DATA...]]]]
"""

import logging
import sys
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import tree_peers
from common import acs_income, adult, communities, compas, credit_default, dropout, show
from tree_peers import BOUND, Split

import evenhand

LEARNERS = ["linear", "additive", "trees", "auto"]
FAIR_PEERS = {
    "FairGBM": tree_peers.fair_gbm,
    "Fairlearn reduction": tree_peers.reduction,
    "OxonFair": tree_peers.inferred_groups,
}


def high_crime() -> pd.DataFrame:
    """The half of the communities with most crime. No constant was chosen on these data."""
    table = communities()
    return table.assign(y=(table.y > table.y.median()).astype(int))


PLAIN_DATA = {
    "dropout": dropout,
    "COMPAS": compas,
    "Adult": adult,
    "credit": credit_default,
    "ACS": acs_income,
}
FAIR_DATA = {"Adult": adult, "COMPAS": compas, "communities": high_crime, "ACS": acs_income}


def ours(table: pd.DataFrame, seed: int, **options: Any) -> tuple[float, float]:
    features = [name for name in table if name not in ("g", "y")]
    test = evenhand.fit(table, label="y", group="g", feature=features, seed=seed, **options).test
    return test.overall.metrics.accuracy.value, test.groupings[0].gaps.equal_opportunity.value


def theirs(peer: Callable[[Split], Any], rows: Split) -> tuple[float, float]:
    decisions = pd.Series(np.asarray(peer(rows), float))
    positive = rows.new_y == 1
    rates = decisions[positive].groupby(rows.new_g[positive]).mean()
    return (decisions == rows.new_y).mean(), np.ptp(rates)


def plain_row(name: str, table: pd.DataFrame, seeds: range) -> list[str]:
    def accuracies(seed: int) -> list[float]:
        rows = Split(table, seed)
        peers = [theirs(peer, rows) for peer in (tree_peers.lightgbm, tree_peers.xgboost)]
        return [each[0] for each in peers + [ours(table, seed, learner=one) for one in LEARNERS]]

    return [name, *(f"{mean:.4f}" for mean in np.mean([accuracies(s) for s in seeds], axis=0))]


def fair_rows(name: str, table: pd.DataFrame, seeds: range) -> Iterator[list[str]]:
    def own_runs(**options: Any) -> Any:
        options |= {"learner": "trees", "tolerance": BOUND}
        return np.array([ours(table, seed, **options) for seed in seeds])

    blind = own_runs(method="constrained")

    def row(method: str, runs: Any) -> list[str]:
        lead = blind - runs
        errors = lead.std(axis=0, ddof=1) / np.sqrt(len(runs))
        leads = [f"{m:+.4f} ± {e:.4f}" for m, e in zip(lead.mean(axis=0), errors, strict=True)]
        means = [f"{mean:.4f}" for mean in runs.mean(axis=0)]
        return [name, method, *means, *(["", ""] if runs is blind else leads)]

    yield row("no remedy", own_runs())
    yield row("`constrained`", blind)
    for method, peer in FAIR_PEERS.items():
        # The reduction takes many minutes for each split of these data.
        if name != "communities" or peer is not tree_peers.reduction:
            yield row(method, np.array([theirs(peer, Split(table, seed)) for seed in seeds]))


def main(count: str = "20", first: str = "0", part: str = "", *wanted: str) -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    seeds = range(int(first), int(first) + int(count))

    def tables(data: dict[str, Callable[[], pd.DataFrame]]) -> Iterator[tuple[str, pd.DataFrame]]:
        return ((name, read()) for name, read in data.items() if not wanted or name in wanted)

    if part != "fair":
        header = ["Data", "LightGBM", "XGBoost", *(f"`{name}`" for name in LEARNERS)]
        show(header, (plain_row(name, table, seeds) for name, table in tables(PLAIN_DATA)))
    if part != "plain":
        header = ["Data", "Method", "Accuracy", "Gap", "Our accuracy less its", "Our gap less its"]
        rows = (row for name, table in tables(FAIR_DATA) for row in fair_rows(name, table, seeds))
        show(header, rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
