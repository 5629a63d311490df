"""Which columns a model reads when the user has not named them."""

import numpy as np
import pandas as pd
import pytest
from program import refusal, result, run
from tables import adult, save

ROLES = {"label": "y", "group": "sex"}


def cohort(rows=400, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=rows).round(3)
    y = (rng.logistic(size=rows) < x).astype(int)
    return pd.DataFrame({"sex": rng.choice(["F", "M"], rows), "x": x, "y": y})


def left_out(found):
    return {each["column"]: each["reason"] for each in found["features_left_out"]}


def fit(folder, table, **options):
    return result("fit", save(folder, table), **ROLES | options)


def prose(text):
    return " ".join(text.split())


def with_leak(rows=400):
    table = cohort(rows)
    return table.assign(end_reason=np.where(table.y, np.resize(["moved", "pay"], rows), "here"))


@pytest.mark.parametrize("command", ["fit", "frontier", "compare"])
def test_a_leak_stops_the_run_and_both_ways_on_work(tmp_path, command):
    path = save(tmp_path, with_leak())
    message = refusal(command, path, **ROLES)
    assert "--ignore 'end_reason'" in message
    assert "--feature '*' --feature 'end_reason'" in message
    assert result(command, path, ignore="end_reason", **ROLES)["features"] == ["x"]
    kept = result(command, path, feature=["*", "end_reason"], **ROLES)
    assert kept["features"] == ["x", "end_reason"]
    assert kept["strong_features"] == ["end_reason"]


def test_every_leak_is_named_whatever_its_form(tmp_path):
    table = cohort()
    noise = np.random.default_rng(1).random(len(table))
    leaks = {
        "refund": np.where(table.y, noise, np.nan),
        "days": table.y + noise,
        "status": np.where(table.y, np.resize([10, 30], len(table)), 20),
        **{f"copy{n}": table.y for n in range(8)},
    }
    message = refusal("fit", save(tmp_path, table.assign(**leaks)), feature="*", **ROLES)
    assert all(f"--ignore '{name}'" in message for name in leaks)
    assert "'x'" not in message


def test_a_leak_of_a_rare_outcome(tmp_path):
    table = cohort(30_000).assign(y=lambda t: (t.x > 3).astype(int))
    assert "'x'" in refusal("fit", save(tmp_path, table), **ROLES)


def test_a_leak_of_classes_that_make_one_outcome(tmp_path):
    table = with_leak().assign(y=lambda t: t.end_reason, gone=lambda t: t.end_reason != "here")
    path = save(tmp_path, table.drop(columns="end_reason"))
    assert "'gone'" in refusal("fit", path, positive=["moved", "pay"], negative="here", **ROLES)


@pytest.mark.parametrize("test_size", [0, 0.3])
def test_a_leak_in_a_table_of_counts(tmp_path, test_size):
    path = save(tmp_path, {"sex": "FFMM", "closed": "abab", "y": "0101", "n": [50, 60, 70, 80]})
    assert "'closed'" in refusal("fit", path, count="n", test_size=test_size, **ROLES)


@pytest.mark.parametrize("form", [lambda y: 12 * y, np.log], ids=["scaled", "log"])
def test_a_leak_of_a_real_label(tmp_path, form):
    table = cohort(1000).assign(y=np.random.default_rng(1).lognormal(0, 0.5, 1000))
    path = save(tmp_path, table.assign(after=form(table.y)))
    assert "'after'" in refusal("fit", path, task="regression", **ROLES)


def test_only_training_rows_decide(tmp_path):
    rng = np.random.default_rng(1)
    train = cohort(100).assign(a=rng.integers(2, size=100), b=rng.integers(2, size=100))
    test = cohort(20_000, 1).assign(a=lambda t: t.y, b=lambda t: (t.sex == "F").astype(int))
    found = fit(tmp_path, train, test=save(tmp_path, test, "test.csv"))
    assert (found["features"], found["strong_features"]) == (["x", "a", "b"], [])


def test_a_strong_column_is_used_and_named(tmp_path):
    table = cohort(1000)
    table["grade"] = 2.4 * table.y + np.random.default_rng(1).normal(size=1000)
    found = fit(tmp_path, table)
    assert (found["features"], found["strong_features"]) == (["x", "grade"], ["grade"])
    shown = run("fit", save(tmp_path, table), **ROLES).stdout
    assert "grade predicts y very well alone" in prose(shown)


@pytest.mark.parametrize("rows", [16, 30, 60, 120])
def test_small_tables_raise_no_false_alarm(tmp_path, rows):
    for seed in range(15):
        rng = np.random.default_rng([seed, 1])
        table = cohort(rows, seed).assign(y=np.resize([0, 1], rows))
        table["good"] = 1.5 * table.y + rng.normal(size=rows)
        table["height"] = (170 + 12 * (table.sex == "M") + rng.normal(0, 7, rows)).round()
        table["income"] = rng.integers(20_000, 90_000, rows)
        assert left_out(fit(tmp_path, table)) == {}


