"""The worked example, against scikit-learn's values."""

import pytest
from program import public, result
from tables import ADVISING, DROPOUT, gap_of, groups_of, predictions, reference, value


@pytest.fixture(scope="module")
def data():
    return public("dropout/data.csv")


@pytest.fixture(scope="module")
def study():
    return reference()["dropout_study"]


def counts(audit):
    return {name: group["counts"] for name, group in groups_of(audit).items()}


def test_baseline_has_scikit_learns_coefficients(data, study):
    fitted = result("fit", data, **DROPOUT)
    assert fitted["rows"] == {"read": 4424, "used": 3630, "excluded": {"Target=Enrolled": 794}}
    assert fitted["split"] == {"train": 2541, "test": 1089}
    assert fitted["model"]["coefficients"] == pytest.approx(
        study["baseline_coefficients"], abs=1e-6
    )


def test_a_fourteenth_feature(data, study):
    fitted = result("fit", data, feature=[*study["features"], "International"], **DROPOUT)
    assert counts(fitted["test"]) == study["test_counts"]["with_international"]


METHODS = {
    "baseline": "baseline",
    "class-weight": "graduates_weigh_2",
    "group-weight": "men_weigh_2",
    "reweigh": "reweigh",
    "flip": "flip",
}


@pytest.mark.parametrize("method", METHODS)
def test_fit_gives_the_exact_counts(data, study, method):
    fitted = result("fit", data, method=method, **DROPOUT)
    assert counts(fitted["test"]) == study["test_counts"][METHODS[method]]


def test_one_comparison_shows_every_remedy_with_intervals(data, study):
    candidates = {c["method"]: c for c in result("compare", data, **DROPOUT)["candidates"]}
    assert set(candidates) >= {*METHODS, "oversample", "convex", "thresholds", "constrained"}
    for method, name in METHODS.items():
        assert counts(candidates[method]["test"]) == study["test_counts"][name]
    for candidate in candidates.values():
        for estimate in (
            gap_of(candidate["test"]),
            candidate["test"]["overall"]["metrics"]["accuracy"],
        ):
            assert estimate["low"] <= estimate["value"] < estimate["high"]

    assert candidates["flip"]["model"]["flip"]["cutoff"] == 113.5
    assert candidates["flip"]["change"]["levels_down"]
    assert not candidates["reweigh"]["change"]["levels_down"]
    women, men = candidates["flip"]["change"]["groups"]
    assert (women["gain"], women["lose"], men["gain"], men["lose"]) == (10, 59, 0, 0)


def test_constrained_is_as_accurate_as_the_published_search(data, study):
    options = {"method": "constrained", "tolerance": 0.02, "exact": True}
    fitted = result("fit", data, feature=study["features"][1:], **options, **DROPOUT)
    assert gap_of(fitted["train"])["value"] <= 0.02
    assert value(fitted["train"]["overall"], "accuracy") >= 0.84
    assert not fitted["fitted"]["needs_group"]


def test_explore_shows_base_rates_leaks_and_codes(data):
    found = result(
        "explore",
        data,
        label="Target",
        positive="Graduate",
        exclude="Target=Enrolled",
        group="Gender",
    )
    women, men = groups_of(found).values()
    assert round(value(women, "share"), 3) == 0.656
    assert [round(value(g, "base_rate"), 3) for g in (women, men)] == [0.698, 0.439]
    leaks = {leak["name"]: leak for leak in found["leaks"]}
    giveaway = leaks["Curricular units 2nd sem (grade)"]["giveaway"]
    assert (giveaway["people"], giveaway["of"], giveaway["outcome"]) == (727, 1421, "Dropout")
    assert all(name.startswith("Curricular units") for name in leaks)
    assert {"Course", "Application mode", "Marital status"} <= set(found["codes"])
    assert not any(name.startswith(("Age", "Curricular")) for name in found["codes"])
    assert found["proxies"][0]["features"][0]["name"] == "Course"


def test_the_advisers_version_from_comparison_to_later_audit(data, tmp_path):
    everyone = result("fit", data, test_size=0, **ADVISING)["train"]
    assert everyone["overall"]["counts"]["tp"] == pytest.approx(630, abs=15)
    assert gap_of(everyone, grouping=1)["verdict"] == "exceeds"
    assert gap_of(everyone, grouping=2)["verdict"] == "inconclusive"

    model = tmp_path / "model.json"
    compared = result("compare", data, output=model, **ADVISING)
    assert compared["recommendation"]["status"] == "remedy"
    assert (predictions(data, model)["decision"] == "Dropout").sum() == 663
    later = result("audit", data, model=model)
    assert gap_of(later, grouping=1)["value"] < gap_of(everyone, grouping=1)["value"] / 2
    assert not any(feature["moved"] for feature in later["drift"]["features"])
