"""The peers of the learners of trees. Each gives held-out decisions, and never sees their group."""

from typing import Any

import fairgbm
import lightgbm as lgb
import numpy as np
import oxonfair
import pandas as pd
from fairlearn.reductions import ExponentiatedGradient, TruePositiveRateParity
from lightgbm import LGBMClassifier
from sklearn.base import BaseEstimator
from sklearn.model_selection import train_test_split
from xgboost import XGBClassifier

BOUND = 0.02


class Split:
    """The rows that Evenhand's own split gives for this seed."""

    def __init__(self, table: pd.DataFrame, seed: int) -> None:
        self.seed = seed
        train, test = train_test_split(np.arange(len(table)), test_size=0.3, random_state=seed)
        x = table.drop(columns=["g", "y"])
        x = x.set_axis([f"x{at}" for at in range(x.shape[1])], axis=1)
        x = x.astype(dict.fromkeys(x.select_dtypes(exclude="number"), "category"))
        y, g = table.y.to_numpy(), pd.factorize(table.g)[0]
        self.x, self.y, self.g = x.iloc[train], y[train], g[train]
        self.new_x, self.new_y, self.new_g = x.iloc[test], y[test], g[test]


def light(**settings: Any) -> LGBMClassifier:
    return LGBMClassifier(verbose=-1, force_col_wise=True, **settings)


def lightgbm(rows: Split) -> Any:
    return light().fit(rows.x, rows.y).predict(rows.new_x)


def xgboost(rows: Split) -> Any:
    return XGBClassifier(enable_categorical=True).fit(rows.x, rows.y).predict(rows.new_x)


def fair_gbm(rows: Split, bound: float = BOUND) -> Any:
    settings = {
        "objective": "constrained_cross_entropy",
        "constraint_type": "FNR",
        "constraint_fnr_threshold": bound,
        "force_col_wise": True,
        "verbose": -1,
    }
    data = fairgbm.Dataset(rows.x, rows.y, constraint_group=rows.g)
    return fairgbm.train(settings, data, 200).predict(rows.new_x) >= 0.5


def binned_once(rows: Split) -> BaseEstimator:
    """Default LightGBM for many fits to the same rows, which it neither bins nor scores again."""
    settings = {"objective": "binary", "force_col_wise": True, "verbose": -1}
    data = lgb.Dataset(rows.x, rows.y, params=settings, free_raw_data=False).construct()

    class Refitted(BaseEstimator):  # type: ignore[misc]
        def fit(self, _: Any, y: Any, sample_weight: Any) -> "Refitted":
            data.set_label(np.asarray(y)).set_weight(np.asarray(sample_weight))
            self.booster_ = lgb.train(settings, data, keep_training_booster=True)
            self.booster_.eval_train(self.keep_decisions)
            self.booster_ = lgb.Booster(model_str=self.booster_.model_to_string())
            return self

        def keep_decisions(self, scores: Any, _: Any) -> list[Any]:
            self.own_decisions_ = (scores > 0.5).astype(np.int8)
            return []

        def predict(self, x: Any) -> Any:
            return self.own_decisions_ if x is rows.x else self.booster_.predict(x) > 0.5

    return Refitted()


def reduction(rows: Split) -> Any:
    model = ExponentiatedGradient(binned_once(rows), TruePositiveRateParity(difference_bound=BOUND))
    model.fit(rows.x, rows.y, sensitive_features=rows.g)
    return model.predict(rows.new_x, random_state=rows.seed)


def inferred_groups(rows: Split) -> Any:
    """OxonFair sets its thresholds on rows that its two models have not seen."""
    fit, held = train_test_split(np.arange(len(rows.y)), test_size=0.3, random_state=rows.seed)
    outcome, group = (light().fit(rows.x.iloc[fit], each[fit]) for each in (rows.y, rows.g))
    data = oxonfair.DataDict(rows.y[held], rows.x.iloc[held], rows.g[held])
    model = oxonfair.FairPredictor(outcome, data, inferred_groups=group, use_fast=True)
    model.fit(oxonfair.group_metrics.accuracy, oxonfair.group_metrics.equal_opportunity, BOUND)
    return model.predict(oxonfair.DataDict(rows.new_y, rows.new_x, rows.new_g))
