"""Small seeded tables, and ways to look into results."""

import io
import json
import re

import numpy as np
import pandas as pd
import pytest
from program import NO_DATA, PROGRAM, ROOT, help_of, public, run

DROPOUT = {"config": ROOT / "examples/dropout.toml"}
ADVISING = {"config": ROOT / "examples/advising.toml"}
CELLS = ["tp", "fn", "fp", "tn"]


def choices_of(option, program=PROGRAM):
    """The values that the help of `fit` lists for an option; none if there is no such option."""
    found = re.search(rf"--{option} NAME.*?One of: (.*?)\.", help_of("fit", program))
    return found.group(1).split(", ") if found else []


def listed_methods():
    return choices_of("method")


def reference():
    """The expected values for the public data sets, which lie beside them."""
    path = public("") / "../reference/values.json"
    if not path.exists():
        pytest.skip(f"{NO_DATA} in part: there is no {path}")
    return json.loads(path.read_text())


def adult():
    """The public Adult data with names for its columns; the label is `y`."""
    names = (
        "age workclass fnlwgt education education-num marital-status occupation relationship race "
        "sex capital-gain capital-loss hours-per-week native-country y"
    )
    return pd.read_csv(public("adult/adult.data"), names=names.split(), skipinitialspace=True)


def save(folder, table, name="table.csv"):
    """Writes a frame, or columns in which a string stands for its letters, and returns the path."""
    if isinstance(table, dict):
        table = pd.DataFrame({column: list(values) for column, values in table.items()})
    table.to_csv(folder / name, index=False)
    return folder / name


def people(rows=600, seed=0, groups="abc"):
    """Features that depend on the group, a category, gaps, and a label of each kind."""
    rng = np.random.default_rng(seed)
    number = rng.integers(len(groups), size=rows)
    x = rng.normal(0.6 * number, 1 + 0.2 * number).round(3)
    z = rng.normal(50, 10, rows).round(1)
    kind = rng.choice(["red", "green", "blue"], rows)
    signal = 1.3 * x - 0.05 * (z - 50) + (kind == "red") - 0.3 * number - 0.6
    return pd.DataFrame(
        {
            "g": np.array(list(groups))[number],
            "x": x,
            "z": np.where(rng.random(rows) < 0.05, np.nan, z),
            "n": rng.poisson(2 + number),
            "kind": kind,
            "y": (rng.logistic(size=rows) < signal).astype(int),
            "real": (10 + 3 * signal + rng.normal(0, 2, rows)).round(3),
        }
    )


def predictions(data, model, **options):
    text = run("predict", data, model=model, **options).stdout
    return pd.read_csv(io.StringIO(text))


def groups_of(audit, grouping=0):
    """Each group's slice, by its value or by the tuple of its values."""
    found = audit["groupings"][grouping]["groups"]
    return {g["values"][0] if len(g["values"]) == 1 else tuple(g["values"]): g for g in found}


def gap_of(audit, criterion="equal_opportunity", grouping=0):
    return audit["groupings"][grouping]["gaps"][criterion]


def value(piece, metric):
    return piece["metrics"][metric]["value"]
