import subprocess

import pytest
from program import PROGRAM, refusal, result
from tables import people, save

GOOD = {"label": "outcome", "positive": "Graduate", "group": "Gender"}


@pytest.fixture
def data(tmp_path):
    table = people().rename(columns={"y": "outcome", "g": "Gender", "x": "Admission grade"})
    table["outcome"] = table.outcome.map({0: "Dropout", 1: "Graduate"})
    return save(
        tmp_path, table.assign(Gender=table.Gender.map({"a": "female", "b": "male", "c": "other"}))
    )


@pytest.mark.parametrize(
    ("options", "wrong", "right"),
    [
        ({"label": "outcom"}, "'outcom'", "'outcome'"),
        ({"group": "Gendre"}, "'Gendre'", "'Gender'"),
        ({"feature": "Admision grade"}, "'Admision grade'", "'Admission grade'"),
        ({"ignore": "Admision*"}, "'Admision*'", "'Admission grade'"),
        ({"positive": "Graduated"}, "'Graduated'", "'Graduate'"),
        ({"exclude": "kind=gren"}, "'gren'", "'green'"),
        ({"names": "Gender=femal:f"}, "'femal'", "'female'"),
        ({"reference": "mael"}, "'mael'", "'male'"),
        ({"method": "reweight"}, "'reweight'", "'reweigh'"),
        ({"criterion": "equal_odds"}, "'equal_odds'", "'equalized_odds'"),
        ({"tolerence": 0.1}, "'--tolerence'", "'--tolerance'"),
        ({"method": "group-weight", "group_weight": "femal=2"}, "'femal'", "'female'"),
        ({"method": "class-weight", "class_weight": "Drop=2"}, "'Drop'", "'Dropout'"),
        ({"method": "flip", "flip_group": "male", "flip_column": "zz"}, "'zz'", "'z'"),
        ({"test_size": 1.5}, "--test-size is '1.5'", "from 0 to below 1"),
        ({"folds": 2.5}, "--folds is '2.5'", "whole number"),
        ({"capacity": "0.15"}, "--capacity '0.15'", "percentage"),
        ({"score": "z", "ignore": "knd"}, "'knd'", "'kind'"),
        ({"tolerance": 5}, "--tolerance is 5", "give 0.05"),
        ({"lambda_": 3}, "--lambda", "--method convex"),
        ({"gate": True}, "--gate", "'audit'"),
        ({"feature": "outcome"}, "'outcome'", "--label"),
        ({"tolerance_for": "Gendre=0.1"}, "'Gendre'", "'Gender'"),
        ({"ratio_for": "Gender:equal_oportunity=0.9"}, "oportunity", "'Gender:equal_opportunity'"),
        ({"tolerance_for": "0.1"}, "'0.1'", "COL:criterion"),
        ({"tolerance_for": "Gender=5"}, "--tolerance-for is 5", "give 0.05"),
        ({"tolerance_for": "Gender=-1"}, "'-1'", "--tolerance-for"),
        ({"ratio_for": "Gender=80"}, "'80'", "from 0 to 1"),
        ({"ratio_for": "equalized_odds=0.9"}, "no effect", "--criterion equalized_odds"),
        ({"criterion": "auc_parity", "ratio_for": "Gender=0.9"}, "auc_parity", "--tolerance"),
        ({"criterion": ["equal_opportunity", "mean_parity"]}, "mean_parity", "regression"),
    ],
)
def test_a_mistake_is_named_with_its_remedy(data, options, wrong, right):
    message = refusal("fit", data, **(GOOD | options))
    assert wrong in message
    assert right in message


def test_a_wrong_command(data):
    assert "'compare'" in refusal("compar", data)


def test_a_third_label_value_must_be_named_or_excluded(data):
    assert "'blue' and 'green'" in refusal("fit", data, label="kind", positive="red")
    fitted = result("fit", data, label="kind", positive="red", negative=["blue", "green"])
    assert fitted["outcomes"][0]["values"] == ["blue", "green"]


def test_a_group_is_a_feature_only_when_named(data):
    assert "Gender" not in result("fit", data, **GOOD)["features"]
    assert "Gender" not in result("fit", data, feature="*", **GOOD)["features"]
    assert result("fit", data, feature=["gender", "z"], **GOOD)["features"] == ["Gender", "z"]


def test_a_config_file_has_its_own_folder_and_yields_to_the_command_line(data, tmp_path):
    config = tmp_path / "studies/study.toml"
    config.parent.mkdir()
    lines = [
        'label = "outcome"',
        'positive = ["Graduate"]',
        "seed = 7",
        "l2 = 2.5",
        'output = "m.json"',
        "gate = true",
    ]
    config.write_text("\n".join(lines))
    options = result("fit", data, config=config, seed=9)["options"]
    assert (options["seed"], options["l2"]) == (9, 2.5)
    assert (config.parent / "m.json").exists()

    config.write_text('label = "outcome"\ntest_sise = 0.2')
    message = refusal("fit", data, config=config)
    assert all(part in message for part in ("line 2", "'test_sise'", "'test-size'"))
    config.write_text("label = ")
    assert "line 1" in refusal("fit", data, config=config)


@pytest.mark.parametrize("command", ["explore", "audit", "compare", "frontier", "fit", "predict"])
def test_help_has_an_example_and_only_this_commands_options(command):
    text = subprocess.run(
        [PROGRAM, command, "--help"], capture_output=True, text=True, check=True
    ).stdout
    assert f"evenhand {command} DATA" in text
    assert ("--gate" in text) == (command == "audit")
    assert ("--test-size F" in text) == (command in ("compare", "frontier", "fit"))
