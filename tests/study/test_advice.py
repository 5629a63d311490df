"""Whether the advice of `compare` holds on new people. `bench/advice.py` is the long form."""

import numpy as np
import pandas as pd
import pytest
from advice_trials import TOLERANCE, simulated, trial
from program import public, refusal, result, run
from tables import adult, gap_of, people, predictions, save, value

BINARY = {"label": "y", "group": "g", "ignore": "real"}
RUNS = 34


def trials(groups, shift, rows):
    population = simulated(groups, shift, rows=60_000)
    return [trial(population, rows, seed) for seed in range(RUNS)]


def test_equal_groups_get_no_remedy():
    found = trials(2, 0, 2000)
    assert sum(each.status == "remedy" for each in found) <= 0.06 * RUNS
    assert sum(each.released_status == "remedy" for each in found) > 0.06 * RUNS


def test_a_gap_just_beyond_the_tolerance_is_not_called_fair():
    found = trials(2, 0.33, 2000)
    assert sum(each.falsely_assured for each in found) <= 0.06 * RUNS
    beyond = [each for each in found if each.baseline_gap > TOLERANCE]
    assert sum(each.released_status == "no_remedy_needed" for each in beyond) > 0.06 * RUNS


def test_a_wide_gap_gets_a_remedy_that_narrows_it():
    found = trials(2, 0.9, 5000)
    remedies = [each for each in found if each.recommended]
    assert len(remedies) >= 0.9 * RUNS
    assert sum(each.gap < each.baseline_gap for each in remedies) >= 0.95 * len(remedies)
    assert sum(each.gap <= TOLERANCE for each in remedies) >= 0.85 * len(remedies)
    assert sum(each.falsely_assured for each in found) <= 0.06 * RUNS


def test_a_rare_outcome_gets_a_question_and_no_model(tmp_path):
    table, model = people(30_000, groups="ab"), tmp_path / "model.json"
    data = save(tmp_path, table[(table.y == 0) | (table.index % 40 == 0)])
    advice = result("compare", data, output=model, **BINARY)["recommendation"]
    assert advice["method"] is None
    assert all(name in advice["reason"] for name in ["--capacity", "--costs", "--objective"])
    assert not model.exists()
    rationed = result("compare", data, capacity="10%", **BINARY)["recommendation"]
    assert "--capacity" not in rationed["reason"]


def test_prices_that_make_one_decision_best_are_named_as_the_cause(tmp_path):
    found = result("compare", save(tmp_path, people(3000)), costs="1,200", **BINARY)
    assert "At these prices" in found["recommendation"]["reason"]


def test_a_capacity_that_leaves_no_place_is_refused(tmp_path):
    model = tmp_path / "model.json"
    result("fit", save(tmp_path, people()), capacity="20%", output=model, **BINARY)
    assert "no place among 1 person" in refusal("predict", save(tmp_path, people(1)), model=model)
    assert predictions(save(tmp_path, people(5)), model).decision.sum() == 1


def test_the_reason_says_if_only_the_baseline_s_gap_counts_a_small_group():
    options = {"label": "two_year_recid", "group": "race", "score": "decile_score"}
    found = result("compare", public("compas/compas-scores-two-years.csv"), **options)
    assert "The baseline's gap counts a small group" in found["recommendation"]["reason"]


def test_scores_alone_have_no_blind_remedy(tmp_path):
    table = people(4000, groups="ab").assign(s=lambda t: 1 / (1 + np.exp(0.6 - t.x)))
    options = {"label": "y", "group": "g", "score": "s", "group_blind": True}
    said = " ".join(
        run("compare", save(tmp_path, table[["g", "y", "s"]]), **options).stdout.split()
    )
    assert "no remedy applies" in said
    assert "With features in the table" in said
    found = result("compare", save(tmp_path, table), ignore="real", **options)
    assert found["recommendation"]["method"] == "constrained"


def test_a_held_out_gap_takes_the_recommendation_away(tmp_path):
    # Among the held-out people, the feature means less for one group.
    new = people(8000, seed=1, groups="ab")
    test = save(tmp_path, new.assign(x=new.x - 1.5 * (new.g == "a")), "test.csv")
    data, model = save(tmp_path, people(8000, groups="ab")), tmp_path / "model.json"
    advice = result("compare", data, test=test, output=model, **BINARY)["recommendation"]
    assert advice["held_out_exceeds"]
    assert not advice["confirmed"]
    assert "held_out_exceeds" in model.read_text()
    said = run("compare", data, test=test, **BINARY).stdout
    assert "The held-out rows exceed the limits" in said
    assert "Recommended" not in said


def test_a_lender_with_no_gap_needs_no_remedy():
    options = {"label": "default payment next month", "positive": 0, "group": "SEX"}
    found = result("compare", public("credit-default/credit-default.csv"), **options)
    assert found["recommendation"]["status"] == "no_remedy_needed"


def test_a_certified_model_is_useful_or_refused(tmp_path):
    table = pd.read_parquet(public("acs-income/acs-income.parquet"))
    data = save(tmp_path, table[table.RAC1P < 2].sample(20_000, random_state=0))
    options = {"label": "PINCP", "group": "RAC1P", "method": "thresholds", "certify": True}
    assert "smallest bound" in refusal("fit", data, **options)
    overall = result("fit", data, bound=0.1, **options)["test"]["overall"]
    assert value(overall, "accuracy") > 1 - value(overall, "base_rate") + 0.1


@pytest.mark.parametrize("method", ["thresholds", "constrained"])
@pytest.mark.parametrize("criterion", ["equal_opportunity", "demographic_parity"])
def test_one_fit_on_adult_holds_for_sex_and_for_race(tmp_path, method, criterion):
    options = {"label": "y", "positive": ">50K", "group": ["sex", "race"]}
    options |= {"ratio": 0.8} if criterion == "demographic_parity" else {}
    fitted = result("fit", save(tmp_path, adult()), method=method, criterion=criterion, **options)
    for column in range(2):
        gap = gap_of(fitted["test"], criterion, column)
        if criterion == "demographic_parity":
            assert gap_of(fitted["baseline"], criterion, column)["ratio"]["high"] < 0.8
            assert gap["ratio"]["high"] >= 0.8
        else:
            assert gap["low"] <= 0.05
    assert value(fitted["test"]["overall"], "accuracy") > 0.8
