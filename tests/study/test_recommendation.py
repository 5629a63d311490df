import json
import subprocess

import numpy as np
import pandas as pd
import pytest
from program import PROGRAM, refusal, result
from tables import gap_of, groups_of, people, save, value

BINARY = {"label": "y", "group": "g", "ignore": "real"}


def compare(folder, table, **options):
    found = result("compare", save(folder, table), **(BINARY | options))
    return found, found["recommendation"], {c["method"]: c for c in found["candidates"]}


def test_the_recommended_model_meets_the_bound_and_is_the_one_saved(tmp_path):
    table, model = people(5000), tmp_path / "model.json"
    found, advice, candidates = compare(tmp_path, table, output=model)
    assert gap_of(candidates["baseline"]["validation"])["verdict"] == "exceeds"
    chosen = candidates[advice["method"]]
    assert advice["status"] == "remedy"
    assert gap_of(chosen["validation"])["value"] <= 0.05
    assert advice["confirmed"] == (gap_of(chosen["validation"])["verdict"] == "within")
    assert f"{gap_of(chosen['validation'])['high']:.3f}" in advice["reason"]
    assert [entry["method"] for entry in found["skipped"]] == ["flip"]

    held = table.iloc[np.sort(np.random.RandomState(42).permutation(5000)[:1500])]
    audited = result("audit", save(tmp_path, held, "held.csv"), model=model)
    assert audited["overall"]["counts"] == chosen["test"]["overall"]["counts"]


def test_each_candidates_command_fits_that_candidate(tmp_path):
    _, _, candidates = compare(tmp_path, people(1500))
    for candidate in candidates.values():
        words = [PROGRAM, *candidate["command_line"][1:], "--json"]
        fitted = json.loads(subprocess.run(words, capture_output=True, check=True).stdout)
        assert fitted["test"]["overall"]["counts"] == candidate["test"]["overall"]["counts"]


def test_gains_and_losses_add_up_to_the_paired_cost(tmp_path):
    _, _, candidates = compare(tmp_path, people(3000))
    before = candidates["baseline"]["test"]
    for candidate in candidates.values():
        change, after = candidate["change"], candidate["test"]
        rise = value(after["overall"], "accuracy") - value(before["overall"], "accuracy")
        assert change["accuracy"]["value"] == pytest.approx(rise)
        assert change["accuracy"]["low"] - 1e-12 <= rise <= change["accuracy"]["high"] + 1e-12
        for group in change["groups"]:
            right = [
                value(groups_of(audit)[group["name"]], "accuracy") * group["n"]
                for audit in (before, after)
            ]
            assert group["gain"] - group["lose"] == pytest.approx(right[1] - right[0])
        for criterion, moved in change["gaps"].items():
            assert moved == pytest.approx(
                gap_of(after, criterion)["value"] - gap_of(before, criterion)["value"]
            )


def test_no_remedy_is_needed_when_groups_are_alike(tmp_path):
    table = people(30_000).assign(g=np.random.default_rng(1).choice(["a", "b"], 30_000))
    _, advice, _ = compare(tmp_path, table)
    assert (advice["method"], advice["status"]) == ("baseline", "no_remedy_needed")


def test_none_meets_the_bound(tmp_path):
    model = tmp_path / "model.json"
    found, advice, _ = compare(
        tmp_path, people(4000), method="class-weight", tolerance=0.01, output=model
    )
    assert (advice["method"], advice["status"]) == (None, "none_meets_bound")
    assert not model.exists()
    assert "--output was not written" in " ".join(found["notes"])


def test_too_little_data_to_tell(tmp_path):
    _, advice, _ = compare(tmp_path, people(50))
    assert (advice["method"], advice["status"]) == (None, "too_little_data")


def test_one_decision_for_everybody_is_never_recommended(tmp_path):
    _, advice, candidates = compare(
        tmp_path, people(4000), method="class-weight", class_weight="1=5000"
    )
    assert gap_of(candidates["class-weight"]["validation"])["value"] < 0.05
    assert candidates["class-weight"]["nearly_constant"]
    assert advice["method"] is None


def test_oversampling_is_recommended_only_when_named(tmp_path):
    # Only the group tells base rates apart, so equal base rates remove the gap.
    rng = np.random.default_rng(0)
    group, label = rng.integers(2, size=6000), rng.random(6000)
    label = (label < 0.3 + 0.4 * group).astype(int)
    table = pd.DataFrame({"g": group, "y": label, "x": rng.normal(2 * label).round(3), "real": 0})
    assert (
        compare(tmp_path, table, feature=["x", "g"], method="oversample")[1]["method"]
        == "oversample"
    )
    assert compare(tmp_path, table, feature=["x", "g"])[1]["method"] not in (None, "oversample")


