"""A report says nothing of a small group, however its figures are combined."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest
from program import refusal, run
from reports import BINARY, DECIDED, KINDS, TRAINED, cohort, markdown, table_under, tables, write
from tables import save

SIZES = {"women": 500, "men": 300, "Zyxwv": 4}
POOL = "men and smaller groups"
AUDITS = ["unlabelled", "weighted", "strata", "scores", "real", "classes"]


def without_checksum(text):
    return re.sub(r"xxh128:\w+", "", text)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if KINDS[kind][1].get("group")])
def test_a_small_group_is_named_nowhere_in_the_file(tmp_path, kind):
    command, options = KINDS[kind]
    if options.get("separate"):
        # A model of its own would be a figure of those few people.
        assert "fewer than 10" in refusal(command, save(tmp_path, cohort(SIZES)), **options)
        return
    page, result = write(tmp_path, cohort(SIZES), command, "html", **options)
    assert "Zyxwv" in str(result)
    assert "Zyxwv" not in page.read_text()
    assert POOL in page.read_text()


@pytest.mark.parametrize(
    ("command", "options"),
    [KINDS[kind] for kind in [*AUDITS, "capacity"]]
    + [("fit", TRAINED), ("fit", {**TRAINED, "test_size": 0})],
)
def test_the_report_is_the_same_whoever_in_the_pool_is_in_the_small_group(
    tmp_path, command, options
):
    """Its size, its outcomes and its decisions all change, so none of them can be recovered."""
    one = cohort(SIZES)
    other = one.replace({"Zyxwv": "men"})
    other.loc[other[other.g == "men"].nsmallest(9, "x").index, "g"] = "Zyxwv"
    pages, results = [], []
    for table in (one, other):
        page, result = write(tmp_path, table, command, "html", **options)
        pages.append(without_checksum(page.read_text()))
        results.append(result.get("test") or result.get("train") or result)
    assert results[0]["groupings"] != results[1]["groupings"]
    assert pages[0].splitlines() == pages[1].splitlines()


@pytest.mark.parametrize("kind", [kind for kind in AUDITS if kind != "scores"])
def test_a_pool_has_the_figures_of_a_file_in_which_it_is_one_group(tmp_path, kind):
    command, options = KINDS[kind]
    table = cohort(SIZES)
    merged = table.replace({"g": {"men": POOL, "Zyxwv": POOL}})
    pooled, plain = (markdown(tmp_path, each, command, **options)[0] for each in (table, merged))

    def rows(text):
        every = [row for _, found in tables(text) for row in found]
        return sorted(row for row in every if row[0] != "distribution parity")

    assert any(row[0] == POOL for row in rows(pooled))
    assert rows(pooled) == rows(plain)


def isolated_sets(table, text):
    """The sets of 1 to 9 people whose totals follow from the groups that the report shows."""
    cells = table.groupby(["a", "b", "c"]).size()
    known = [np.ones(len(cells))]
    for title, rows in tables(text):
        if not title.lower().startswith("rates"):
            continue
        for name, people, *_ in rows[1:]:
            values = set(re.split(", |: ", name))
            inside = np.array([values <= set(cell) for cell in cells.index])
            if inside.any():
                assert cells[inside].sum() == int(people.replace(",", ""))
                known.append(inside)
    known = np.array(known, dtype=float)
    unexplained = np.eye(len(cells)) - np.linalg.pinv(known) @ known
    small = np.flatnonzero(cells.to_numpy() < 10)
    return [
        chosen
        for count in range(1, len(small) + 1)
        for chosen in map(list, itertools.combinations(small, count))
        if cells.iloc[chosen].sum() < 10 and np.abs(unexplained[chosen].sum(axis=0)).max() < 1e-8
    ]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("how", [{"group": ["a", "b", "c"]}, {"group": ["a", "b"], "control": "c"}])
def test_margins_intersections_and_strata_cannot_be_subtracted(tmp_path, seed, how):
    random = np.random.default_rng(seed)
    cells = itertools.product(["a1", "a2"], ["b1", "b2", "b3"], ["c1", "c2"])
    rows = [cell for cell in cells for _ in range(random.choice([0, 2, 5, 30, 60, 200]))]
    table = pd.DataFrame([*rows, ("a1", "b4", "c1")], columns=["a", "b", "c"])
    table["p"] = random.integers(0, 2, len(table))
    hidden, _ = markdown(tmp_path, table, "audit", prediction="p", **how)
    assert isolated_sets(table, hidden) == []
    shown, _ = markdown(tmp_path, table, "audit", prediction="p", min_cell=0, **how)
    assert isolated_sets(table, shown) != []


def test_small_groups_that_are_enough_together_cost_no_large_one(tmp_path):
    table = cohort({"a": 200, "b": 100, "c": 6, "d": 5})
    rows = table_under(markdown(tmp_path, table, "audit", **DECIDED)[0], "Rates by g")
    assert [row[:2] for row in rows[1:4]] == [
        ["a", "200"],
        ["b", "100"],
        ["other groups, pooled", "11"],
    ]


def test_pooling_never_turns_a_gap_into_a_pass(tmp_path):
    table = pd.DataFrame(
        {"g": list("abc"), "p": [1, 1, 0], "n": [50_000, 40_000, 9]},
    )
    text, result = markdown(tmp_path, table, "audit", group="g", prediction="p", count="n", ratio=0)
    assert result["groupings"][0]["gaps"]["demographic_parity"]["verdict"] == "exceeds"
    assert table_under(text, "Every criterion, by g")[1][3] == "inconclusive"
    assert "cannot speak for those that are hidden" in text


def test_options_and_exclusions_do_not_give_a_small_group_away(tmp_path):
    table = cohort({"0": 300, "1": 200, "7": 4, "8": 3})
    text, _ = markdown(
        tmp_path, table, "audit", **DECIDED, names="g=0:f,1:m,7:Zyxwv", reference=7, exclude="g=8"
    )
    assert "Zyxwv" not in text
    assert "--names g=0:f,1:m " in text and "--reference '(hidden)'" in text
    assert "Rows: 504 used. Left out: a few for g=8." in text
    assert "507" not in text


def test_gains_and_losses_are_pooled_and_the_reason_is_withheld(tmp_path):
    text, result = markdown(tmp_path, cohort(SIZES), "compare", **TRAINED, method="reweigh")
    groups = [
        each for each in result["candidates"][1]["change"]["groups"] if each["name"] != "women"
    ]
    totals = [str(sum(each[key] for each in groups)) for key in ("n", "gain", "lose")]
    assert table_under(text, "reweigh")[2][:4] == [POOL, *totals]
    assert result["recommendation"]["reason"][-60:] not in text
    # The gap between women and men alone would give men's rate, and so the small group's.
    judged = result["candidates"][0]["judged_gap"]
    figure = f"{judged['value']:.3f} ({judged['low']:.3f} to {judged['high']:.3f})"
    assert figure not in text
    assert figure in markdown(tmp_path, cohort(SIZES), "compare", **TRAINED, min_cell=0)[0]


def test_a_rare_category_is_not_among_the_main_terms(tmp_path):
    table = cohort({"a": 200, "b": 200})
    table.loc[table[table.y == "fail"].nlargest(5, "x").index, "site"] = "Zyxwv"
    options = {**BINARY, "feature": ["x", "site"], "test_size": 0}
    assert "site=Zyxwv" in markdown(tmp_path, table, "fit", **options, min_cell=5)[0]
    text, _ = markdown(tmp_path, table, "fit", **options)
    assert "Zyxwv" not in text and "site=north" in text


def test_a_group_column_among_the_features_has_no_term_that_gives_its_share(tmp_path):
    options = {**BINARY, "feature": ["x", "g"], "test_size": 0}
    assert "g=men" in markdown(tmp_path, cohort(SIZES), "fit", **options, min_cell=0)[0]
    assert "g=men" not in markdown(tmp_path, cohort(SIZES), "fit", **options)[0]


def test_drift_hides_a_group_that_was_small_in_training(tmp_path):
    model = tmp_path / "model.json"
    run("fit", save(tmp_path, cohort(SIZES)), **TRAINED, test_size=0, output=model)
    text, _ = markdown(tmp_path, cohort({**SIZES, "Zyxwv": 90}), "audit", model=model)
    shares = {row[0]: row[1] for row in table_under(text, "Since training") if "Share" in row[0]}
    # Among the others, so that nothing is left over for the four: 302 and 503 of 804.
    assert shares == {"Share of men": "37.6%", "Share of women": "62.6%"}


def test_a_calibration_bin_of_a_few_people_is_not_drawn(tmp_path):
    table = cohort({"a": 200, "b": 200})
    table["s"] = np.where(table.x > 0, 0.65, 0.35)
    table.loc[0, "s"] = 0.98765
    for min_cell, drawn in ((0, True), (10, False)):
        page, _ = write(tmp_path, table, "audit", "html", **BINARY, score="s", min_cell=min_cell)
        assert ("0.98765" in page.read_text()) == drawn


def test_too_few_people_give_no_figures(tmp_path):
    text, _ = markdown(tmp_path, cohort({"a": 4, "b": 4}), "audit", **DECIDED)
    assert "too few people" in text and tables(text) == []
