"""The baseline against scikit-learn, and on awkward features."""

import numpy as np
import pandas as pd
import pytest
from program import public, refusal, result
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import train_test_split
from tables import people, predictions, save

BINARY = {"label": "y", "group": "g", "ignore": "real"}


def encode(train, new, standard):
    def numbers(table):
        return table[["x", "z", "n"]].fillna(train.z.median()).to_numpy(float)

    scaled = (numbers(new) - numbers(train).mean(0)) / (numbers(train).std(0) if standard else 1)
    kinds = [new.kind == kind for kind in train.kind.unique()]
    return np.column_stack([scaled, new.z.isna(), *kinds])


@pytest.mark.parametrize("scale", ["standard", "none"])
@pytest.mark.parametrize("counted", [False, True])
@pytest.mark.parametrize("task", ["binary", "regression"])
def test_scores_equal_scikit_learns(tmp_path, task, counted, scale):
    table = people(500).assign(k=lambda t: 1 + t.n % 3)
    label = "y" if task == "binary" else "real"
    model = tmp_path / "model.json"
    features = ["x", "z", "n", "kind"]
    options = {"task": task, "label": label, "feature": features, "l2": 7, "scale": scale}
    result(
        "fit",
        save(tmp_path, table),
        count="k" if counted else None,
        seed=3,
        output=model,
        **options,
    )

    everyone = table.loc[table.index.repeat(table.k if counted else 1)]
    train, _ = train_test_split(everyone, test_size=0.3, random_state=3)
    peer = (
        Ridge(7)
        if task == "regression"
        else LogisticRegression(C=1 / 7, solver="newton-cholesky", tol=1e-13)
    )
    peer.fit(encode(train, train, scale == "standard"), train[label])
    new = people(200, seed=1)
    new.loc[:9, "kind"] = "mauve"
    matrix = encode(train, new, scale == "standard")
    expected = peer.predict(matrix) if task == "regression" else peer.predict_proba(matrix)[:, 1]
    assert predictions(save(tmp_path, new), model).score.to_numpy() == pytest.approx(
        expected, abs=1e-8
    )


def test_coefficients_are_in_the_features_own_units(tmp_path):
    table = people().dropna()
    model = tmp_path / "model.json"
    fitted = result(
        "fit",
        save(tmp_path, table),
        task="regression",
        label="real",
        ignore=["y", "g"],
        output=model,
    )
    weight = fitted["model"]["coefficients"]
    by_hand = weight["(intercept)"] + sum(weight[name] * table[name] for name in "xzn")
    by_hand += [weight[f"kind={kind}"] for kind in table.kind]
    assert predictions(save(tmp_path, table), model).score.to_numpy() == pytest.approx(by_hand)


def test_acs_is_797_columns():
    codes = ["COW", "MAR", "OCCP", "POBP", "RELP"]
    data = public("acs-income/acs-income.parquet")
    fitted = result(
        "fit",
        data,
        label="PINCP",
        ignore="index",
        categorical=[*codes, "SEX", "RAC1P"],
        test_size=0,
        min_cell=0,
    )
    assert len(fitted["model"]["coefficients"]) == 797 + 1


def scores(folder, table, **options):
    model = folder / "model.json"
    result("fit", save(folder, table), output=model, **BINARY, **options)
    return predictions(save(folder, table), model).score.to_numpy()


@pytest.mark.parametrize("l2", [0, 1])
def test_constant_features_change_nothing(tmp_path, l2):
    table = people()
    padded = table.assign(same=0.1, word="only", empty=np.nan)
    assert scores(tmp_path, padded, l2=l2) == pytest.approx(
        scores(tmp_path, table, l2=l2), abs=1e-9
    )


def test_collinear_features_change_nothing_without_l2(tmp_path):
    table = people()
    padded = table.assign(twice=2 * table.x, total=table.x + table.n, colour=table.kind)
    assert scores(tmp_path, padded, l2=0) == pytest.approx(scores(tmp_path, table, l2=0), abs=1e-8)


@pytest.mark.parametrize(("factor", "offset"), [(1e250, 0), (1e-250, 0), (1, 1e9)])
def test_extreme_scales_change_nothing(tmp_path, factor, offset):
    table = people()
    moved = table.assign(x=table.x * factor + offset)
    assert scores(tmp_path, moved) == pytest.approx(scores(tmp_path, table), abs=1e-6)
    assert np.isfinite(scores(tmp_path, moved, scale="none")).all()


def test_perfect_separation(tmp_path):
    table = people().assign(x=lambda t: t.y + t.x / 100)
    with_x = {"feature": ["*", "x"]}
    assert ((scores(tmp_path, table, **with_x) > 0.5) == table.y).all()
    assert "separate" in refusal("fit", save(tmp_path, table), l2=0, **with_x, **BINARY)
    partly = people().assign(kind=lambda t: np.where((t.y == 1) & (t.n == 1), "sure", t.kind))
    assert "--l2" in refusal("fit", save(tmp_path, partly), l2=0, **BINARY)


def test_one_class_is_refused_by_name(tmp_path):
    data = save(tmp_path, {"g": "aabb", "x": "1234", "y": "1111"})
    assert "negative outcome '0'" in refusal("fit", data, label="y", group="g", test_size=0)


def test_rows_of_one_person_stay_on_one_side(tmp_path):
    # Each person has ten rows and a category of their own, known only if they were trained on.
    table = pd.concat([people(100).assign(id=range(100), who=[f"p{i}" for i in range(100)])] * 10)
    fitted = result("fit", save(tmp_path, table), id="id", min_cell=0, **BINARY)
    assert fitted["split"] == {"train": 700, "test": 300}
    assert sum(name.startswith("who=") for name in fitted["model"]["coefficients"]) == 70


def test_l2_auto_shrinks_noise_and_spares_signal(tmp_path):
    rng = np.random.default_rng(0)
    wide = pd.DataFrame(rng.normal(size=(150, 40)).round(3)).add_prefix("x")
    chosen = [
        result(
            "fit", save(tmp_path, wide.assign(y=label)), task="regression", label="y", l2="auto"
        )["model"]["l2"]
        for label in (rng.normal(size=150), wide.sum(axis=1) + rng.normal(0, 0.1, 150))
    ]
    assert chosen[0] >= 300
    assert chosen[1] <= 1


def test_sampling_weights_are_scikit_learns_sample_weights(tmp_path):
    table = people().assign(w=np.random.default_rng(1).lognormal(size=600))
    options = {"feature": ["x", "n"], "weight": "w", "scale": "none", "l2": 20}
    train, _ = train_test_split(table, test_size=0.3, random_state=42)
    peer = LogisticRegression(C=1 / 20, solver="newton-cholesky", tol=1e-13)
    expected = peer.fit(train[["x", "n"]], train.y, train.w).predict_proba(table[["x", "n"]])[:, 1]
    assert scores(tmp_path, table, **options) == pytest.approx(expected, abs=1e-9)
