"""Finds out whether a model treats groups differently, remedies it and shows the cost.

`explore`, `audit`, `compare`, `frontier` and `fit` are the program's commands, and `load` reads a
saved model. `FairClassifier`, `FairRegressor` and `scorer` need scikit-learn, and `evenhand.spark`
needs PySpark; neither is imported until it is used.
"""

import importlib
from typing import TYPE_CHECKING

import pyarrow  # noqa: F401  (it loads the Arrow libraries, wherever they are installed)

from evenhand._commands import audit, compare, explore, fit, frontier, load, predict
from evenhand._errors import Error, InputError, Note, Refusal
from evenhand._native import VERSION
from evenhand._record import Record
from evenhand._results import (
    Audit,
    Comparison,
    Exploration,
    Fit,
    Frontier,
    Model,
    Predictions,
    Result,
)

__version__ = VERSION
__all__ = [
    "Audit",
    "Comparison",
    "Error",
    "Exploration",
    "Fit",
    "Frontier",
    "InputError",
    "Model",
    "Note",
    "Predictions",
    "Record",
    "Refusal",
    "Result",
    "audit",
    "compare",
    "explore",
    "fit",
    "frontier",
    "load",
    "predict",
]

_ON_DEMAND = {"FairClassifier": "_estimators", "FairRegressor": "_estimators", "scorer": "_scoring"}

if TYPE_CHECKING:
    from evenhand import spark as spark
    from evenhand._estimators import FairClassifier as FairClassifier
    from evenhand._estimators import FairRegressor as FairRegressor
    from evenhand._scoring import scorer as scorer
else:

    def __getattr__(name: str) -> object:
        if name == "spark":
            return importlib.import_module("evenhand.spark")
        if name in _ON_DEMAND:
            return getattr(importlib.import_module(f"evenhand.{_ON_DEMAND[name]}"), name)
        raise AttributeError(f"module 'evenhand' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, *_ON_DEMAND, "spark", "__version__"]
