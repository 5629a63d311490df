"""What a model makes of data that is written unlike its training data, and of odd cells."""

import io
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from program import refusal, result, run


def lenders(rows=400):
    draw = np.random.default_rng(5)
    share = draw.integers(5, 96, rows) / 100
    return pd.DataFrame(
        {
            "sex": draw.choice(["F", "M"], rows),
            "credit": draw.choice(["Good", "Poor"], rows),
            "ratio": draw.uniform(0.5, 2, rows).round(3),
            "share": share,
            "age": draw.integers(18, 80, rows),
            "y": (draw.random(rows) < share).astype(int),
        }
    )


@pytest.fixture
def save(tmp_path):
    def write(table, **options):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.csv"
        path.write_text(table if isinstance(table, str) else table.to_csv(index=False, **options))
        return path

    return write


def fit(data, **options):
    model = data.with_suffix(".json")
    run("fit", data, **{"label": "y", "group": "sex", "output": model} | options)
    return model


def scores(data, model, **options):
    return list(pd.read_csv(io.StringIO(run("predict", data, model=model, **options).stdout)).score)


def percent(share):
    return f"{100 * share:.0f}%"


@pytest.mark.parametrize("separator", [",", ";"])
def test_a_model_knows_its_decimal_mark(separator, save, tmp_path):
    model = fit(save(lenders(), sep=separator, decimal=","), feature="ratio")
    expected = scores(save("ratio\n1.0660\n"), model)
    for row in ['ratio,age\n"1,066",30\n', "ratio;age\n1,066;30\n", "ratio,age\n1.066,30\n"]:
        assert scores(save(row), model) == expected
    pq.write_table(pa.table({"ratio": ["1,066"]}), tmp_path / "text.parquet")
    assert scores(tmp_path / "text.parquet", model) == expected
    assert "--decimal" in refusal("predict", save('ratio,other\n"1,066",0.5\n'), model=model)


def test_a_model_knows_its_thousands(save):
    pay = [f"{1000 * ratio + 1000:,.0f}".replace(",", ".") for ratio in lenders().ratio]
    model = fit(save(lenders().assign(pay=pay), sep=";", decimal=","), feature="pay")
    assert scores(save("pay;age\n2.066;30\n"), model) == scores(save("pay\n2066\n"), model)
    assert "--decimal" in refusal("predict", save("pay,age\n2.066,30\n"), model=model)


@pytest.mark.parametrize("rows", [1, 400])
def test_a_percent_sign_cannot_come_or_go(rows, save):
    signed = lenders().assign(share=lenders().share.map(percent))
    bare = lenders().assign(share=(100 * lenders().share).round())
    for trained, given in [(signed, bare), (bare, signed)]:
        message = refusal("predict", save(given.head(rows)), model=fit(save(trained)))
        assert "'share'" in message and "percent sign" in message
    # A fraction is the same number, as a spreadsheet stores it.
    for trained in (signed, lenders()):
        model = fit(save(trained))
        assert scores(save(signed.head(rows)), model) == scores(save(lenders().head(rows)), model)


def test_one_cell_without_its_percent_sign(save):
    signed = lenders().assign(share=lenders().share.map(percent))
    model = fit(save(signed))
    signed.loc[7, "share"] = "45"
    assert "'share'" in refusal("predict", save(signed), model=model)


def test_every_column_at_fault_is_named_at_once(save):
    model = fit(save(lenders()))
    table = lenders()
    unlike = save(table.assign(age=12 * table.age, ratio=table.ratio / 100, credit="A"))
    message = refusal("predict", unlike, model=model)
    assert "'age' seems to be in other units: its numbers are far larger" in message
    assert "'ratio' seems to be in other units: its numbers are far smaller" in message
    assert "'credit' has none of the values" in message
    assert len(scores(unlike, model, trust=["age", "ratio", "credit"])) == 400
    assert "'age'" in refusal("audit", unlike, model=model)
    absent = refusal("predict", save(table[["credit", "share"]]), model=model)
    assert "'ratio' and 'age'" in absent
    assert "'age' is empty" in refusal("predict", save(table.assign(age=None)), model=model)


