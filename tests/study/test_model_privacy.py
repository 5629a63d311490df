"""Neither a model file nor a report of its fit gives a figure or a name of a few people."""

import json

import numpy as np
import pandas as pd
import pytest
from program import refusal, result, run
from tables import people, predictions, save

FIT = {"label": "y", "group": "g", "ignore": "real", "test_size": 0}
# Figures and words that belong to one person alone.
SECRETS = ["Zyxwv", "Qwerty", "123.456", "98765"]


def written(folder, table, command="fit", **options):
    """The text of the report and, after a fit, of the model file."""
    report, model = folder / "report.html", folder / "model.json"
    output = {"output": model} if command == "fit" else {}
    run(command, save(folder, table), report=report, **output, **options)
    # The page's scripts hold numbers of their own.
    run(command, save(folder, table), report=folder / "report.md", **options)
    page = "".join(word for word in SECRETS[:2] if word in report.read_text())
    return page + (folder / "report.md").read_text(), model.read_text() if output else ""


def with_one_odd_person():
    table = people(900).assign(bonus=np.nan)
    table.loc[0, ["g", "kind", "x", "bonus"]] = "Zyxwv", "Qwerty", 123.456, 98765
    return table


@pytest.mark.parametrize("method", ["baseline", "repair", "decorrelate", "thresholds", "reweigh"])
def test_one_persons_values_are_in_no_file(tmp_path, method):
    table = with_one_odd_person()
    for text in written(tmp_path, table, method=method, **FIT):
        assert [secret for secret in SECRETS if secret in text] == []
    assert len(predictions(save(tmp_path, table), tmp_path / "model.json")) == 900


def test_the_same_search_finds_them_when_nothing_is_hidden(tmp_path):
    _, model = written(tmp_path, with_one_odd_person(), method="repair", min_cell=0, **FIT)
    assert [secret for secret in SECRETS if secret in model] == SECRETS


def test_rare_categories_share_a_level(tmp_path):
    table = people(900)
    table.loc[:19, "kind"] = [f"Qwerty{number}" for number in range(20)]
    assert "Qwerty" not in "".join(written(tmp_path, table, **FIT))
    twins = table.iloc[[30] * 3].assign(kind=["Qwerty1", "Qwerty2", "red"])
    scores = predictions(save(tmp_path, twins), tmp_path / "model.json").score
    assert scores[0] == scores[1] != scores[2]


def test_one_person_with_many_rows_is_hidden(tmp_path):
    table = people(400).assign(id=range(400), p=lambda t: t.y)
    table = pd.concat([table, table.iloc[[0] * 12].assign(g="Zyxwv", id=999)])
    options = {"group": "g", "prediction": "p"}
    assert "Zyxwv" in written(tmp_path, table, "audit", **options)[0]
    assert "Zyxwv" not in written(tmp_path, table, "audit", id="id", **options)[0]


def test_a_stratum_of_one_training_person_is_not_named(tmp_path):
    table = people(900).assign(dept=["north", "south"] * 450)
    table.loc[np.random.RandomState(42).permutation(900)[-1], "dept"] = "Zyxwv"
    options = FIT | {"test_size": None, "control": "dept"}
    assert "Zyxwv" in str(result("fit", save(tmp_path, table), **options)["train"])
    assert "Zyxwv" not in "".join(written(tmp_path, table, **options))


def test_a_feature_that_few_people_have_gets_no_coefficient(tmp_path):
    table = people(900).assign(pardoned=0, bonus=np.nan)
    table.loc[[3, 4], "pardoned"], table.loc[5, "bonus"] = 1, 7
    terms = {"pardoned", "bonus"}
    for min_cell, shown in (None, set()), (0, {"pardoned"}):
        fitted = result("fit", save(tmp_path, table), min_cell=min_cell, **FIT)
        assert {term for term in terms if fitted["model"]["coefficients"][term] != 0} == shown
        assert any("'pardoned' is not used" in note for note in fitted["notes"]) == (not shown)
    assert not any(f"| {term}" in written(tmp_path, table, **FIT)[0] for term in terms)


def test_the_shifts_of_decorrelate_do_not_add_up_to_one_person(tmp_path):
    table = with_one_odd_person()
    table["bonus"] = np.where(table.g == "a", table.z, np.nan)
    table.loc[table.index[table.g == "b"][0], "bonus"] = 98765
    options = FIT | {"ignore": None, "feature": ["x", "bonus"]}
    model = json.loads(written(tmp_path, table, method="decorrelate", **options)[1])
    sizes = [(table.g == group["name"]).sum() for group in model["groups"]]
    shifts = np.array([[each[0] for each in own["features"]] for own in model["shift"][:-1]])
    assert np.abs(shifts[:, 0]).max() > 0.05
    assert sizes @ shifts[:, 0] == pytest.approx(0, abs=1e-9)
    assert shifts[[group["name"] for group in model["groups"]].index("b"), 1] == 0


