"""The rule that is blind to the group, and the policies that it and `thresholds` meet."""

import numpy as np
import pandas as pd
import pytest
from program import refusal, result, run
from scipy.optimize import linprog
from tables import gap_of, groups_of, people, predictions, save, value

BINARY = {"label": "y", "group": "g", "ignore": "real"}
BOUND_METHODS = pytest.mark.parametrize("method", ["thresholds", "constrained"])


def kinds_of_people(groups, kinds=500, rows=60_000):
    """All that is known of a person is their kind; the score is its share of positive outcomes."""
    draw = np.random.default_rng(3)
    kind = draw.integers(kinds, size=rows)
    leaning = draw.normal(size=(kinds, len(groups))) * 1.5
    group = (leaning[kind] + draw.gumbel(size=(rows, len(groups)))).argmax(axis=1)
    log_odds = draw.normal(size=kinds) + 0.6 * (leaning[:, 0] - leaning[:, 1])
    y = (draw.logistic(size=rows) < log_odds[kind]).astype(int)
    table = pd.DataFrame({"kind": [f"k{k}" for k in kind], "g": np.array(list(groups))[group]})
    return table.assign(y=y, score=lambda t: t.groupby("kind").y.transform("mean"))


def best_accuracy(table, outcomes, bound):
    """By a linear program over the share of each kind that is selected."""
    gains = (2 * table.y - 1).groupby(table.kind).sum() / len(table)
    differences = []
    for among in outcomes:
        rows = table[table.y.isin(among)]
        rates = (
            pd.crosstab(rows.g, rows.kind, normalize="index")
            .reindex(columns=gains.index, fill_value=0)
            .to_numpy()
        )
        differences += [one - other for one in rates for other in rates]

    best = linprog(-gains.to_numpy(), differences, [bound] * len(differences), bounds=(0, 1))
    return 1 - table.y.mean() - best.fun


@pytest.mark.parametrize("groups", ["ab", "abc"])
@pytest.mark.parametrize(
    ("criterion", "outcomes"),
    [
        ("equal_opportunity", [[1]]),
        ("demographic_parity", [[0, 1]]),
        ("equalized_odds", [[0], [1]]),
    ],
)
def test_it_is_as_accurate_as_a_linear_program(tmp_path, groups, criterion, outcomes):
    table = kinds_of_people(groups)
    options = {"label": "y", "group": "g", "score": "score", "feature": "kind", "test_size": 0}
    options |= {"method": "constrained", "criterion": criterion, "bound": 0.04, "exact": True}
    fitted = result("fit", save(tmp_path, table), **options)
    best = best_accuracy(table, outcomes, 0.04)
    assert best_accuracy(table, outcomes, 1) > best + 0.01
    assert gap_of(fitted["train"], criterion)["value"] <= 0.04
    assert best - 0.004 < value(fitted["train"]["overall"], "accuracy") <= best + 1e-9


def test_it_meets_a_bound_where_many_people_look_alike(tmp_path):
    options = {"label": "y", "group": "g", "score": "score", "feature": "kind", "test_size": 0}
    options |= {"method": "constrained", "criterion": "equalized_odds", "bound": 0.04}
    fitted = result("fit", save(tmp_path, kinds_of_people("abc", 150)), exact=True, **options)
    assert gap_of(fitted["train"], "equalized_odds")["value"] <= 0.04
    assert value(fitted["train"]["overall"], "accuracy") > 0.65


def test_on_given_scores_it_decides_without_the_group(tmp_path):
    def scored(rows, seed):
        table = people(rows, seed, "ab")
        return table.assign(s=300 + 40 * table.x + 30 * (table.kind == "red"))

    model = tmp_path / "model.json"
    options = {"score": "s", "method": "constrained", "output": model}
    new = scored(40_000, 99)
    unlabelled = save(tmp_path, new.drop(columns=["g", "y"]), "new.csv")
    gaps = []
    for seed in range(10):
        fitted = result("fit", save(tmp_path, scored(12_000, seed)), **options, **BINARY)
        assert gap_of(fitted["baseline"])["value"] > 0.1
        assert fitted["features"] == ["x", "z", "n", "kind"]
        chosen = predictions(unlabelled, model).decision
        gaps.append(np.ptp(chosen[new.y == 1].groupby(new.g).mean()))
    assert sum(gap <= 0.05 for gap in gaps) >= 8


