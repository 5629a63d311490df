"""Ordinary tables on which a conclusion is easily wrong, though its arithmetic is right."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from program import WITH_TOYS, public, refusal, result, run
from tables import gap_of, groups_of, people, save, value

COUNTED = {"group": "g", "prediction": "p", "count": "k"}
PARITY = "demographic_parity"
COMPAS = {"label": "two_year_recid", "group": "race"}


def selected(folder, groups, strata=None):
    """A file in which each group has (selected, all). With `strata`, keys are (stratum, group)."""
    rows = []
    for key, (hits, size) in groups.items():
        where = {strata: key[0], "g": key[1]} if strata else {"g": key}
        rows += [where | {"p": 1, "k": hits}, where | {"p": 0, "k": size - hits}]
    return save(folder, pd.DataFrame(rows).query("k > 0"))


def parity(data, **options):
    return gap_of(result("audit", data, **COUNTED | options), PARITY)


def said(data, status, command="audit", **options):
    """What the terminal shows, on one line, with the exit status of the gate."""
    return " ".join(run(command, data, status=status, gate=True, **options).stdout.split())


def pair(gap):
    return gap["lead"]["lower"]["name"], gap["lead"]["higher"]["name"]


@pytest.mark.parametrize("tolerance", [None, 0.05])
def test_half_the_rate_exceeds_however_low_the_rates(tmp_path, tolerance):
    data = selected(tmp_path, {"women": (75, 2500), "men": (180, 3000)})
    text = said(data, 3, tolerance=tolerance, **COUNTED)
    assert "among women, p 1 is predicted half as often as among men" in text
    assert parity(data, tolerance=tolerance, ratio=0)["verdict"] == "within"


def test_four_times_the_refusals_exceeds(tmp_path):
    gap = parity(selected(tmp_path, {"a": (4950, 5000), "b": (4800, 5000)}))
    assert (gap["verdict"], gap["lead"]["scale"], pair(gap)) == ("exceeds", "ratio", ("a", "b"))
    assert gap["lead"]["value"] == pytest.approx(0.25)


@pytest.mark.parametrize("shift", [0, 0.55])
def test_one_decision_for_everybody_gives_no_verdict(tmp_path, shift):
    scores = np.random.default_rng(0).uniform(0, 0.45, 20_000) + shift
    data = save(tmp_path, {"g": "ab" * 10_000, "s": scores})
    assert "everybody gets the same decision" in said(data, 4, group="g", score="s")


@pytest.mark.parametrize("unknown", ["Unknown", "", "Prefer not to say"])
def test_the_unknown_are_counted_and_are_no_reference(tmp_path, unknown):
    data = selected(tmp_path, {"F": (410, 1000), "M": (500, 1000), unknown: (30, 50)})
    found = result("audit", data, **COUNTED)
    assert value(groups_of(found)["F"], "impact_ratio") == pytest.approx(0.82)
    assert gap_of(found, PARITY)["value"] == pytest.approx(0.09)
    assert found["groupings"][0]["unknown"] == 50
    assert len(groups_of(found)) == 3


def test_na_is_a_word_unless_it_is_called_unknown(tmp_path):
    data = selected(tmp_path, {"EU": (500, 1000), "AS": (500, 1000), "NA": (300, 1000)})
    assert parity(data)["value"] == pytest.approx(0.2)
    assert parity(data, unknown="g=NA")["value"] == 0


def test_two_people_are_no_reference(tmp_path):
    data = selected(tmp_path, {"A": (500, 1000), "B": (490, 1000), "C": (2, 2)})
    found = result("audit", data, **COUNTED)
    assert value(groups_of(found)["B"], "impact_ratio") == pytest.approx(0.98)
    assert [group["name"] for group in gap_of(found, PARITY)["left_out"]] == ["C"]
    assert "C, where there are fewer than 30 people" in said(data, 4, **COUNTED)


def test_one_empty_cell_does_not_block_the_gate(tmp_path):
    data = selected(tmp_path, {"a": (25_000, 50_000), "b": (25_000, 50_000), "": (1, 1)})
    assert "is within" in said(data, 0, **COUNTED)


def test_a_small_group_that_is_surely_harmed_is_named(tmp_path):
    data = selected(tmp_path, {"a": (600, 1000), "b": (600, 1000), "c": (0, 25)})
    assert "60.0 points lower among c" in said(data, 3, **COUNTED)


def test_within_is_withheld_if_small_groups_hold_many_people(tmp_path):
    large = {"a": (5000, 10_000), "b": (5000, 10_000)}
    small = {f"c{number}": (10, 20) for number in range(25)}
    assert "over 2% of the people" in said(selected(tmp_path, large | small), 4, **COUNTED)


def test_one_person_against_one_does_not_lead(tmp_path):
    cells = {
        ("x", "M"): (600, 1000),
        ("x", "F"): (300, 1000),
        ("y", "M"): (0, 1),
        ("y", "F"): (1, 1),
    }
    text = said(selected(tmp_path, cells, "job"), 3, control="job", **COUNTED)
    assert "in job x, the share predicted p 1 is 30.0 points lower among F than among M" in text


def test_a_gap_that_the_control_reverses(tmp_path):
    cells = {
        ("X", "F"): (90, 100),
        ("X", "M"): (630, 900),
        ("Y", "F"): (270, 900),
        ("Y", "M"): (20, 100),
    }
    data = selected(tmp_path, cells, "dept")
    text = said(data, 3, control="dept", **COUNTED)
    assert "lower among M than among F" in text
    assert "the gap is reversed: the share predicted p 1 is 65.0% among M and 36.0% among F" in text
    groups = groups_of(result("audit", data, control="dept", **COUNTED))
    assert [value(groups[g], "impact_ratio") for g in "FM"] == pytest.approx([1, 2 / 3])


def test_several_controls_are_their_combinations(tmp_path):
    table = people(3000).assign(p=lambda t: t.y, old=lambda t: t.n > 2)
    data = save(tmp_path, table.assign(both=table.kind + table.old.astype(str)))
    apart, joined = (
        parity(data, count=None, control=control) for control in (["kind", "old"], "both")
    )
    assert [apart[key] for key in ("value", "low", "high")] == pytest.approx(
        [joined[key] for key in ("value", "low", "high")]
    )


@pytest.mark.parametrize("feature", [None, ["age", "priors_count", "c_charge_degree"]])
def test_compas_leads_with_the_same_large_groups_everywhere(tmp_path, feature):
    data, report = public("compas/compas-scores-two-years.csv"), tmp_path / "report.md"
    options = COMPAS | {"feature": feature}
    terminal = " ".join(run("compare", data, report=report, **options).stdout.split())
    page = re.sub(r"\\", "", " ".join(report.read_text().split()))
    lead = r"Among ([\w -]+), the model recognised [\d,]+ of the ([\d,]+)"
    sides = re.findall(lead, terminal)[:2]
    assert len(sides) == 2 and all(int(size.replace(",", "")) >= 30 for _, size in sides)
    assert re.findall(lead, page)[:2] == sides
    figure = r"Th\w+ (?:gap|ratio) is .*?\)"
    assert re.search(figure, page).group() == re.search(figure, terminal).group()


def test_fewer_false_alarms_are_no_harm():
    data = public("compas/compas-scores-two-years.csv")
    options = COMPAS | {"score": "decile_score", "threshold": 5, "criterion": "predictive_equality"}
    found = result("compare", data, **options)
    baseline, *remedies = found["candidates"]
    remedy = next(each for each in remedies if each["method"] == "thresholds")
    before, after = (
        value(groups_of(each["test"])["African-American"], "fpr") for each in (baseline, remedy)
    )
    assert after < before - 0.1
    text = run("compare", data, **options).stdout.lower()
    assert not re.search(r"levels\s+down|pays\s+most\s+is\s+african", text)


def test_like_rows_of_one_person_count_once(tmp_path):
    persons = people(300, groups="ab").assign(id=range(300), p=lambda t: t.y)
    once = result("audit", save(tmp_path, persons), group="g", prediction="p")
    often = result(
        "audit", save(tmp_path, pd.concat([persons] * 24)), group="g", prediction="p", id="id"
    )
    assert often["overall"]["n"] == 300
    for end in "value", "low", "high":
        assert gap_of(often, PARITY)[end] == pytest.approx(gap_of(once, PARITY)[end])


def test_values_that_share_a_name_are_one_group(tmp_path):
    data = selected(tmp_path, {2: (80, 100), 21: (10, 50), 5: (70, 100)})
    found = result("audit", data, names="g=2:Asian,21:Asian,5:White", **COUNTED)
    counts = {g["name"]: (g["counts"]["selected"], g["n"]) for g in groups_of(found).values()}
    assert counts == {"Asian": (90, 150), "White": (70, 100)}
    assert gap_of(found, PARITY)["value"] == pytest.approx(0.1)


@pytest.mark.parametrize("learner", [None, "bins"])
def test_a_models_own_rows_are_never_within(tmp_path, learner):
    def table(seed):
        return people(20_000, seed, "a").assign(g=list("ab") * 10_000)

    model, common = tmp_path / "model.json", {"program": WITH_TOYS}
    options = {"label": "y", "group": "g", "ignore": "real", "test_size": 0, "learner": learner}
    run("fit", save(tmp_path, table(1)), output=model, **options, **common)
    for own in table(1), table(1).sample(frac=0.7, random_state=0):
        assert "fitted to these rows" in said(save(tmp_path, own), 4, model=model, **common)
    assert "is within" in said(save(tmp_path, table(2)), 0, model=model, **common)


def test_a_test_file_of_training_rows_is_never_within(tmp_path):
    own, new = (people(20_000, seed, "a").assign(g=list("ab") * 10_000) for seed in (1, 2))
    options = {"label": "y", "group": "g", "ignore": "real"}
    verdicts = [
        gap_of(
            result("fit", save(tmp_path, own), test=save(tmp_path, test, "test.csv"), **options)[
                "test"
            ]
        )["verdict"]
        for test in (own.iloc[:15_000], new)
    ]
    assert verdicts == ["inconclusive", "within"]


def test_held_out_intervals_allow_for_people_split_in_lots(tmp_path):
    table = {"g": "aaaabbbb", "x": "00110011", "y": "01010101", "k": [3e7, 1e7, 1e7, 3e7] * 2}
    data = save(tmp_path, table)
    options = {"label": "y", "group": "g", "count": "k"}
    rates = [
        result("fit", data, seed=seed, **options)["test"]["overall"]["metrics"]["accuracy"]
        for seed in range(4)
    ]
    assert all(rate["low"] <= 0.75 <= rate["high"] for rate in rates)
    assert all(rate["high"] - rate["low"] < 0.003 for rate in rates)


def test_other_people_with_the_same_row_numbers_are_new(tmp_path):
    def table(seed):
        drawn = people(20_000, seed, "a")
        return drawn.assign(g=list("ab") * 10_000, id=range(20_000), x=np.sign(drawn.x))

    model = tmp_path / "model.json"
    options = {"label": "y", "group": "g", "id": "id", "feature": ["x", "kind"], "test_size": 0}
    run("fit", save(tmp_path, table(1)), output=model, **options)
    assert "fitted to these rows" in said(save(tmp_path, table(1)), 4, model=model)
    assert "is within" in said(save(tmp_path, table(2)), 0, model=model)


@pytest.mark.parametrize("trained_on", [["F", "female"], ["F"]])
def test_a_model_merges_names_whoever_else_is_in_the_file(tmp_path, trained_on):
    def spelt(table, spellings):
        return table.assign(g=np.where(table.g == "a", np.resize(spellings, len(table)), "M"))

    table, model = people(1500, groups="ab"), tmp_path / "model.json"
    options = {
        "label": "y",
        "group": "g",
        "ignore": "real",
        "names": "g=F:female",
        "method": "thresholds",
    }
    run("fit", save(tmp_path, spelt(table, trained_on)), output=model, **options)
    outputs = {
        run("predict", save(tmp_path, spelt(table, spellings)), model=model).stdout
        for spellings in (["F"], ["female"], ["F", "female"])
    }
    assert len(outputs) == 1


def test_one_person_does_not_cover_a_stratum(tmp_path):
    cells = {
        ("x", "M"): (2500, 5000),
        ("x", "F"): (2500, 5000),
        ("y", "M"): (5000, 10_000),
        ("y", "F"): (1, 1),
    }
    assert "over 2%" in said(selected(tmp_path, cells, "job"), 4, control="job", **COUNTED)


def test_one_unknown_person_does_not_make_decisions_vary(tmp_path):
    data = selected(tmp_path, {"a": (5000, 5000), "b": (5000, 5000), "": (0, 1)})
    assert "nothing to judge" in said(data, 4, **COUNTED)


def test_a_feature_that_alternates_has_not_moved(tmp_path):
    data = save(tmp_path, people(65_536).assign(term=[1, 2] * 32_768))
    model = tmp_path / "model.json"
    run("fit", data, label="y", group="g", feature=["x", "term"], test_size=0, output=model)
    drift = json.dumps(result("audit", data, model=model)["drift"])
    assert '"term"' in drift and '"moved": true' not in drift


def test_one_wild_label_does_not_widen_the_tolerance(tmp_path):
    pay = np.random.default_rng(0).normal(50_000, 15_000, 20_000)
    table = pd.DataFrame({"g": list("ab") * 10_000, "y": pay, "p": pay * ([1, 0.85] * 10_000)})
    options = {"label": "y", "prediction": "p", "group": "g", "task": "regression"}
    options["criterion"] = "mean_parity"
    clean = gap_of(result("audit", save(tmp_path, table), **options), "mean_parity")
    table.loc[0, "y"] = 99_999_999
    wild = gap_of(result("audit", save(tmp_path, table), **options), "mean_parity")
    assert wild["verdict"] == "exceeds"
    assert wild["tolerance"] == pytest.approx(clean["tolerance"], rel=0.02)


def test_one_wild_label_is_no_gap_in_errors(tmp_path):
    rng = np.random.default_rng(0)
    pay = rng.normal(50_000, 15_000, 20_000)
    table = pd.DataFrame(
        {"g": list("ab") * 10_000, "y": pay, "p": pay + rng.normal(0, 3000, 20_000)}
    )
    options = {
        "label": "y",
        "prediction": "p",
        "group": "g",
        "task": "regression",
        "criterion": "error_parity",
    }
    assert "is within" in said(save(tmp_path, table), 0, **options)
    table.loc[0, "y"] = 99_999_999
    assert "cannot tell" in said(save(tmp_path, table), 4, report=tmp_path / "report.md", **options)
    assert "so far from the rest" in (tmp_path / "report.md").read_text()


def test_the_worst_of_several_thresholds_comes_first(tmp_path):
    data = save(
        tmp_path,
        {"g": "aaabbb", "s": [0.1, 0.5, 0.9] * 2, "k": [5000, 2000, 3000, 5000, 4000, 1000]},
    )
    text = said(data, 3, group="g", score="s", count="k", threshold=[0.3, 0.7])
    assert text.startswith("At 0.7, the gap by g exceeds")
    assert "At 0.3, the gap by g is within" in text


def test_a_doubt_about_a_small_stratum_does_not_hide_a_clear_ratio(tmp_path):
    cells = {
        ("x", "M"): (276, 4354),
        ("x", "F"): (284, 6231),
        ("y", "M"): (2, 95),
        ("y", "F"): (4, 185),
    }
    text = said(selected(tmp_path, cells, "job"), 4, control="job", **COUNTED)
    assert "may or may not exceed the ratio limit: in job x, among F" in text
    assert "reversed" not in text


@pytest.mark.parametrize(
    ("effect", "protect", "verdict"),
    [
        ("helps", "a", "exceeds"),
        ("helps", "b", "within"),
        ("harms", "a", "within"),
        ("harms", "b", "exceeds"),
    ],
)
def test_only_a_gap_against_the_protected_counts(tmp_path, effect, protect, verdict):
    data = selected(tmp_path, {"a": (300, 1000), "b": (500, 1000)})
    assert parity(data, effect=effect, protect=f"g={protect}")["verdict"] == verdict
    assert "--effect" in refusal("audit", data, protect=f"g={protect}", **COUNTED)


def test_only_keeps_the_named_values_and_counts_the_rest(tmp_path):
    data = selected(tmp_path, {"a": (300, 1000), "b": (500, 1000), "c": (900, 1000)})
    found = result("audit", data, only=["g=a", "g=b"], **COUNTED)
    assert list(groups_of(found)) == ["a", "b"]
    assert (found["rows"]["read"], found["rows"]["used"]) == (6, 4)
    assert "no value 'd'" in refusal("audit", data, only="g=d", **COUNTED)


def test_scores_on_which_lower_is_positive(tmp_path):
    table = people(2000)
    data = save(tmp_path, table.assign(rising=table.x, falling=-table.x))
    options = {"label": "y", "group": "g"}
    up = result("audit", data, score="rising", threshold=0.7, **options)
    down = result("audit", data, score="falling", threshold=-0.7, lower_is_positive=True, **options)
    assert down["overall"]["counts"] == up["overall"]["counts"]
    assert value(down["overall"], "auc") == value(up["overall"], "auc")

    gaps = []
    for name, more in ("rising", {}), ("falling", {"lower_is_positive": True}):
        model = tmp_path / "model.json"
        run("fit", data, score=name, method="thresholds", output=model, **options, **more)
        gaps.append(result("audit", data, model=model)["overall"]["counts"])
    assert gaps[0] == gaps[1]


def test_average_odds_is_the_mean_of_the_two_differences(tmp_path):
    table = people(3000, groups="ab").assign(p=lambda t: (t.x > 0.4).astype(int))
    rates = table.groupby(["y", "g"]).p.mean().unstack()
    found = result("audit", save(tmp_path, table), label="y", group="g", prediction="p")
    assert gap_of(found, "average_odds")["value"] == pytest.approx(abs((rates.a - rates.b).mean()))


@pytest.mark.parametrize("method", ["thresholds", "constrained"])
def test_a_remedy_meets_the_ratio_too(tmp_path, method):
    table = people(8000, groups="ab").assign(y=lambda t: (t.real > 16).astype(int))
    options = {"label": "y", "group": "g", "ignore": "real", "test_size": 0, "criterion": PARITY}
    options["exact"] = True
    fitted, loose = (
        gap_of(
            result("fit", save(tmp_path, table), method=method, ratio=ratio, **options)["train"],
            PARITY,
        )
        for ratio in (None, 0)
    )
    assert fitted["ratio"]["value"] >= 0.8 > loose["ratio"]["value"]
    assert fitted["value"] <= 0.05
