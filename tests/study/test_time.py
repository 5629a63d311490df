"""Splits and folds that run forward in time."""

import numpy as np
import pandas as pd
import pytest
from program import refusal, result, run
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tables import save

ROLES = {"label": "y", "group": "g", "time": "t"}


def history(times=20, each=60):
    """Shuffled rows, in which what `x` says of the label turns round over time."""
    rng = np.random.default_rng(0)
    t = rng.permutation(np.repeat(np.arange(times), each))
    x = rng.normal(size=len(t)).round(3)
    y = (rng.logistic(size=len(t)) < x * (2 - 6 * t / times)).astype(int)
    return pd.DataFrame({"t": t, "g": rng.choice(["a", "b"], len(t)), "x": x, "y": y})


def counts_of(earlier, later):
    model = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10))
    chosen = model.fit(earlier[["x"]], earlier.y).predict(later[["x"]])
    cells = {"tp": (1, 1), "fn": (1, 0), "fp": (0, 1), "tn": (0, 0)}
    return pd.Series({c: ((later.y == y) & (chosen == d)).sum() for c, (y, d) in cells.items()})


def people_in(audit):
    return sum(audit["overall"]["counts"].values())


FORMS = {
    "numbers": lambda t: t - 3.5,
    "dates": lambda t: pd.Timestamp("2023-12-25") + pd.to_timedelta(t, "D"),
    "zones": lambda t: t.map(lambda n: f"2024-01-01T12:00:00-{n // 2:02}:{n % 2 * 30:02}"),
    "clock": lambda t: t.map("{}:15:00".format),
    "months": lambda t: t.map(lambda n: f"{2020 + n // 12}-{n % 12 + 1:02}"),
    "quarters": lambda t: t.map(lambda n: f"{2020 + n // 4}Q{n % 4 + 1}"),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_latest_rows_are_held_out(tmp_path, form):
    table = history()
    found = result("fit", save(tmp_path, table.assign(t=FORMS[form](table.t))), **ROLES)
    assert found["split"] == {"train": 840, "test": 360, "time": "t"}
    assert found["features"] == ["x"]
    expected = counts_of(table[table.t < 14], table[table.t >= 14])
    assert found["test"]["overall"]["counts"] == expected.to_dict()


@pytest.mark.parametrize(("times", "test_size"), [(12, 0), (16, 0.25)])
def test_each_block_is_judged_by_a_model_of_those_before(tmp_path, times, test_size):
    table = history(times)
    path = save(tmp_path, table)
    found = result("compare", path, test_size=test_size, learner="linear", **ROLES)
    block = table.t // 2
    expected = sum(counts_of(table[block < n], table[block == n]) for n in range(1, 6))
    assert found["candidates"][0]["validation"]["overall"]["counts"] == expected.to_dict()
    assert len(found["candidates"]) > 5
    for candidate in found["candidates"]:
        assert people_in(candidate["validation"]) == pytest.approx(600)
    point = result("frontier", path, test_size=test_size, folds=5, **ROLES)["points"][0]
    assert point["validation"]["overall"]["counts"] == expected.to_dict()


def test_one_time_is_never_parted(tmp_path):
    assert result("fit", save(tmp_path, history(4)), **ROLES)["split"]["test"] == 60
    path = save(tmp_path, history().assign(t=2024))
    assert "share one --time" in refusal("fit", path, **ROLES)
    assert "cannot run forward" in refusal("compare", path, test_size=0, **ROLES)


def test_one_person_is_never_parted(tmp_path):
    table = history().assign(who=lambda t: t.t // 5 * 100 + t.index % 100)
    assert result("fit", save(tmp_path, table), id="who", **ROLES)["split"]["train"] == 900
    path = save(tmp_path, table.assign(who=table.index % 100))
    assert "both before and after" in refusal("fit", path, id="who", **ROLES)


@pytest.mark.parametrize("times", [3, 4])
def test_few_times_give_fewer_folds(tmp_path, times):
    path = save(tmp_path, history(times, 200))
    found = result("frontier", path, folds=5, l2="auto", **ROLES)
    assert any(f"{times - 2} of the 5 --folds" in note for note in found["notes"])
    assert people_in(found["points"][0]["validation"]) == 200 * (times - 2)
    assert all(price["validation"] > 0 for price in found["price_of_fairness"])


def test_a_first_block_with_one_outcome_joins_the_next(tmp_path):
    table = history(12).assign(y=lambda t: t.y.where(t.t >= 2, 0))
    found = result("compare", save(tmp_path, table), method="reweigh", test_size=0, **ROLES)
    assert people_in(found["candidates"][0]["validation"]) == 480


@pytest.mark.parametrize("form", ["numbers", "dates", "months"])
def test_rows_without_a_time_are_counted(tmp_path, form):
    table = history()
    table["t"] = FORMS[form](table.t).astype(str)
    table.loc[:6, "t"] = ["", "NA", "", "", "NA", "", ""]
    assert result("fit", save(tmp_path, table), **ROLES)["rows"]["excluded"] == {"missing time": 7}


@pytest.mark.parametrize(
    "values", [["03/04/2024", "04/03/2024"], ["May", "June"], ["2024-01-05", "2024-02"]]
)
def test_times_that_have_no_sure_order_are_refused(tmp_path, values):
    message = refusal("fit", save(tmp_path, history().assign(t=np.resize(values, 1200))), **ROLES)
    assert "--time" in message
    assert any(value in message for value in values)


def test_a_test_file_must_be_later(tmp_path):
    table = history()
    train = save(tmp_path, table[table.t < 10])
    later = save(tmp_path, table[table.t >= 10], "later.csv")
    assert result("fit", train, test=later, **ROLES)["split"]["test"] == 600
    assert "must be later" in refusal("fit", later, test=train, **ROLES)


def test_the_time_is_a_feature_only_by_name_and_no_model_needs_it(tmp_path):
    path = save(tmp_path, history())
    assert result("fit", path, feature=["*", "t"], **ROLES)["features"] == ["t", "x"]
    run("fit", path, output=tmp_path / "model.json", **ROLES)
    run("predict", save(tmp_path, {"x": [0.1, -1]}), model=tmp_path / "model.json")


@pytest.mark.parametrize("command", ["fit", "frontier", "compare"])
def test_the_result_says_so_and_its_report_hides_an_early_small_group(tmp_path, command):
    table = history()
    table.loc[table.index[table.t == 0][:3], "g"] = "Zoroastrian"
    options = {"report": tmp_path / "report.md", "folds": 3, "method": "thresholds", **ROLES}
    assert "The split is by time (t)" in run(command, save(tmp_path, table), **options).stdout
    report = (tmp_path / "report.md").read_text()
    assert "The split is by time" in report
    assert "Zoroastrian" not in report
