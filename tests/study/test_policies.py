"""Several criteria and group columns, each with limits of its own."""

import json
import subprocess

import numpy as np
import pandas as pd
import pytest
from program import PROGRAM, refusal, result, run
from reports import markdown, table_under
from tables import gap_of, people, predictions, save

BOTH = ["equal_opportunity", "predictive_equality"]
DECIDED = {"label": "y", "prediction": "p", "group": "g"}
TRAINED = {"label": "y", "group": ["h", "g"], "feature": ["x", "z"]}


def flagged(size=4000, **more):
    """Equal TPRs; an FPR of 0.4 in group a and of 0.48 in the others; and no gap by `h`."""
    rows = []
    for group, count in ({"a": size, "b": size} | more).items():
        for label, rate in (1, 0.8), (0, 0.4 if group == "a" else 0.48):
            rows += [(group, "uv"[i % 2], label, int(i < rate * count)) for i in range(count)]
    return pd.DataFrame(rows, columns=["g", "h", "y", "p"])


def two_columns(rows=3000):
    """Only the groups of `g` differ."""
    return people(rows).assign(h=np.random.default_rng(1).choice(["u", "v"], rows))


def test_every_criterion_must_hold(tmp_path):
    data = save(tmp_path, flagged())
    run("audit", data, criterion=BOTH[0], gate=True, **DECIDED)
    done = run("audit", data, criterion=BOTH, gate=True, status=3, **DECIDED)
    assert done.stdout.startswith("The gap in predictive equality by g exceeds")
    assert "The gap in equal opportunity by g is within" in done.stdout
    assert result("audit", data, criterion=BOTH, **DECIDED)["options"]["criterion"] == BOTH
    twice = result("audit", data, criterion=[BOTH[0]] * 2, **DECIDED)
    assert twice["options"]["criterion"] == BOTH[0]


@pytest.mark.parametrize(
    ("limits", "by_g", "by_h"),
    [
        (["G=0.2"], [0.2, 0.2], [0.05, 0.05]),
        (["predictive_equality=0.2"], [0.05, 0.2], [0.05, 0.2]),
        (["g:predictive_equality=0.3", "g=0.2"], [0.2, 0.3], [0.05, 0.05]),
        (["g=0.2", "predictive_equality=0.3"], [0.2, 0.3], [0.05, 0.3]),
    ],
)
def test_the_most_exact_name_sets_the_tolerance(tmp_path, limits, by_g, by_h):
    options = DECIDED | {"group": ["g", "h"], "criterion": BOTH, "tolerance_for": limits}
    audit = result("audit", save(tmp_path, flagged(200)), **options)
    assert [[gap_of(audit, c, at)["tolerance"] for c in BOTH] for at in (0, 1)] == [by_g, by_h]


@pytest.mark.parametrize(("tolerance", "status"), [(None, 0), (0.05, 3)])
def test_an_own_ratio_replaces_only_the_default_tolerance(tmp_path, tolerance, status):
    data = save(tmp_path, flagged())
    options = DECIDED | {"criterion": BOTH, "ratio_for": f"{BOTH[1]}=0.7", "tolerance": tolerance}
    run("audit", data, gate=True, status=status, **options)
    audit = result("audit", data, **options)
    assert [gap_of(audit, c)["tolerance"] for c in BOTH] == [0.05, tolerance]
    assert [gap_of(audit, c)["ratio_limit"] for c in BOTH] == [0.8, 0.7]
    words = [PROGRAM, *audit["run"]["command_line"][1:], "--json"]
    assert json.loads(subprocess.run(words, capture_output=True, check=True).stdout) == audit


def test_a_pooled_gap_has_its_own_limit(tmp_path):
    table = pd.concat([flagged(c=1000), flagged(2).head(2).assign(g="Zyxwv")])
    options = DECIDED | {"criterion": BOTH[1], "ratio": 0, "min_group": 1}
    for limit, verdict in (None, "exceeds"), ("g=0.2", "inconclusive"):
        text, _ = markdown(tmp_path, table, "audit", tolerance_for=limit, **options)
        assert "Zyxwv" not in text and "and smaller groups" in text
        rows = {row[0]: row for row in table_under(text, "Every criterion, by g")}
        assert rows["predictive equality"][3] == verdict


def test_an_own_tolerance_for_a_real_label_is_in_standard_deviations(tmp_path):
    table = people().assign(guess=lambda t: 10 + 3 * t.x)
    options = {"label": "real", "prediction": "guess", "group": "g", "task": "regression"}
    options |= {"criterion": ["mean_parity", "error_parity"], "tolerance_for": "error_parity=2"}
    text, audit = markdown(tmp_path, table, "audit", **options)
    usual, own = (gap_of(audit, c)["tolerance"] for c in options["criterion"])
    assert own == pytest.approx(40 * usual)
    assert "(2 standard deviations)" in text and "(0.05 standard deviations)" in text