@BOUND_METHODS
@pytest.mark.parametrize("criterion", ["equal_opportunity", "equalized_odds", "demographic_parity"])
def test_a_bound_holds_on_new_people(tmp_path, method, criterion):
    new = save(tmp_path, people(100_000, seed=99, groups="ab"), "new.csv")
    options = {"method": method, "criterion": criterion, "test": new}
    fits = [
        result("fit", save(tmp_path, people(20_000, seed, "ab")), **options, **BINARY)
        for seed in range(4)
    ]
    assert np.mean([gap_of(fitted["test"], criterion)["value"] for fitted in fits]) <= 0.05


@BOUND_METHODS
def test_only_a_protected_group_s_shortfall_is_made_up(tmp_path, method):
    data = save(tmp_path, people(20_000, groups="ab"))

    def rates(**options):
        groups = groups_of(
            result("fit", data, test_size=0, effect="helps", **options, **BINARY)["train"]
        )
        return [value(groups[name], "tpr") for name in "ab"]

    plain = rates()
    assert plain[1] - plain[0] > 0.1
    ahead = rates(method=method, protect="g=b")
    assert ahead[1] - ahead[0] > 0.1
    helped = rates(method=method, protect="g=a")
    assert helped[1] - helped[0] <= 0.05


@BOUND_METHODS
def test_recall_is_made_best_under_a_limit_on_false_positives(tmp_path, method):
    options = {"method": method, "objective": "recall", "max_fpr": 0.1, "test_size": 0.5}
    fitted = result("fit", save(tmp_path, people(40_000, groups="ab")), **options, **BINARY)
    assert 0.085 < value(fitted["test"]["overall"], "fpr") < 0.11
    assert gap_of(fitted["test"])["low"] <= 0.05


@BOUND_METHODS
def test_balanced_accuracy_is_made_best(tmp_path, method):
    table = people(30_000, groups="ab")
    data = save(tmp_path, table[(table.y == 0) | (table.index % 8 == 0)])
    plain, balanced = (
        result("fit", data, method=method, objective=objective, **BINARY)["test"]["overall"]
        for objective in [None, "balanced_accuracy"]
    )
    assert value(balanced, "balanced_accuracy") > value(plain, "balanced_accuracy") + 0.05
    assert value(balanced, "accuracy") < value(plain, "accuracy")


def test_recall_needs_something_to_hold_it_back(tmp_path):
    said = refusal("fit", save(tmp_path, people()), objective="recall", **BINARY)
    assert "--max-fpr" in said


@BOUND_METHODS
def test_each_criterion_has_its_own_bound(tmp_path, method):
    options = {"criterion": ["equal_opportunity", "demographic_parity"], "test_size": 0.5}
    options |= {"tolerance_for": "demographic_parity=0.02", "ratio": 0, "method": method}
    fitted = result("fit", save(tmp_path, people(40_000, groups="ab")), **options, **BINARY)
    assert gap_of(fitted["baseline"], "demographic_parity")["low"] > 0.1

    assert gap_of(fitted["test"])["low"] <= 0.05
    assert gap_of(fitted["test"], "demographic_parity")["value"] <= 0.02


def test_a_reason_says_where_the_rule_overturns_the_score(tmp_path):
    data, model = save(tmp_path, people(4000, groups="ab")), tmp_path / "model.json"
    result("fit", data, method="constrained", output=model, **BINARY)
    decided = predictions(data, model, explain=True)
    overturned = (decided.score >= 0.5) != decided.decision
    assert overturned.any()
    assert decided.reason_1.str.contains("the remedy reverses").equals(overturned)


def test_a_frontier_on_given_scores_uses_its_bounds(tmp_path):
    options = {"score": "x", "method": "constrained", "strength": 0.1, "test_size": 0}
    traced = result("frontier", save(tmp_path, people(6000, groups="ab")), **options, **BINARY)
    assert 0.085 < gap_of(traced["points"][-1]["train"])["value"] <= 0.1


def test_the_result_says_how_far_the_rule_departs_from_the_scores(tmp_path):
    data, model = save(tmp_path, people(4000)), tmp_path / "model.json"
    options = {"label": "y", "group": "g", "ignore": "real", "method": "constrained"}
    options |= {"criterion": "demographic_parity", "test_size": 0}
    found = result("fit", data, output=model, **options)["model"]
    scores = predictions(data, model).groupby("decision").score
    assert found["worst_selected"] == pytest.approx(scores.quantile(0.01)[1], abs=0.005)
    assert found["best_refused"] == pytest.approx(scores.quantile(0.99)[0], abs=0.005)
    prose = " ".join(run("fit", data, **options).stdout.split())
    assert f"it selects some who score {found['worst_selected']:.4g} and passes over" in prose
