"""Writes reports, and reads their text and tables back as a reader would see them."""

import json

import numpy as np
import pandas as pd
from markdown_it import MarkdownIt
from program import run

HOSTILE = "</script><b>x"
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def cohort(sizes, seed=0):
    """People in groups `g` of the given sizes, with labels, scores and decisions of each task."""
    random = np.random.default_rng(seed)
    g = random.permutation(np.repeat(list(sizes), list(sizes.values())))
    rows = len(g)
    x = random.normal(size=rows) + 0.7 * (g == next(iter(sizes)))
    score = 1 / (1 + np.exp(-1.5 * x))
    return pd.DataFrame(
        {
            "g": g,
            "site": random.choice(["north", "south"], rows),
            "x": x.round(3),
            "z": random.normal(size=rows).round(3),
            "y": np.where(random.random(rows) < score, "pass", "fail"),
            "p": np.where(score > 0.5, "pass", "fail"),
            "s": score.round(4),
            "w": random.integers(1, 9, rows) / 4,
            "mark": (50 + 10 * x + 5 * random.normal(size=rows)).round(1),
            "guess": (50 + 9 * x).round(1),
            "grade": random.choice(list("ABC"), rows),
            "told": random.choice(list("ABC"), rows),
        }
    )


BINARY = {"label": "y", "positive": "pass", "group": "g"}
DECIDED = {**BINARY, "prediction": "p"}
TRAINED = {**BINARY, "feature": ["x", "z"]}
REAL = {"label": "mark", "task": "regression", "group": "g"}
CLASSES = {"label": "grade", "prediction": "told", "task": "multiclass", "group": "g"}

# Each kind of result: its command and options.
KINDS = {
    "explore": ("explore", {**BINARY, "group": ["g", "site"]}),
    "explore-bare": ("explore", {}),
    "decisions": ("audit", {**DECIDED, "group": ["g", "site"]}),
    "unlabelled": ("audit", {"prediction": "p", "positive": "pass", "group": "g"}),
    "weighted": ("audit", {**DECIDED, "weight": "w"}),
    "strata": ("audit", {**DECIDED, "control": "site"}),
    "scores": ("audit", {**BINARY, "score": "s", "threshold": [0.5, 0.7]}),
    "capacity": ("audit", {**BINARY, "score": "s", "capacity": "20%", "criterion": "auc_parity"}),
    "scan": ("audit", {**DECIDED, "scan": True, "feature": ["x", "z"]}),
    "real": ("audit", {**REAL, "prediction": "guess"}),
    "classes": ("audit", CLASSES),
    "fit": ("fit", {**TRAINED, "method": "thresholds"}),
    "fit-separate": ("fit", {**REAL, "feature": "x", "method": "convex", "separate": True}),
    "fit-additive": ("fit", {**TRAINED, "feature": ["x", "z", "g"], "learner": "additive"}),
    "fit-bare": ("fit", {**TRAINED, "group": None, "test_size": 0}),
    "frontier": ("frontier", {**TRAINED, "points": 5, "folds": 3}),
    "frontier-bounds": ("frontier", {**TRAINED, "method": "thresholds", "test_size": 0}),
    "compare": ("compare", TRAINED),
    "compare-real": ("compare", {**REAL, "feature": ["x", "z"], "test_size": 0}),
}


def write(folder, table, command, ending, **options):
    """The path of the report on this table, and the result's JSON."""
    data, path = folder / "people.csv", folder / f"report.{ending}"
    table.to_csv(data, index=False)
    return path, json.loads(run(command, data, json=True, report=path, **options).stdout)


def markdown(folder, table, command, **options):
    path, result = write(folder, table, command, "md", **options)
    return path.read_text(), result


def tables(text):
    """Each Markdown table as a list of rows, with the heading above it."""
    found, heading, inside = [], "", None
    for token in PARSER.parse(text):
        if token.type == "table_open":
            found.append((heading, []))
        elif token.type == "tr_open":
            found[-1][1].append([])
        elif token.type == "inline":
            words = "".join(child.content for child in token.children)
            if inside == "heading_open":
                heading = words
            elif inside in ("th_open", "td_open"):
                found[-1][1][-1].append(words)
        inside = token.type
    return found


def table_under(text, heading):
    return next(rows for title, rows in tables(text) if title == heading)


def percent_with_interval(estimate):
    value, low, high = (f"{100 * estimate[key]:.1f}%" for key in ("value", "low", "high"))
    return f"{value} ({low} to {high})"
