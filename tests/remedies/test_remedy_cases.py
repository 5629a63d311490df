import json

import numpy as np
import pandas as pd
import pytest
from program import refusal, result
from sklearn.linear_model import Ridge
from tables import gap_of, people, predictions, save, value

BINARY = {"label": "y", "group": "g", "ignore": "real"}
ON_DECISIONS = [
    "equal_opportunity",
    "predictive_equality",
    "equalized_odds",
    "demographic_parity",
    "predictive_parity",
    "accuracy_parity",
]


@pytest.mark.parametrize("groups", ["ab", "abcd"])
@pytest.mark.parametrize("criterion", ON_DECISIONS)
@pytest.mark.parametrize("method", ["thresholds", "constrained"])
def test_the_bound_is_the_gap_that_the_audit_reports(tmp_path, method, criterion, groups):
    data = save(tmp_path, people(4000, groups=groups))
    options = {"method": method, "criterion": criterion, "exact": True, "test_size": 0}
    fitted = result("fit", data, **options, **BINARY)
    assert gap_of(fitted["train"], criterion)["value"] <= 0.05
    assert 0.05 < value(fitted["train"]["overall"], "selection_rate") < 0.95
    assert fitted["fitted"]["needs_group"] == (method == "thresholds")


def test_a_bound_that_cannot_be_met_is_said_to_fail(tmp_path):
    table = people(2000, groups="ab")
    options = {"method": "constrained", "criterion": "demographic_parity", "capacity": "30%"}
    table = table.assign(x=(table.g == "a").astype(int), y=lambda t: t.y | t.x)
    data = save(tmp_path, table)
    assert "found no rule" in refusal("fit", data, feature="x", **options, **BINARY)
    assert "failed" in refusal("fit", data, feature="x", exact=True, **options, **BINARY)


def identity_model(folder, table, **options):
    """A regression whose scores, fitted without L2, give back the transformed feature."""
    model = folder / "model.json"
    options |= {"task": "regression", "label": "y", "feature": "x", "l2": 0, "test_size": 0}
    return result("fit", save(folder, table), output=model, min_cell=0, **options), model


def test_repair_maps_a_new_row_whatever_is_beside_it(tmp_path):
    table = {"g": "aaabbb", "x": [1, 2, 3, 11, 12, 13], "y": [6, 7, 8, 6, 7, 8]}
    fitted, model = identity_model(tmp_path, table, group="g", method="repair")
    assert fitted["model"]["coefficients"] == pytest.approx({"x": 1, "(intercept)": 0}, abs=1e-9)
    for new in {"g": "b", "x": [12]}, {"g": "bab", "x": [12, 100, -4]}:
        assert predictions(save(tmp_path, new), model).score[0] == pytest.approx(7)


def test_full_repair_makes_the_groups_distributions_alike(tmp_path):
    data = save(tmp_path, people(6000))
    options = {
        "task": "regression",
        "label": "real",
        "group": "g",
        "feature": "x",
        "method": "repair",
    }
    gaps = [
        gap_of(result("fit", data, amount=amount, **options)["train"], "distribution_parity")[
            "value"
        ]
        for amount in (0, 0.5, 1)
    ]
    assert gaps[0] > gaps[1] > 0.1
    assert gaps[2] < 0.01


def test_decorrelating_from_two_columns_leaves_a_constant(tmp_path):
    table = {"sex": "0011", "age": [30, 50, 30, 50], "x": "0022", "y": [1, 2, 3, 5]}
    columns = ["sex", "age"]
    _, model = identity_model(
        tmp_path, table, group=columns, remedy_group=columns, method="decorrelate"
    )
    assert list(predictions(save(tmp_path, table), model).score) == pytest.approx([2.75] * 4)


@pytest.mark.parametrize("amount", [0.4, 1])
def test_decorrelate_equals_a_fit_on_dense_residuals(tmp_path, amount):
    table = people().dropna()
    model = tmp_path / "model.json"
    options = {"task": "regression", "label": "real", "group": "g", "ignore": "y", "scale": "none"}
    result(
        "fit",
        save(tmp_path, table),
        method="decorrelate",
        amount=amount,
        test_size=0,
        output=model,
        **options,
    )
    dense = pd.get_dummies(table[["x", "z", "n", "kind"]]).astype(float)
    dense -= amount * (dense.groupby(table.g).transform("mean") - dense.mean())
    expected = Ridge(1).fit(dense, table.real).predict(dense)
    assert predictions(save(tmp_path, table), model).score.to_numpy() == pytest.approx(expected)


def test_oversampling_adds_the_stated_number_and_leaves_codes_alone(tmp_path):
    # With the group as the only feature and no L2, a score is its group's share of positives.
    table = people(2000, groups="01")
    options = {
        "label": "y",
        "group": "g",
        "feature": "g",
        "method": "oversample",
        "l2": 0,
        "test_size": 0,
    }
    model = tmp_path / "model.json"

    def shares(**more):
        result("fit", save(tmp_path, table), output=model, oversample_noise=5, **options, **more)
        return list(predictions(save(tmp_path, {"g": "01"}), model).score)

    size, positives = table.groupby("g").y.size(), table.groupby("g").y.sum()
    added = np.floor(0.5 * (size["0"] - positives["0"]) + 0.5)
    expected = [positives["0"] / (size["0"] + added), positives["1"] / size["1"]]
    assert shares(oversample_group=0, oversample_label=0) == pytest.approx(expected)
    assert shares() == pytest.approx([table.y.mean()] * 2, abs=1e-3)


def test_oversampling_puts_seeded_noise_on_fractional_features(tmp_path):
    data = save(tmp_path, people(2000))
    options = BINARY | {"method": "oversample", "oversample_group": "a", "oversample_label": 1}

    def slope(**more):
        return result("fit", data, test_size=0, oversample_by=5, **options, **more)["model"][
            "coefficients"
        ]["x"]

    assert slope(oversample_noise=3) < slope(oversample_noise=0) / 2
    assert slope(seed=1) == slope(seed=1) != slope(seed=2)


def test_a_model_file_is_plain_json_of_a_known_version(tmp_path):
    model = tmp_path / "model.json"
    result("fit", save(tmp_path, people()), output=model, **BINARY)
    assert json.loads(model.read_text())["format_version"] == 2
