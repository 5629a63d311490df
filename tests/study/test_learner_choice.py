"""`--learner auto`, and which learner each candidate gets."""

import json
import subprocess

import pytest
from ensembles import REAL, ROLES, shaped
from program import PROGRAM, result, run
from tables import save


def learners_of(found):
    return {candidate["method"]: candidate["learner"] for candidate in found["candidates"]}


@pytest.mark.parametrize("roles", [ROLES, REAL], ids=["binary", "real"])
@pytest.mark.parametrize(
    ("shape", "simplest"), [("line", "linear"), ("curves", "additive"), ("crossed", "trees")]
)
def test_the_simplest_learner_that_holds_the_truth_is_chosen(tmp_path, roles, shape, simplest):
    found = result("fit", save(tmp_path, shaped(shape)), learner="auto", **roles)
    assert found["learner"] == simplest
    assert [each["learner"] for each in found["learners"]] == ["linear", "additive", "trees"]


def test_each_learner_is_said_to_score_what_it_would(tmp_path):
    data = save(tmp_path, shaped("crossed", 1500))
    for each in result("compare", data, method="reweigh", **ROLES)["learners"]:
        alone = result("compare", data, method="reweigh", learner=each["learner"], **ROLES)
        assert "learners" not in alone
        assert (
            each["score"] == alone["candidates"][0]["validation"]["overall"]["metrics"]["accuracy"]
        )


def test_methods_of_the_linear_model_stay_candidates_unless_a_learner_is_named(tmp_path):
    data = save(tmp_path, shaped("crossed", 1500))
    learners = learners_of(result("compare", data, **ROLES))
    assert learners.pop("convex") == learners.pop("decorrelate") == "linear"
    assert set(learners.values()) == {"trees"}
    named = learners_of(result("compare", data, learner="trees", **ROLES))
    assert named["convex"] == "trees"
    assert "decorrelate" not in named
    assert "The baseline is boosted trees" in run("compare", data, **ROLES).stdout


def test_an_option_of_some_learners_rules_out_the_others(tmp_path):
    data = save(tmp_path, shaped("crossed", 1000))
    assert set(learners_of(result("compare", data, l2=2, **ROLES)).values()) == {"linear"}
    found = result("compare", data, monotone="x=up", **ROLES)
    assert [each["learner"] for each in found["learners"]] == ["additive", "trees"]
    assert set(learners_of(found).values()) == {"trees"}

    study = tmp_path / "study.toml"
    study.write_text("l2 = 2\n")
    assert result("compare", data, config=study, method="reweigh", **ROLES)["learner"] == "linear"
    assert result("fit", data, config=study, learner="auto", **ROLES)["learner"] == "trees"


def test_each_candidates_command_fits_that_candidate(tmp_path):
    study = tmp_path / "study.toml"
    study.write_text("l2 = 2\n")
    data = save(tmp_path, shaped("crossed", 1500))
    for each in result("compare", data, config=study, learner="auto", **ROLES)["candidates"]:
        words = [PROGRAM, *each["command_line"][1:], "--json"]
        again = json.loads(subprocess.run(words, check=True, capture_output=True).stdout)
        assert again["learner"] == each["learner"]
        assert again["test"]["overall"]["counts"] == each["test"]["overall"]["counts"]