def test_group_blind_leaves_out_methods_that_need_the_group(tmp_path):
    found, _, candidates = compare(tmp_path, people(1500), group_blind=True)
    assert not any(candidate["needs_group"] for candidate in candidates.values())
    assert {"decorrelate", "repair", "thresholds"} <= {
        entry["method"] for entry in found["skipped"]
    }
    assert "--feature" in refusal(
        "compare", save(tmp_path, people()), feature=["x", "g"], group_blind=True, **BINARY
    )


def test_options_given_are_kept_and_others_tuned(tmp_path):
    _, _, candidates = compare(tmp_path, people(1500), method=["convex", "decorrelate"], amount=0.3)
    assert list(candidates) == ["baseline", "decorrelate", "convex"]
    assert candidates["decorrelate"]["options"]["amount"] == 0.3
    tried = candidates["convex"]["tuning"]
    assert len(tried) == 10
    assert candidates["convex"]["options"] in [trial["options"] for trial in tried]


def test_regression_and_given_scores(tmp_path):
    _, advice, candidates = compare(
        tmp_path, people(20_000), task="regression", label="real", ignore="y", tolerance=0.1
    )
    assert set(candidates) == {"baseline", "decorrelate", "repair", "group-weight", "convex"}
    gap = gap_of(candidates[advice["method"]]["validation"], "mean_parity")
    assert gap["value"] <= gap["tolerance"]
    _, advice, candidates = compare(tmp_path, people(5000), score="x")
    assert list(candidates) == ["baseline", "thresholds"]
    assert advice["method"] == "thresholds"


def test_a_table_of_counts_is_split_by_person(tmp_path):
    table = people(5000).assign(x=lambda t: t.x.round())
    counted = table.groupby(["g", "x", "y"], as_index=False).size().assign(real=0)
    repeated = counted.loc[counted.index.repeat(counted["size"])].drop(columns="size")
    one, other = compare(tmp_path, counted, count="size")[0], compare(tmp_path, repeated)[0]
    assert one["recommendation"] == other["recommendation"]
    assert [c["test"] for c in one["candidates"]] == [c["test"] for c in other["candidates"]]

    huge = counted.assign(size=counted["size"] * 10**6)
    fitted = result("fit", save(tmp_path, huge), count="size", **BINARY)
    assert value(fitted["test"]["overall"], "base_rate") == pytest.approx(table.y.mean(), abs=0.002)


def test_a_handful_of_people_do_not_decide_the_recommendation(tmp_path):
    table = people(5000, groups="ab")
    table.loc[table[table.y == 1].nsmallest(6, "x").index, "g"] = "few"
    _, advice, candidates = compare(tmp_path, table, test_size=0)
    assert advice["status"] == "remedy"
    assert candidates[advice["method"]]["judged_gap"]["value"] <= 0.05
    assert "'few'" in advice["reason"]


def test_a_group_that_is_large_enough_is_so_in_every_fold(tmp_path):
    table = people(1000, groups="ab")
    table = table.drop(table[(table.g == "b") & (table.y == 1)].index[32:])
    assert "thresholds" in compare(tmp_path, table, method="thresholds", test_size=0)[2]


def test_a_floor_or_a_certificate_binds_every_candidate(tmp_path):
    table = people(4000, groups="ab")
    assert compare(tmp_path, table, floor=0.9)[1]["method"] == "thresholds"
    _, advice, _ = compare(tmp_path, table, certify=True, tolerance=0.02)
    assert advice["method"] is None
    assert "--certify" in advice["reason"]


def test_a_group_that_only_test_rows_have_changes_no_verdict(tmp_path):
    test = save(tmp_path, people(200, seed=1, groups="abz"), "test.csv")
    _, advice, _ = compare(tmp_path, people(3000, groups="ab"), test=test, tolerance=0.4, ratio=0)
    assert advice["status"] == "no_remedy_needed"
    assert "surely within" in advice["reason"]


def test_certainty_is_not_bought_at_any_price(tmp_path):
    """Selecting the doubtful too reaches every positive, which leaves no doubt about the gap."""
    draw = np.random.default_rng(0)
    few = draw.random(12_000) < 0.08
    level = np.where(
        few,
        draw.choice(3, 12_000, p=[0.4, 0.35, 0.25]),
        draw.choice(3, 12_000, p=[0.45, 0.2, 0.35]),
    )
    table = pd.DataFrame({"g": few, "level": np.array(["low", "mid", "high"])[level], "real": 0})
    table["proxy"] = (draw.normal(size=12_000) + 2 * few).round(2)
    table["y"] = (draw.random(12_000) < np.array([0, 0.3, 0.85])[level]).astype(int)
    options = {"method": ["class-weight", "constrained"], "class_weight": "1=4"}
    _, advice, candidates = compare(tmp_path, table, **options)
    assert gap_of(candidates["class-weight"]["validation"])["verdict"] == "within"
    assert (advice["method"], advice["confirmed"]) == ("constrained", False)
    assert "class-weight is surely within the limits, but at a far higher cost" in advice["reason"]