def test_a_cutoff_of_one_person_and_a_model_of_a_few_are_refused(tmp_path):
    data = save(tmp_path, with_one_odd_person())
    flip = {"method": "flip", "flip_group": "a", "flip_column": "bonus"}
    assert "fewer than 10" in refusal("fit", data, **flip, **FIT)
    assert "fewer than 1000" in refusal(
        "fit", data, min_cell=1000, output=tmp_path / "model.json", **FIT
    )


def test_names_of_rare_values_are_not_saved(tmp_path):
    table = with_one_odd_person().assign(site=["n", "s"] * 450, floor=[1, 1, 2] * 300)
    table.loc[0, "floor"] = 9
    names = ["kind=red:scarlet,Qwerty:secret", "floor=1:low,9:boardroom"]
    report, model = written(tmp_path, table, control=["site", "floor"], names=names, **FIT)
    assert "scarlet" in model and "secret" not in model
    assert "boardroom" not in report + model


def test_one_person_in_many_groups_is_no_pool(tmp_path):
    table = people(400).assign(id=range(400), p=lambda t: t.y)
    wanderer = table.iloc[[0] * 12].assign(g=list("ABCDEFGHIJKL"), id=999)
    report, _ = written(
        tmp_path, pd.concat([table, wanderer]), "audit", group="g", prediction="p", id="id"
    )
    assert "and smaller groups" in report and "other groups, pooled" not in report


def test_a_hidden_group_changes_no_decision(tmp_path):
    # "a" is small in one column and large in the other, and small groups hold most people.
    table = people(1500).assign(h=["a"] + ["b", "c"] * 749 + ["b"])
    table.loc[:899, "g"] = [f"few{row // 6}" for row in range(900)]
    model, data = tmp_path / "model.json", save(tmp_path, table)
    options = FIT | {"group": ["g", "h"], "remedy_group": "g", "method": "thresholds"}
    counts = result("fit", data, output=model, **options)["train"]["overall"]["counts"]
    assert predictions(data, model).decision.sum() == counts["tp"] + counts["fp"]


def test_a_hidden_protected_group_still_counts_later(tmp_path):
    table, model = people(900), tmp_path / "model.json"
    table.loc[table.index[table.g == "a"][5:], "g"] = "b"
    options = {"protect": ["g=a", "g=c"], "effect": "helps", "criterion": "demographic_parity"}
    run("fit", save(tmp_path, table), output=model, **options, **FIT)
    run("audit", save(tmp_path, people(3000, seed=1)), model=model, gate=True, status=3)


def test_a_note_on_many_rows_is_shown(tmp_path):
    written(tmp_path, people(900), **FIT)
    later = people(3000, seed=1)
    later.loc[:1499, "kind"] = "purple"
    assert "1,500" in written(tmp_path, later, "audit", model=tmp_path / "model.json")[0]


def test_a_blind_rule_does_not_tell_the_group_of_a_category_s_one_positive(tmp_path):
    def coefficients(group):
        pilots = people(12, seed=1, groups="ab").assign(kind="pilot", y=[1] + [0] * 11)
        pilots.loc[0, "g"] = group
        table, model = pd.concat([people(3000, groups="ab"), pilots]), tmp_path / "model.json"
        result("fit", save(tmp_path, table), method="constrained", output=model, **FIT)
        terms = json.loads(model.read_text())["adjustment"]["terms"]
        return np.array(terms[0]["membership"]["state"]["coefficients"][0]["features"][-1])

    for kinds in map(coefficients, "ab"):
        assert np.count_nonzero(kinds) == 3
        assert kinds.sum() == pytest.approx(0, abs=1e-12)


def test_the_common_threshold_does_not_follow_a_few_people(tmp_path):
    def common(label):
        few = people(240, seed=1).assign(g="few", id=np.arange(240) % 3 - 3)
        few["y"] = (few.x > label).astype(int)
        table = pd.concat([people(6000, groups="ab").assign(id=range(6000)), few])
        options = {"id": "id", "score": "x", "tolerance_for": "g=0.05", "method": "thresholds"}
        return result("fit", save(tmp_path, table), **options, **FIT)["model"]["threshold"]

    assert common(-1) == pytest.approx(common(2), abs=0.2)
