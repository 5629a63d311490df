"""Small inputs on which fairness tools go wrong. g is the group, y the label, p the decision."""

import itertools

import numpy as np
import pandas as pd
import pytest
from program import refusal, result, run
from tables import gap_of, groups_of, save, value


def audit(folder, columns, **options):
    roles = {"y": "label", "p": "prediction", "s": "score", "g": "group"}
    named = {role: column for column, role in roles.items() if column in columns}
    return result("audit", save(folder, columns), **(named | options))


def test_an_undefined_rate_has_a_reason_and_no_number(tmp_path):
    found = audit(tmp_path, {"g": "aabb", "y": "1000", "p": "1000"})
    for estimate in groups_of(found)["b"]["metrics"]["tpr"], gap_of(found):
        assert estimate["value"] is None
        assert "nobody's true outcome" in estimate["reason"]
    assert gap_of(found)["verdict"] == "inconclusive"
    assert gap_of(found, "equalized_odds")["value"] is None
    assert gap_of(found, "predictive_equality")["value"] == 0
    assert gap_of(found, "demographic_parity")["value"] == 0.5


def test_a_group_without_the_rate_is_named_and_rules_out_within(tmp_path):
    columns = {"g": "aabbc", "y": "11110", "p": "10100", "k": [9000, 1000, 9000, 1000, 500]}
    gap = gap_of(audit(tmp_path, columns, count="k"))
    assert gap["high"] < 0.05
    assert gap["verdict"] == "inconclusive"
    assert [group["values"] for group in gap["left_out"]] == [["c"]]
    assert gap_of(audit(tmp_path, columns, count="k", exclude="g=c"))["verdict"] == "within"


def test_a_missing_group_is_a_group(tmp_path):
    found = audit(tmp_path, {"g": ["a", "a", "b", "b", ""], "p": "10101"})
    assert found["rows"] == {"read": 5, "used": 5, "excluded": {}}
    assert groups_of(found)[None]["n"] == 1
    assert found["groupings"][0]["impact"][0]["unknown"] == 1


def test_every_row_left_out_is_counted(tmp_path):
    columns = {
        "g": "aaabbbbx",
        "y": ["1", "", "0", "NA", "1", "0", "1", "1"],
        "p": ["1", "1", "", "0", "1", "0", "1", "0"],
        "w": [1, 1, 1, 1, 0, 2, None, 1],
    }
    rows = audit(tmp_path, columns, weight="w", exclude="g=x")["rows"]
    reasons = {"g=x": 1, "missing label": 2, "missing prediction": 1}
    assert rows == {
        "read": 8,
        "used": 2,
        "excluded": reasons | {"missing weight": 1, "zero weight": 1},
    }


def test_nobody_selected(tmp_path):
    found = audit(tmp_path, {"g": "aabb", "p": "0000"})
    assert gap_of(found, "demographic_parity")["value"] == 0
    for group in groups_of(found).values():
        assert value(group, "impact_ratio") is None
        assert group["metrics"]["impact_ratio"]["reason"]


def test_real_predictions_are_not_binary(tmp_path):
    columns = {"g": "aabb", "p": [10, 20, 110, 120]}
    assert "--task regression" in refusal(
        "audit", save(tmp_path, columns), group="g", prediction="p"
    )
    assert gap_of(audit(tmp_path, columns, task="regression"), "mean_parity")["value"] == 100


def test_words_as_decisions(tmp_path):
    columns = {"g": "aabb", "p": "yynn"}
    assert "--positive" in refusal("audit", save(tmp_path, columns), group="g", prediction="p")
    assert gap_of(audit(tmp_path, columns, positive="y"), "demographic_parity")["value"] == 1


def test_decisions_in_other_words_than_the_label_are_refused(tmp_path):
    data = save(tmp_path, {"g": "aabb", "y": "ynyn", "p": ["ok", "no", "no", "ok"]})
    assert "'ok'" in refusal("audit", data, group="g", label="y", prediction="p", positive="y")