def test_unusual_people_are_scored(save):
    draw = np.random.default_rng(1)
    table = lenders().assign(wealth=draw.lognormal(10, 2, 400).round(), term="spring")
    model = fit(save(table), test_size=0)
    table["term"] = "autumn"
    for end in (table.nlargest, table.nsmallest):
        for rows in (1, 12):
            assert len(scores(save(end(rows, "wealth")), model)) == rows
    assert len(scores(save(table.head(1).assign(credit="New")), model)) == 1
    assert len(scores(save(table.assign(wealth=1.5 * table.wealth)), model)) == 400


def test_durations_cannot_become_bare_numbers(save):
    table = lenders().assign(spent=pd.to_timedelta(lenders().age, "h"))
    model = fit(save(table), feature="spent")
    in_seconds = save(table.assign(spent=3600 * table.age))
    assert scores(save(table), model) == scores(in_seconds, fit(in_seconds, feature="spent"))
    assert "not a time or a duration" in refusal("predict", in_seconds, model=model)


@pytest.mark.parametrize("word", ["Average", "Suma", "Total"])
def test_no_person_is_taken_for_a_totals_line(word, save):
    table = lenders().drop(columns="sex")
    model = fit(save(lenders()))
    table.loc[399, "credit"] = word
    assert len(scores(save(table), model)) == 400
    assert result("audit", save(table), group="credit", prediction="y")["rows"]["used"] == 400
    sums = ",".join(str(table[name].sum()) for name in table.columns[1:])
    with_totals = save(table.to_csv(index=False) + f"Grand total,{sums}\n")
    assert len(scores(with_totals, model)) == 400


@pytest.mark.parametrize(
    "rows",
    ["Good,1\nPoor,2\nAverage,3", "NA,30\n,40\nAverage,70", "Good,40\nAverage,40.2"],
    ids=["a sum by chance", "no words above", "a mean by chance"],
)
def test_no_person_of_a_short_file_is_taken_for_a_totals_line(rows, save):
    model = fit(save(lenders()), feature=["credit", "age"])
    assert len(scores(save(f"credit,age\n{rows}\n"), model)) == rows.count("\n") + 1


def test_a_line_of_means_is_no_person(save):
    table = lenders()[["credit", "age", "y"]]
    path = save(
        table.to_csv(index=False) + f"Average,{table.age.mean():.1f},{table.y.mean():.2f}\n"
    )
    found = result("audit", path, group="credit", prediction="y")
    assert found["rows"]["excluded"] == {"totals line": 1}


def test_a_few_outsized_numbers_are_scored_and_noted(save):
    table = lenders().assign(gain=[0, 0, 0, 500] * 100)
    model = fit(save(table))
    table.loc[:9, "age"], table["gain"] = 999, [10**7] + [0] * 399
    notes = run("predict", save(table), model=model).stderr
    assert "10 rows have a value of 'age'" in notes and "1 row has a value of 'gain'" in notes


def test_one_persons_many_rows_show_in_no_model_or_report(save, tmp_path):
    table = lenders().assign(id=range(400))
    table.loc[:39, ["id", "age"]] = 0, 99999
    model = fit(save(table), id="id", feature="age", test_size=0, report=tmp_path / "report.md")
    assert json.loads(model.read_text())["training"]["histograms"][0]["magnitudes"]["high"] == 128
    assert "99999" not in (tmp_path / "report.md").read_text()


def test_a_missing_number_as_the_file_spells_it(save):
    table = lenders()
    table.loc[:39, "ratio"] = -9.5
    for typed in ("ratio=-9,5", "ratio=-9.5"):
        found = result("explore", save(table, sep=";", decimal=","), missing=typed)
        assert found["overall"]["missing"]["ratio"]["value"] == pytest.approx(0.1)


