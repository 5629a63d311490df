"""Times every command, method and format, from the program and from Python, at two sizes.

A growth above 10 means that the work grows faster than the rows. Usage: wide.py [WORD]
"""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import SCRATCH, command_line, duration, execute, program, seconds, show, synthetic

import evenhand

SIZES = 30_000, 300_000
BINARY = {"label": "y", "group": "g", "feature": "x*"}
REAL = BINARY | {"label": "real", "task": "regression"}
DECIDED = {"label": "y", "group": "g", "prediction": "p"}
SCORED = {"label": "y", "group": "g", "score": "s"}
BOUNDED = BINARY | {"method": "thresholds", "tolerance": 0.02}
METHODS = [
    "baseline",
    "oversample",
    "reweigh",
    "decorrelate",
    "repair",
    "convex",
    "thresholds",
]
MODEL = {"model": SCRATCH / "model.json"}
SAVED = MODEL | {"output": SCRATCH / "out.csv"}
TREES = BINARY | {"learner": "trees"}
SAVED_TREES = SAVED | {"model": SCRATCH / "trees.json"}

# What is timed, the command, and its options.
JOBS: list[tuple[str, str, dict[str, Any]]] = [
    ("plain", "explore", BINARY),
    ("decisions", "audit", DECIDED),
    ("2,000 groups", "audit", DECIDED | {"group": "many"}),
    (
        "intersection, weights, control",
        "audit",
        DECIDED | {"group": ["g", "forty"], "weight": "w", "control": "tied"},
    ),
    ("scores", "audit", SCORED),
    ("tied scores, capacity", "audit", SCORED | {"score": "tied", "capacity": "20%"}),
    (
        "multiclass",
        "audit",
        {"task": "multiclass", "label": "forty", "prediction": "tied", "group": "g"},
    ),
    (
        "regression, 40 groups",
        "audit",
        {"task": "regression", "label": "real", "prediction": "s", "group": "forty"},
    ),
    ("scan", "audit", DECIDED | {"scan": True, "feature": "x*"}),
    ("saved model", "audit", MODEL),
    *((method, "fit", BINARY | {"method": method, "tolerance": 0.02}) for method in METHODS),
    # No useful rule that is blind to these five groups meets a tighter limit.
    ("constrained", "fit", BINARY | {"method": "constrained", "tolerance": 0.1}),
    ("class-weight", "fit", BINARY | {"method": "class-weight", "class_weight": "1=2"}),
    ("group-weight", "fit", BINARY | {"method": "group-weight", "group_weight": "group 1=2"}),
    ("flip", "fit", BINARY | {"method": "flip", "flip_group": "group 1", "flip_column": "x0"}),
    (
        "convex, separate",
        "fit",
        BINARY | {"method": "convex", "separate": True, "penalty": "individual"},
    ),
    ("l2 auto", "fit", BINARY | {"l2": "auto"}),
    ("200 columns", "fit", BINARY | {"feature": ["x*", "wide*"]}),
    ("2,000 categories", "fit", BINARY | {"feature": ["x*", "many"], "categorical": "many"}),
    (
        "convex, 2,000 categories",
        "fit",
        BINARY | {"feature": ["x*", "many"], "categorical": "many", "method": "convex"},
    ),
    ("thresholds, equalized odds", "fit", BOUNDED | {"criterion": "equalized_odds"}),
    ("thresholds, 40 groups, weights", "fit", BOUNDED | {"group": "forty", "weight": "w"}),
    ("thresholds, randomized", "fit", BOUNDED | {"criterion": "equalized_odds", "randomize": True}),
    ("thresholds, certified", "fit", BOUNDED | {"certify": True, "tolerance": 0.2}),
    ("thresholds, capacity", "fit", BOUNDED | {"capacity": "20%"}),
    ("additive", "fit", BINARY | {"learner": "additive"}),
    ("trees", "fit", TREES),
    ("trees, 2,000 categories", "fit", TREES | {"feature": ["x*", "many"], "categorical": "many"}),
    ("trees, regression, convex", "fit", TREES | REAL | {"method": "convex"}),
    ("trees", "frontier", TREES),
    ("convex", "frontier", BINARY),
    ("regression, 5 folds", "frontier", REAL | {"folds": 5}),
    ("thresholds", "frontier", BOUNDED),
    ("default", "compare", BINARY),
    ("40 groups, weights", "compare", BINARY | {"group": "forty", "weight": "w"}),
    ("regression", "compare", REAL),
    ("plain", "predict", SAVED),
    ("capacity", "predict", SAVED | {"capacity": "20%"}),
    ("explain", "predict", SAVED | {"explain": True}),
    ("trees", "predict", SAVED_TREES),
    ("trees, explain", "predict", SAVED_TREES | {"explain": True}),
]
WRITERS = {
    "csv": partial(pd.DataFrame.to_csv, index=False),
    "csv.gz": partial(pd.DataFrame.to_csv, index=False),
    "jsonl": partial(pd.DataFrame.to_json, orient="records", lines=True),
    "feather": pd.DataFrame.to_feather,
    "xlsx": partial(pd.DataFrame.to_excel, index=False),
}


def make_table(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(rows)
    table = synthetic(rows, seed=rows)
    table = table.assign(many=rng.integers(2000, size=rows), forty=rng.integers(40, size=rows))
    table = table.assign(w=rng.lognormal(size=rows), tied=(table.s * 10).astype(int))
    return table.join(pd.DataFrame(rng.normal(size=(rows, 192)).round(2)).add_prefix("wide"))


def timings(
    name: str, command: str, options: dict[str, Any], files: list[Path], tables: list[Any]
) -> list[str]:
    small, large = (
        seconds(partial(execute, command_line(command, file, **options)), 0.5) for file in files
    )
    from_python = [
        seconds(partial(getattr(evenhand, command), table, **options), 0.5) for table in tables
    ]
    return [
        f"`{command}`, {name}",
        duration(small),
        duration(large),
        f"{large / small:.1f}",
        *map(duration, from_python),
    ]


def all_timings(word: str) -> Iterator[list[str]]:
    tables = [make_table(rows) for rows in SIZES]
    files = [SCRATCH / f"{rows}.parquet" for rows in SIZES]
    for table, file in zip(tables, files, strict=True):
        table.to_parquet(file)
    program("fit", files[0], output=MODEL["model"], **BINARY)
    program("fit", files[0], output=SAVED_TREES["model"], **TREES)
    for name, command, options in JOBS:
        if word in f"{command} {name}":
            yield timings(name, command, options, files, tables)
    for suffix, write in WRITERS.items():
        if word not in suffix:
            continue
        files = [SCRATCH / f"{rows}.{suffix}" for rows in SIZES]
        for table, file in zip(tables, files, strict=True):
            write(table[["g", "y", "p", "s"]], file)
        yield timings(f"a .{suffix} file", "audit", DECIDED, files, files)


def main(word: str = "") -> None:
    small, large = (f"{rows:,} rows" for rows in SIZES)
    show(
        ["Work", f"Program, {small}", large, "Growth", f"Python, {small}", large], all_timings(word)
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