def test_errors_that_cancel(tmp_path):
    assert (
        gap_of(audit(tmp_path, {"g": "aabb", "y": "1010", "p": "1001"}), "equalized_odds")["value"]
        == 1
    )


def test_many_classes(tmp_path):
    found = audit(tmp_path, {"g": "aabb", "y": "0121", "p": "0121"}, task="multiclass")
    gap = gap_of(found, "demographic_parity")
    assert {part["class"]: part["value"] for part in gap["parts"]} == {"0": 0.5, "1": 0, "2": 0.5}
    assert gap["value"] == 0.5


def test_a_tiny_group_stays_with_a_wide_interval(tmp_path):
    tiny = groups_of(audit(tmp_path, {"g": "a" * 20 + "b", "p": "01" * 10 + "1"}))["b"]
    assert tiny["n"] == 1
    for metric in "selection_rate", "impact_ratio":
        assert value(tiny, metric) == 1
        assert tiny["metrics"][metric]["low"] < 0.5


@pytest.mark.parametrize("order", sorted({"".join(p) for p in itertools.permutations("aabb")}))
def test_ties_at_the_cut_share_the_places(tmp_path, order):
    found = audit(tmp_path, {"g": order, "s": [0.5] * 4}, capacity=2)
    assert [value(group, "selection_rate") for group in groups_of(found).values()] == [0.5, 0.5]


def test_a_percentage_is_rounded_down(tmp_path):
    columns = {"g": "ab" * 50, "s": range(100)}
    for capacity, places in ("29%", 29), ("29.9%", 29), ("0%", 0), ("500", 100):
        assert (
            audit(tmp_path, columns, capacity=capacity)["overall"]["counts"]["selected"] == places
        )


def test_several_thresholds_equal_separate_runs(tmp_path):
    columns = {"g": "ab" * 10, "y": "0110" * 5, "s": range(20)}
    together = audit(tmp_path, columns, threshold=[5, 12])["thresholds"]
    for entry, threshold in zip(together, [5, 12], strict=True):
        assert entry["threshold"] == threshold
        assert gap_of(entry) == gap_of(audit(tmp_path, columns, threshold=threshold))
    assert "--threshold" in refusal("audit", save(tmp_path, columns), group="g", score="s")


def test_control_explains_a_gap_that_strata_do_not_have(tmp_path):
    columns = {"g": "aaaabbbb", "d": "xxyyxxyy", "p": "10101010"}
    columns["k"] = [72000, 18000, 2000, 8000, 8000, 2000, 18000, 72000]
    grouping = audit(tmp_path, columns, count="k", control="d")["groupings"][0]
    assert grouping["pooled_gaps"]["demographic_parity"]["value"] == pytest.approx(0.48)
    assert grouping["gaps"]["demographic_parity"]["value"] == pytest.approx(0)
    assert grouping["gaps"]["demographic_parity"]["verdict"] == "within"
    assert [value(s["groups"][0], "selection_rate") for s in grouping["strata"]] == [0.8, 0.2]


def test_bands_names_and_intersections(tmp_path):
    columns = {"age": [20, 21, 24.9, 25, 70, None], "sex": "010101", "p": "101010"}
    found = audit(tmp_path, columns, group=["age", "sex"], bands="age=21,25", names="sex=0:f,1:m")
    assert {name: g["n"] for name, g in groups_of(found).items()} == {
        "<21": 1,
        "21 to <25": 2,
        ">=25": 2,
        None: 1,
    }
    assert [group["name"] for group in groups_of(found, 1).values()] == ["f", "m"]
    assert found["groupings"][2]["columns"] == ["age", "sex"]
    assert len(groups_of(found, 2)) == 6


def test_impact_is_given_for_both_outcomes_and_any_reference(tmp_path):
    columns = {"g": "aabb", "p": "1010", "k": [90, 10, 75, 25]}
    selected, rejected = audit(tmp_path, columns, count="k")["groupings"][0]["impact"]
    assert [g["ratio"]["value"] for g in selected["groups"]] == pytest.approx([1, 75 / 90])
    assert [g["below_four_fifths"] for g in selected["groups"]] == [False, False]
    assert [g["ratio"]["value"] for g in rejected["groups"]] == pytest.approx([0.4, 1])
    assert rejected["groups"][0]["below_four_fifths"]
    against_b = groups_of(audit(tmp_path, columns, count="k", reference="b"))
    assert value(against_b["a"], "impact_ratio") == pytest.approx(1.2)