def test_a_copy_of_the_group_is_left_out(tmp_path):
    table = cohort().assign(sex_code=lambda t: (t.sex == "M").astype(int))
    table["near"] = table.sex_code ^ (np.arange(len(table)) % 10 == 0)
    found = result("compare", save(tmp_path, table), group_blind=True, **ROLES)
    assert found["features"] == ["x", "near"]
    assert left_out(found) == {"sex_code": "copy_of_group"}
    assert "sex_code" in fit(tmp_path, table, feature=["*", "sex_code"])["features"]


def test_a_copy_of_any_group_column_is_left_out(tmp_path):
    rng = np.random.default_rng(1)
    table = cohort(1500).assign(years=rng.uniform(18, 70, 1500), town=rng.integers(30, size=1500))
    table = table.assign(born=2024 - table.years, region=table.town % 5)
    found = fit(tmp_path, table, group=["sex", "years", "region"], bands="years=25,40")
    assert left_out(found) == {"born": "copy_of_group", "town": "copy_of_group"}


def test_ids_are_left_out_and_measurements_are_not(tmp_path):
    rng = np.random.default_rng(1)
    ids = {
        "case_id": rng.integers(10_000_000, 11_000_000, 400),
        "LoanNo": rng.lognormal(12, 1, 400).astype(int),
        "shuffled": rng.permutation(400),
        "drawn": rng.integers(10**8, 10**9, 400),
        "rising": np.cumsum(rng.integers(1, 300, 400)),
        "who": [f"p{n}" for n in range(400)],
    }
    measurements = {
        "paid": rng.integers(20_000, 900_000, 400),
        "revenue": rng.lognormal(17, 1, 400).astype(int),
        "number of views": rng.lognormal(12, 1, 400).astype(int),
        "shop_id": rng.integers(8, size=400),
    }
    found = fit(tmp_path, cohort().assign(**ids, **measurements))
    assert left_out(found) == dict.fromkeys(ids, "identifier")
    assert found["features"] == ["x", *measurements]
    assert fit(tmp_path, cohort().assign(**ids), feature=list(ids))["features"] == list(ids)


def test_dates_are_left_out_and_other_times_are_not(tmp_path):
    rng = np.random.default_rng(1)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(90 * 24, size=400), "h")
    forms = ["%Y-%m-%d", "%Y-%m-%d %H:%M", "%m/%d/%Y", "%d.%m.%Y %H:%M", "%d %b %Y", "%B %d, %Y"]
    forms += ["%Y%m%d", "%Y-%m"]
    dates = {f"day{n}": days.strftime(form) for n, form in enumerate(forms)}
    others = {
        "clock": days.strftime("%H:%M:%S"),
        "wait": [f"{n}:30:00" for n in rng.integers(99, size=400)],
        "year": rng.integers(2015, 2025, 400),
        "month": days.strftime("%B"),
        "band": rng.choice(["10-19", "20-29", "1000-2000"], 400),
    }
    table = cohort().assign(**dates, **others)
    found = fit(tmp_path, table)
    assert left_out(found) == dict.fromkeys(dates, "date")
    assert found["features"] == ["x", *others]
    assert "day0" in fit(tmp_path, table, feature=["*", "day0"])["features"]


def test_group_blind_leaves_out_protected_traits_and_so_does_its_command(tmp_path):
    rng = np.random.default_rng(1)
    traits = ["race", "Age at entry", "hasDisability", "applicant_religion-1", "YEAR_OF_BIRTH"]
    others = ["wage", "mortgage", "Essex", "grace_period", "birth weight"]
    table = cohort().assign(**{name: rng.integers(4, size=400) for name in traits + others})
    path = save(tmp_path, table)
    blind = {"method": "reweigh", "group_blind": True, **ROLES}
    found = result("compare", path, **blind)
    assert left_out(found) == dict.fromkeys(traits, "protected_trait")
    assert found["features"] == ["x", *others]
    words = found["candidates"][0]["command_line"]
    assert [words[at + 1] for at, word in enumerate(words) if word == "--ignore"] == traits
    assert "race" in result("compare", path, feature=["*", "race"], **blind)["features"]
    assert left_out(result("compare", path, method="reweigh", **ROLES)) == {}


def test_adult_blind_to_groups_does_not_read_race(tmp_path):
    blind = {"positive": ">50K", "method": "reweigh", "group_blind": True, **ROLES}
    found = result("compare", save(tmp_path, adult()), **blind)
    traits = ["age", "marital-status", "race", "native-country"]
    assert left_out(found) == dict.fromkeys(traits, "protected_trait")


@pytest.mark.parametrize("command", ["fit", "frontier", "compare"])
def test_the_terminal_and_the_report_list_features(tmp_path, command):
    path = save(tmp_path, cohort().assign(case_id=range(400), day="2024-03-27"))
    shown = run(command, path, report=tmp_path / "report.md", **ROLES).stdout
    for text in shown, (tmp_path / "report.md").read_text().replace("\\", ""):
        assert "Features: x. Not used: case_id (an identifier" in prose(text)
        assert "day (a date)" in prose(text)


def test_with_no_feature_left_the_refusal_names_those_left_out(tmp_path):
    path = save(tmp_path, cohort().drop(columns="x").assign(case_id=range(400)))
    assert "'case_id'" in refusal("fit", path, **ROLES)
