"""Races of the learners of trees. Each side trains on 70% of the rows and decides for the rest."""

from typing import Any

import numpy as np
import pandas as pd
import tree_peers
from common import DATA, Limit, Race, Rows, acs_income, command_line, cost, parquet, seconds
from tree_peers import BOUND, Split

import evenhand

ROLES: dict[str, Any] = {"label": "y", "group": "g"}
POINTS = 20


def plain_fit(rows: Split) -> float:
    return seconds(lambda: tree_peers.light().fit(rows.x, rows.y))


def races() -> Rows:
    table = acs_income()
    rows = Split(table, 42)
    trees = ROLES | {"learner": "trees"}
    yield Race(
        "`fit --learner trees`, ACS, with its audits",
        seconds(lambda: evenhand.fit(table, **trees)),
        "LightGBM, 100 trees",
        seconds(lambda: tree_peers.lightgbm(rows)),
        None,
    )
    ours = seconds(lambda: evenhand.fit(table, method="constrained", tolerance=BOUND, **trees))
    work = "The same with `constrained`"
    yield Race(
        work, ours, "Fairlearn's reduction on it", seconds(lambda: tree_peers.reduction(rows)), 10
    )
    yield Race(work, ours, "FairGBM, 200 trees", seconds(lambda: tree_peers.fair_gbm(rows)), None)
    bounds = np.linspace(0.03, 0.0015, POINTS)
    yield Race(
        f"Its {POINTS}-point frontier",
        seconds(lambda: evenhand.frontier(table, points=POINTS, **trees)),
        f"{POINTS} fits of FairGBM",
        seconds(lambda: [tree_peers.fair_gbm(rows, bound) for bound in bounds]),
        8,
    )

    taken, peak = cost(command_line("compare", parquet(table, "trees"), **ROLES))
    yield Limit("Default `compare`, ACS, in LightGBM fits", taken / plain_fit(rows), 15, "x")
    yield Limit("The same: memory", peak, 2000, " MB")

    raw = pd.read_csv(DATA / "dropout/data.csv", sep=";").query("Target != 'Enrolled'")
    table = raw.rename(columns={"Gender": "g"}).assign(y=raw.Target.eq("Graduate").astype(int))
    table = table.drop(columns="Target")
    taken, _ = cost(command_line("compare", parquet(table, "trees"), **ROLES))
    work = "Default `compare`, all dropout columns, in LightGBM fits"
    yield Limit(work, taken / plain_fit(Split(table, 42)), 30, "x")
