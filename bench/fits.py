"""Races in fitting and applying a plain model."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import glum
import numpy as np
import pandas as pd
import tabmat
from common import (
    ACS,
    ACS_CODES,
    ACS_NUMBERS,
    DATA,
    ROOT,
    SCRATCH,
    STUDY,
    STUDY_FEATURES,
    Limit,
    Race,
    Rows,
    command_line,
    cost,
    execute,
    parquet,
    program,
    seconds,
    solver_alone,
    synthetic,
)
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import evenhand


def whole_process() -> Rows:
    data = DATA / "dropout/data.csv"
    script = seconds(
        partial(
            execute, [sys.executable, str(ROOT / "bench/peer_study.py"), str(data), *STUDY_FEATURES]
        ),
        6,
    )
    peer = "pandas and scikit-learn, one model"
    ours = seconds(partial(execute, command_line("fit", data, config=STUDY)))
    yield Race("Baseline `fit`, dropout study, whole process", ours, peer, script, 20)
    roles = {
        "label": "Target",
        "positive": "Graduate",
        "exclude": "Target=Enrolled",
        "group": "Gender",
    }
    ours = seconds(
        partial(execute, command_line("compare", data, report=SCRATCH / "report.html", **roles))
    )
    yield Race(
        "Default `compare` with report, all dropout columns, whole process", ours, peer, script, 2
    )


def fastest_as_good(make: Callable[[float], Any], x: Any, y: Any, best_loss: float) -> float:
    """The peer's time at the loosest tolerance that gets its loss to ours, to 1 part in 1e5."""
    for tolerance in 1e-3, 1e-4, 1e-5, 1e-6, 1e-8:
        model = make(tolerance)
        taken = seconds(partial(model.fit, x, y), 2)
        chance = (
            model.predict_proba(x)[:, 1] if hasattr(model, "predict_proba") else model.predict(x)
        )
        if abs(log_loss(y, chance) / best_loss - 1) <= 1e-5:
            return taken
    raise RuntimeError(f"{model} never reaches our loss")


def scikit_learn(solver: str) -> Callable[[float], Any]:
    return lambda tolerance: LogisticRegression(solver=solver, tol=tolerance, max_iter=1000)


def glum_for(rows: int) -> Callable[[float], Any]:
    return lambda tolerance: glum.GeneralizedLinearRegressor(
        family="binomial", alpha=1 / rows, l1_ratio=0, gradient_tol=tolerance
    )


def acs_encoder() -> Any:
    one_hot = OneHotEncoder(handle_unknown="ignore")
    return make_column_transformer(
        (StandardScaler(), ACS_NUMBERS), (one_hot, ACS_CODES), sparse_threshold=1
    )


def sparse() -> Rows:
    table = pd.read_parquet(ACS).reset_index(drop=True)
    options: dict[str, Any] = {
        "label": "PINCP",
        "feature": ACS_NUMBERS + ACS_CODES,
        "categorical": ACS_CODES,
        "test_size": 0,
        "min_cell": 0,  # the peers keep every category, however rare
    }
    loss = evenhand.fit(table, **options).to_dict()["model"]["loss"]
    scaled = pd.DataFrame(StandardScaler().fit_transform(table[ACS_NUMBERS]), columns=ACS_NUMBERS)
    split = tabmat.from_pandas(scaled.join(table[ACS_CODES].astype("category")))
    y = table.PINCP.astype(int).to_numpy()
    newton = fastest_as_good(
        scikit_learn("newton-cholesky"), acs_encoder().fit_transform(table), y, loss
    )
    peers = [
        ("scikit-learn `newton-cholesky`", newton, 5),
        ("glum", fastest_as_good(glum_for(len(y)), split, y, loss), 2),
    ]

    _, solving, _ = solver_alone("fit", ACS, **options)
    for peer, theirs, target in peers:
        yield Race(
            "Logistic fit, ACS, 332,900 x 797, already encoded", solving, peer, theirs, target
        )
    encoding = seconds(lambda: acs_encoder().fit_transform(table))
    ours = seconds(lambda: evenhand.fit(table, **options))
    yield Race(
        "The same from a pandas frame; ours audits too",
        ours,
        "scikit-learn, with encoding",
        newton + encoding,
        5,
    )


def dense() -> Rows:
    table = synthetic(1_000_000, numbers=100).drop(columns=["g", "real", "s", "p"])
    raw, y = table.drop(columns="y").to_numpy(), table.y.to_numpy()
    x = np.ascontiguousarray(StandardScaler().fit_transform(raw))
    loss = log_loss(y, evenhand.FairClassifier().fit(raw, y).predict_proba(raw)[:, 1])
    makers = {
        f"scikit-learn `{name}`": scikit_learn(name)
        for name in ("lbfgs", "newton-cholesky", "newton-cg")
    }
    times = {
        name: fastest_as_good(make, x, y, loss)
        for name, make in (makers | {"glum": glum_for(len(y))}).items()
    }
    peer = min(times, key=times.__getitem__)

    _, solving, _ = solver_alone("fit", parquet(table, "dense"), label="y", test_size=0)
    yield Race(
        "Logistic fit, dense 1M x 100, already scaled",
        solving,
        f"{peer}, the fastest of 4",
        times[peer],
        2,
    )
    scaling = seconds(lambda: StandardScaler().fit_transform(raw))
    ours = seconds(lambda: evenhand.FairClassifier().fit(raw, y), 6)
    yield Race(
        "The same from a NumPy matrix, by `FairClassifier`",
        ours,
        f"{peer}, with scaling",
        times[peer] + scaling,
        2,
    )


def predicting() -> Rows:
    part = synthetic(1_000_000).round(3).drop(columns=["real", "s", "p"])
    features, model = [name for name in part if name != "y"], SCRATCH / "model.json"
    program("fit", parquet(part.head(50_000), "train"), label="y", output=model)
    encoder = make_column_transformer((OneHotEncoder(), ["g"]), remainder=StandardScaler())
    pipeline = make_pipeline(encoder, LogisticRegression()).fit(
        part[features].head(50_000), part.y.head(50_000)
    )
    out = SCRATCH / "scores.parquet"

    def ours(millions: int) -> tuple[float, float]:
        data = parquet(
            pd.concat([part[features]] * millions, ignore_index=True).reset_index(names="id"), "new"
        )
        return min(
            cost(command_line("predict", data, model=model, id="id", output=out)) for _ in range(3)
        )

    def peer() -> None:
        table = pd.read_parquet(SCRATCH / "new.parquet")
        score = pipeline.predict_proba(table[features])[:, 1]
        pd.DataFrame(
            {"id": table.id, "score": score, "decision": (score >= 0.5).astype(int)}
        ).to_parquet(out)

    (_, small), (taken, large) = ours(3), ours(10)
    yield Race(
        "`predict`, 10M rows, Parquet to Parquet",
        taken,
        "pandas and scikit-learn",
        seconds(peer, 6),
        3,
    )
    yield Limit("The same: memory over that for 3M rows", large / small, 1.25, "x")