@pytest.mark.parametrize(
    ("counts", "status"),
    [([5000, 5000, 5000, 5000], 0), ([900, 100, 500, 500], 3), ([5, 5, 5, 5], 4)],
)
def test_the_gate(tmp_path, counts, status):
    data = save(tmp_path, {"g": "aabb", "p": "1010", "k": counts})
    assert run("audit", data, status=status, group="g", prediction="p", count="k", gate=True).stdout


@pytest.mark.parametrize("selected", [51, 58])
def test_the_rows_that_would_settle_it_do(tmp_path, selected):
    def gap(times):
        counts = np.array([50, 50, selected, 100 - selected]) * times
        found = audit(tmp_path, {"g": "aabb", "p": "1010", "k": counts}, count="k")
        return gap_of(found, "demographic_parity")

    times = gap(1)["rows_needed"] / 200
    assert gap(int(times))["verdict"] == ("within" if selected == 51 else "exceeds")


def test_the_scale_of_sampling_weights_changes_no_interval(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"g": rng.choice(list("ab"), 300), "y": rng.integers(2, size=300)})
    table = table.assign(s=rng.random(300), w=rng.lognormal(size=300))
    small, large = (audit(tmp_path, table.assign(w=table.w * k), weight="w") for k in (1e-3, 1e6))
    for metric, estimate in small["overall"]["metrics"].items():
        assert estimate == pytest.approx(large["overall"]["metrics"][metric])
    plain = audit(tmp_path, table)
    width = [gap_of(found)["high"] - gap_of(found)["value"] for found in (plain, small)]
    assert width[1] > 1.2 * width[0]


def test_classes_in_other_words_than_the_label_are_refused(tmp_path):
    data = save(tmp_path, {"g": "aab", "y": "xyz", "p": "012"})
    assert "own values" in refusal(
        "audit", data, task="multiclass", label="y", prediction="p", group="g"
    )


def test_two_equal_values_do_not_prove_a_mean(tmp_path):
    found = audit(tmp_path, {"g": "aabb", "y": "1122", "p": "1122"}, task="regression")
    assert {gap["verdict"] for gap in found["groupings"][0]["gaps"].values()} == {"inconclusive"}


def test_scores_that_point_the_other_way_are_noted(tmp_path):
    columns = {"g": "ab" * 20, "y": "0" * 20 + "1" * 20, "s": np.linspace(0, 1, 40)}
    assert audit(tmp_path, columns)["notes"] == []
    assert "--lower-is-positive" in audit(tmp_path, columns, positive=0)["notes"][0]


@pytest.mark.parametrize(
    ("label", "decision", "options"),
    [
        ("ynyn", "1001", {"positive": "y"}),
        ("ynyn", "0110", {"positive": ["y", 0]}),
        ("1010", "hlll", {"positive": "h"}),
        ("1010", "hllm", {"positive": ["h", "m"], "negative": "l"}),
    ],
)
def test_a_label_and_decisions_in_different_words(tmp_path, label, decision, options):
    found = audit(tmp_path, {"g": "aabb", "y": label, "p": decision}, **options)
    assert [value(group, "tpr") for group in groups_of(found).values()] == [1, 0]
    assert found["outcomes"][1]["values"] == [label[0]]


def test_a_tiny_highest_group_does_not_blunt_the_impact_test(tmp_path):
    columns = {"g": "aabbcc", "p": "101010", "k": [600, 400, 300, 700, 2, 1]}
    low = audit(tmp_path, columns, count="k")["groupings"][0]["impact"][0]["groups"][1]
    assert low["ratio"]["high"] < 0.8
    assert low["p_value"] < 1e-6