def test_a_criterion_on_scores_beside_one_on_decisions(tmp_path):
    data = save(tmp_path, two_columns())
    criteria = ["equal_opportunity", "auc_parity"]
    audit = {"label": "y", "score": "x", "group": "g", "criterion": criteria[::-1]}
    assert "--threshold" in refusal("audit", data, **audit)
    done = run("audit", data, threshold=[0, 1], gate=True, status=3, **audit)
    assert "cannot be measured" not in done.stdout
    found = result("frontier", data, criterion=criteria, method="convex", points=2, **TRAINED)
    assert gap_of(found["points"][0]["test"], "auc_parity")["value"] >= 0


def test_a_study_file_and_a_saved_model_keep_the_policy(tmp_path):
    data, model, config = save(tmp_path, two_columns()), tmp_path / "m.json", tmp_path / "s.toml"
    config.write_text(
        f'criterion = {json.dumps(BOTH)}\ntolerance_for = ["g=0.4"]\nratio-for = "h=0.5"'
    )
    fitted = result("fit", data, config=config, output=model, **TRAINED)

    def limits(audit):
        gaps = [gap_of(audit, c, at) for at in (0, 1) for c in BOTH]
        return [(gap["tolerance"], gap["ratio_limit"]) for gap in gaps]

    later = result("audit", data, model=model)
    assert later["options"]["criterion"] == BOTH
    assert limits(later) == limits(fitted["test"]) == [(None, 0.5)] * 2 + [(0.4, 0.8)] * 2
    assert gap_of(result("audit", data, model=model, group="g"))["tolerance"] == 0.4
    assert gap_of(result("audit", data, model=model, tolerance=0.1), grouping=1)["tolerance"] == 0.1
    assert result("audit", data, model=model, criterion=BOTH[1])["options"]["criterion"] == BOTH[1]


def test_a_fit_leads_with_the_column_that_exceeds(tmp_path):
    data = save(tmp_path, two_columns())
    options = TRAINED | {"tolerance_for": "h=0.5", "ratio": 0}
    assert run("fit", data, **options).stdout.startswith("The gap by g exceeds")
    fitted = result("fit", data, **options)
    assert gap_of(fitted["test"])["verdict"] == "within"
    assert fitted["required_groupings"] == [0, 1]
    assert fitted["test"]["worst"] == {"grouping": 1, "criterion": "equal_opportunity"}
    alone = result("fit", data, remedy_group="g", **options)
    assert alone["required_groupings"] == [1] and "worst" not in alone["test"]


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("fit", {"method": "reweigh"}),
        ("compare", {"method": "reweigh"}),
        ("frontier", {"method": "convex", "points": 2}),
    ],
)
def test_every_required_gap_is_shown_before_and_after(tmp_path, command, options):
    options = options | TRAINED | {"criterion": BOTH, "tolerance_for": "h=0.3"}
    text, found = markdown(tmp_path, two_columns(), command, **options)
    if command == "compare":
        audits = [each["test"] for each in found["candidates"]]
    else:
        audits = [found["baseline"], *(each["test"] for each in found.get("points", [found]))]
    terminal = run(command, tmp_path / "people.csv", **options).stdout
    for at, (column, limit) in enumerate([("h", 0.3), ("g", 0.05)]):
        for criterion in BOTH:
            name = criterion.replace("_", " ").capitalize()
            heading = f"{name} by {column}, against a gap of {limit} and a ratio of 0.8"
            assert heading in terminal
            shown = [(row[1].split()[0], row[3]) for row in table_under(text, heading)[1:]]
            gaps = [gap_of(audit, criterion, at) for audit in audits]
            assert shown == [(f"{gap['value']:.3f}", gap["verdict"]) for gap in gaps]


def test_the_table_of_candidates_names_the_worst_gap(tmp_path):
    text, found = markdown(tmp_path, two_columns(), "compare", method="reweigh", **TRAINED)
    head, baseline = table_under(text, "All candidates")[:2]
    row = dict(zip(head[:5], baseline, strict=False))
    gap = gap_of(found["candidates"][0]["test"], grouping=1)
    assert row["Held-out worst gap"].startswith(f"{gap['value']:.3f}")
    assert (row["Which"], row["Verdict"]) == ("g", "exceeds")
    change = found["candidates"][1]["change"]
    assert [each["columns"] for each in change["groupings"]] == [["h"], ["g"]]
    assert len({sum(g["gain"] for g in each["groups"]) for each in change["groupings"]}) == 1


@pytest.mark.parametrize("method", ["reweigh", "decorrelate", "repair", "thresholds"])
def test_small_intersections_stay_hidden(tmp_path, method):
    table = two_columns()
    table.loc[table.g == "c", "h"] = "u"
    table.loc[table.index[table.g == "c"][:4], "h"] = "v"
    table.loc[table.index[table.g == "a"][:5], "g"] = "Zyxwv"
    model = tmp_path / "model.json"
    options = TRAINED | {"method": method, "output": model, "tolerance": 0.2}
    text, fitted = markdown(tmp_path, table, "fit", **options)
    crossed = fitted["train"]["groupings"][2]["groups"]
    small = next(group["name"] for group in crossed if group["values"] == ["v", "c"])
    large = next(group["name"] for group in crossed if group["values"] == ["v", "b"])
    assert large in model.read_text()
    for written in text, model.read_text():
        assert f"{small} " not in written and f'"{small}"' not in written
        assert "Zyxwv" not in written
    assert len(predictions(tmp_path / "people.csv", model)) == len(table)
