"""Thresholds against exhaustive search and an independent linear program."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest
from program import refusal, result
from scipy.optimize import linprog
from tables import gap_of, groups_of, people, predictions, save, value

GIVEN = {
    "label": "y",
    "group": "g",
    "score": "s",
    "method": "thresholds",
    "test_size": 0,
    "min_group": 1,
    "min_cell": 0,
    "ratio": 0,
}
RATES = {
    "equal_opportunity": ["tpr"],
    "predictive_equality": ["fpr"],
    "demographic_parity": ["selected"],
    "predictive_parity": ["ppv"],
    "accuracy_parity": ["accuracy"],
    "equalized_odds": ["tpr", "fpr"],
}


def small_table(seed):
    rng = np.random.default_rng(seed)
    parts = []
    for group in "abcde"[: 2 + seed % 4]:
        rows = rng.integers(8, 25)
        score = rng.integers(6, size=rows) / 5
        label = (rng.random(rows) < 0.2 + 0.6 * score).astype(int)
        label[:2] = 0, 1
        weight = rng.uniform(0.3, 3, rows).round(2) if seed % 3 else 1
        parts.append(pd.DataFrame({"g": group, "s": score, "y": label, "w": weight}))
    return pd.concat(parts)


def choices(rows, costs=(1, 1)):
    """The rates and the cost of each threshold of one group."""
    for threshold in [*np.unique(rows.s), 9]:
        chosen = (rows.s >= threshold).to_numpy()
        weight, label = rows.w.to_numpy(), rows.y.to_numpy() == 1
        tp, fp = weight[chosen & label].sum(), weight[chosen & ~label].sum()
        fn, tn = weight[~chosen & label].sum(), weight[~chosen & ~label].sum()
        yield {
            "tpr": tp / (tp + fn),
            "fpr": fp / (fp + tn),
            "selected": (tp + fp) / weight.sum(),
            "ppv": tp / (tp + fp) if chosen.any() else np.nan,
            "accuracy": (tp + tn) / weight.sum(),
            "cost": costs[0] * fp + costs[1] * fn,
        }


def cost_of(fitted, costs=(1, 1)):
    counts = fitted["train"]["overall"]["counts"]
    return costs[0] * counts["fp"] + costs[1] * counts["fn"]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("criterion", RATES)
def test_equal_to_exhaustive_search(tmp_path, criterion, seed):
    table, rates = small_table(seed), RATES[criterion]
    tolerance = [0.05, 0.125, 0.25][seed // 4]
    costs = (1, 3) if seed % 5 == 0 else (1, 1)
    floor = 0.5 if seed % 6 == 1 and rates[0] != "fpr" else 0
    options = GIVEN | {
        "weight": "w",
        "criterion": criterion,
        "tolerance": tolerance,
        "floor": floor,
    }
    options["costs"] = "{},{}".format(*costs)

    each = [
        [[c[key] for key in ["cost", *rates]] for c in choices(rows, costs)]
        for _, rows in table.groupby("g")
    ]
    all_ways = np.array(list(itertools.product(*each)))
    allowed = (np.ptp(all_ways[:, :, 1:], axis=1) <= tolerance + 1e-12).all(axis=1)
    allowed &= all_ways[:, :, 1].min(axis=1) >= floor - 1e-12
    if not allowed.any():
        assert "No thresholds" in refusal("fit", save(tmp_path, table), **options)
        return
    fitted = result("fit", save(tmp_path, table), **options)
    assert cost_of(fitted, costs) == pytest.approx(all_ways[allowed, :, 0].sum(axis=1).min())
    assert gap_of(fitted["train"], criterion)["value"] <= tolerance


def linear_program(table, rates, tolerance, places=None):
    """The least cost over mixtures of all thresholds, with a constraint for each pair of groups."""
    options = pd.concat(
        pd.DataFrame(choices(rows)).assign(g=g, size=rows.w.sum()) for g, rows in table.groupby("g")
    )
    member = {g: (options.g == g).to_numpy(float) for g in table.g.unique()}
    pairs = [
        options[r] * (member[a] - member[b])
        for r in rates
        for a in member
        for b in member
        if a != b
    ]
    equal, totals = list(member.values()), [1] * len(member)
    if places is not None:
        equal, totals = [*equal, options.selected * options["size"]], [*totals, places]
    return linprog(options.cost, pairs, [tolerance] * len(pairs), equal, totals).fun


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("criterion", [name for name in RATES if name != "predictive_parity"])
def test_randomized_equals_a_linear_program(tmp_path, criterion, seed):
    table, tolerance = small_table(seed), [0, 0.03, 0.1][seed // 2]
    places = 11 if seed % 3 == 0 and criterion != "accuracy_parity" else None
    options = {"criterion": criterion, "tolerance": tolerance, "capacity": places, "weight": "w"}
    fitted = result("fit", save(tmp_path, table), randomize=True, **GIVEN, **options)
    assert cost_of(fitted) == pytest.approx(
        linear_program(table, RATES[criterion], tolerance, places)
    )
    assert gap_of(fitted["train"], criterion)["value"] <= tolerance


@pytest.mark.parametrize("criterion", ["equal_opportunity", "demographic_parity", "equalized_odds"])
@pytest.mark.parametrize("seed", range(3))
def test_under_a_capacity_it_comes_close_to_exhaustive_search(tmp_path, criterion, seed):
    table = people(1500, seed).assign(s=lambda t: t.x + t.index * 1e-7, w=1)
    options = GIVEN | {"criterion": criterion, "capacity": 450, "tolerance": 0.06}
    # Row k of each group's table is for k people selected.
    a, b, c = (
        pd.DataFrame(choices(rows))[::-1][["cost", *RATES[criterion]]].to_numpy()
        for _, rows in table.groupby("g")
    )
    i, j = np.indices((len(a), len(b))).reshape(2, -1)
    fits = (i + j <= 450) & (450 - i - j < len(c))
    ways = np.stack([a[i[fits]], b[j[fits]], c[450 - i[fits] - j[fits]]], axis=1)
    ways = ways[(np.ptp(ways[:, :, 1:], axis=1) <= 0.06).all(axis=1)]
    if len(ways) == 0:
        assert "--randomize" in refusal("fit", save(tmp_path, table), **options)
        return
    fitted = result("fit", save(tmp_path, table), **options)
    counts = fitted["train"]["overall"]["counts"]
    assert counts["tp"] + counts["fp"] == 450
    assert gap_of(fitted["train"], criterion)["value"] <= 0.06
    assert cost_of(fitted) <= ways[:, :, 0].sum(axis=1).min() + 0.005 * 1500


@pytest.mark.parametrize(("tolerance", "accuracy"), [(0, 0.5), (0.1, 0.55), (0.5, 0.75)])
def test_the_tolerance_is_used(tmp_path, tolerance, accuracy):
    data = save(tmp_path, {"g": "aaaabbbb", "s": [0.9, 0.9, 0.1, 0.1] + [0.5] * 4, "y": "11001100"})
    fitted = result(
        "fit", data, criterion="equalized_odds", randomize=True, tolerance=tolerance, **GIVEN
    )
    assert value(fitted["train"]["overall"], "accuracy") == pytest.approx(accuracy)


def test_counts_are_not_ignored(tmp_path):
    data = save(tmp_path, {"g": "aaabbb", "s": [0.4] * 6, "y": "100100", "k": "511511"})
    fitted = result("fit", data, count="k", **GIVEN)
    assert value(fitted["train"]["overall"], "selection_rate") == 1
    assert value(fitted["train"]["overall"], "accuracy") == pytest.approx(5 / 7)


def test_an_unseen_group_is_an_error_with_its_line(tmp_path):
    model = tmp_path / "model.json"
    result("fit", save(tmp_path, small_table(0)), output=model, **GIVEN)
    message = refusal("predict", save(tmp_path, {"g": "abc", "s": [0.5] * 3}), model=model)
    assert "'c'" in message
    assert "line 4" in message


def test_draws_follow_the_shares_and_the_id(tmp_path):
    table = pd.DataFrame(
        {"g": list("aaaabbbb"), "s": [0.9, 0.9, 0.1, 0.1] + [0.5] * 4, "y": list("11101100")}
    )
    model = tmp_path / "model.json"
    options = {"criterion": "demographic_parity", "tolerance": 0, "randomize": True}
    fitted = result("fit", save(tmp_path, table), output=model, **GIVEN, **options)
    new = pd.DataFrame({"id": range(8000), "g": "b", "s": 0.5})
    assert "--id" in refusal("predict", save(tmp_path, new), model=model)
    chosen = predictions(save(tmp_path, new), model, id="id").decision
    assert chosen.mean() == pytest.approx(
        value(groups_of(fitted["train"])["b"], "selection_rate"), abs=0.02
    )
    assert list(predictions(save(tmp_path, new[::-1]), model, id="id").decision) == list(
        chosen[::-1]
    )


@pytest.mark.parametrize("method", ["thresholds", "constrained"])
def test_a_handful_of_people_do_not_set_everyones_rule(tmp_path, method):
    table = people(1500, groups="ab")
    few = people(12, seed=1).assign(g="few", x=-3.0, y=1)
    options = {"label": "y", "group": "g", "feature": "x", "method": method, "test_size": 0}
    fitted = result("fit", save(tmp_path, pd.concat([table, few])), **options)
    assert [group["name"] for group in fitted["model"]["promise"]["exempt"]] == ["few"]
    assert "'few'" in " ".join(fitted["notes"])
    rates = {name: value(group, "tpr") for name, group in groups_of(fitted["train"]).items()}
    assert rates["few"] == 0
    assert abs(rates["a"] - rates["b"]) <= 0.05 + 1e-12
    assert "two groups" in refusal(
        "fit", save(tmp_path, pd.concat([table[table.g == "a"], few])), **options
    )


def test_certify_names_the_smallest_bound_that_it_supports(tmp_path):
    options = {
        "label": "y",
        "group": "g",
        "ignore": "real",
        "method": "thresholds",
        "certify": True,
    }
    data = save(tmp_path, people(1200, groups="ab"))
    smallest = float(
        re.search(r"support is ([\d.]*\d)", refusal("fit", data, tolerance=0.01, **options))[1]
    )
    assert result("fit", data, tolerance=smallest, **options)["model"]["promise"]["certified"]
    assert "cannot certify" in refusal("fit", data, tolerance=smallest - 0.002, **options)


def test_with_ample_data_a_certificate_costs_little(tmp_path):
    data = save(tmp_path, people(120_000, groups="ab"))
    options = {"label": "y", "group": "g", "ignore": "real", "method": "thresholds"}
    plain, certified = (
        result("fit", data, certify=certify, **options)["test"] for certify in (False, True)
    )
    assert gap_of(certified)["value"] < 0.05
    assert value(certified["overall"], "accuracy") > value(plain["overall"], "accuracy") - 0.007


def test_ties_that_span_the_groups_share_the_places(tmp_path):
    data = save(tmp_path, {"g": "aabb", "s": [0.5] * 4, "y": "1010"})
    fitted = result("fit", data, criterion="demographic_parity", capacity=2, **GIVEN)
    assert [value(g, "selection_rate") for g in groups_of(fitted["train"]).values()] == [0.5, 0.5]


def test_a_frontiers_price_is_its_error_over_the_unbounded_one(tmp_path):
    options = {"label": "y", "group": "g", "ignore": "real", "method": "thresholds"}
    path = result("frontier", save(tmp_path, people(3000)), points=4, alpha=0.5, **options)
    errors = np.array([1 - value(p["train"]["overall"], "accuracy") for p in path["points"]])
    prices = [point["price_of_fairness"] for point in path["points"]]
    assert prices == pytest.approx(errors / errors[0])
    assert prices == sorted(prices)
    assert path["price_of_fairness"][0]["train"] == pytest.approx(prices[2])