def test_words_among_numbers(save):
    table = lenders().astype({"ratio": object, "share": object})
    blank = table.copy()
    for rows, name, word in [
        (slice(3, 40), "ratio", "Exempt"),
        (slice(9, 300), "share", "no data"),
    ]:
        table.loc[rows, name], blank.loc[rows, name] = word, None
    message = refusal("fit", save(table), label="y")
    assert "line 5" in message and "'ratio' holds 'Exempt'; 'share' holds 'no data'" in message
    assert "--missing Exempt --missing 'no data'" in message and "--categorical" not in message

    model = fit(save(table), missing=["exempt", "share=no data"])
    assert scores(save(table), model) == scores(save(blank), fit(save(blank)))
    both = refusal("predict", save(table), model=fit(save(blank)))
    assert "'ratio' holds 'Exempt'; 'share' holds 'no data'" in both


def test_a_word_that_tells_of_the_number_is_not_called_missing(save):
    table = lenders().astype({"age": object})
    table.loc[table.age > 70, "age"] = "70+"
    assert "--missing" not in refusal("fit", save(table), label="y")


def test_marks_and_numbers_that_mean_missing(save):
    table = lenders().astype({"ratio": object})
    table.loc[:39, "credit"], table.loc[:19, "ratio"], table.loc[:27, "age"] = "?", "#NULL!", 999
    found = result("explore", save(table), label="y", group="sex")
    shares = {name: each["value"] for name, each in found["overall"]["missing"].items()}
    assert shares == pytest.approx({"credit": 0.1, "ratio": 0.05})
    assert any("999 in 28 rows" in note and "'age=999'" in note for note in found["notes"])
    told = result("explore", save(table), label="y", group="sex", missing="age=999")
    assert told["overall"]["missing"]["age"]["value"] == pytest.approx(0.07)
    assert not any("999" in note for note in told["notes"])
    assert not result("explore", save(lenders()), label="y", group="sex")["notes"]


def levels(model, feature=0):
    return [level["text"] for level in json.loads(model.read_text())["features"][feature]["levels"]]


def test_codes_that_are_equal_as_numbers_stay_apart(save, tmp_path):
    table = lenders().assign(code=["1.1", "1.10", "2", "2.0"] * 100)
    assert levels(fit(save(table), feature="code", categorical="code"))[:2] == ["1.1", "1.10"]
    assert len(levels(fit(save(table), feature="code", categorical="code"))) == 3

    codes = pa.array([bytes.fromhex(code) for code in ["00000e10", "00000e20"] * 200], pa.binary(4))
    path = tmp_path / "binary.parquet"
    pq.write_table(pa.table(lenders()).append_column("code", codes), path)
    assert levels(fit(path, feature="code", categorical="code")) == ["00000e10", "00000e20"]
    assert result("audit", path, group="sex", prediction="y", id="code")["overall"]["n"] == 2


def test_a_category_is_found_with_or_without_closing_zeros(save):
    table = lenders().assign(load=[0.5, 0.75] * 199 + [0.3, 0.3])
    model = fit(save(table), feature="load", categorical="load")
    assert scores(save(table, float_format="%.2f"), model) == scores(save(table), model)
    kept = result("explore", save(table, float_format="%.2f"), only="load=0.5")
    assert kept["rows"]["used"] == 199
    options = {"group": "load", "prediction": "y", "names": "load=0.5:half", "reference": "0.5"}
    audit = result("audit", save(table, float_format="%.2f"), **options)
    assert "half" in [group["name"] for group in audit["groupings"][0]["groups"]]


def test_an_id_draws_the_same_however_it_is_written(save):
    table = lenders().assign(id=range(1000, 1400))
    options = {"method": "thresholds", "randomize": True, "criterion": "equalized_odds"}
    for more in [options | {"tolerance": 0}, {"capacity": "30%", "feature": "credit"}]:
        model = fit(save(table), id="id", **more)
        whole, pointed = (
            [line.split(",", 1)[1] for line in run("predict", path, model=model).stdout.split()]
            for path in (save(table), save(table.astype({"id": float})))
        )
        assert whole == pointed
