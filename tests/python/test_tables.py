"""The ways in which data may be handed over."""

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from evenhand._tables import as_table
from fairlearn import metrics as fairlearn

import evenhand

AUDIT = {"label": "repaid", "prediction": "approved", "group": "sex"}


def figures(found):
    groupings = found.to_dict()["groupings"]
    return [[(g["values"], g["metrics"]) for g in each["groups"]] for each in groupings]


@pytest.mark.parametrize(
    "convert",
    [
        pl.from_pandas,
        pa.Table.from_pandas,
        pa.RecordBatch.from_pandas,
        lambda frame: pa.Table.from_pandas(frame).to_reader(700),
        lambda frame: duckdb.from_arrow(pa.table(frame)),
        lambda frame: frame.astype(object),
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        lambda frame: frame.astype({"sex": "category", "repaid": "category"}),
        lambda frame: frame.set_index("sex"),
        lambda frame: frame.rename_axis("row").set_axis(frame.index[::-1]),
        lambda frame: frame.to_records(index=False),
        lambda frame: frame.to_dict("list"),
    ],
)
def test_every_kind_of_table_gives_the_same_result(loans, convert):
    assert figures(evenhand.audit(convert(loans), **AUDIT)) == figures(
        evenhand.audit(loans, **AUDIT)
    )
    ours, expected = (
        evenhand.fit(table, label="repaid", group="sex", ignore="amount").coefficients
        for table in (convert(loans), loans)
    )
    assert ours == expected


@pytest.mark.parametrize("convert", [pd.Series, np.asarray, list, pl.Series, pa.array])
def test_arrays_stand_in_for_names(loans, convert):
    arrays = {keyword: convert(loans[name]) for keyword, name in AUDIT.items()}
    expected = figures(evenhand.audit(loans, **AUDIT))
    assert figures(evenhand.audit(**arrays)) == expected
    assert figures(evenhand.audit(loans[["income"]], **arrays)) == expected


def test_several_groups_come_as_a_frame_a_matrix_or_a_list(loans):
    expected = figures(evenhand.audit(loans, **AUDIT | {"group": ["sex", "region"]}))
    both = loans[["sex", "region"]]
    for group in (both, both.to_numpy(), pl.from_pandas(both), ["sex", both.region], both.columns):
        assert figures(evenhand.audit(loans, **AUDIT | {"group": group})) == expected


def test_fairlearn_s_figures_are_where_the_page_says(loans):
    y, p, groups = loans.repaid, loans.approved, {"sensitive_features": loans.region}
    found = evenhand.audit(label=y, prediction=p, group=loans.region, weight=loans.weight)
    groups["sample_weight"] = loans.weight
    for criterion in ("demographic_parity", "equal_opportunity", "equalized_odds"):
        expected = getattr(fairlearn, f"{criterion}_difference")(y, p, **groups)
        assert found.gap(criterion).value == pytest.approx(expected)
    ratio = fairlearn.demographic_parity_ratio(y, p, **groups)
    assert found.to_pandas().impact_ratio.min() == pytest.approx(ratio)


def test_a_matrix_has_numbered_columns(loans):
    named = evenhand.fit(loans[["income", "debt", "repaid"]], label="repaid").coefficients
    found = evenhand.fit(loans[["income", "debt"]].to_numpy(), label=loans.repaid).coefficients
    assert found == dict(zip(["x0", "x1", "(intercept)"], named.values(), strict=True))


def test_series_whose_indexes_differ_are_refused(loans):
    shuffled = loans.approved.sample(frac=1, random_state=0)
    for call in (
        lambda: evenhand.audit(loans, **AUDIT | {"prediction": shuffled}),
        lambda: evenhand.audit(label=loans.repaid, prediction=shuffled, group=list(loans.sex)),
        lambda: evenhand.audit(dict(loans) | {"approved": shuffled}, **AUDIT),
    ):
        with pytest.raises(evenhand.InputError, match="index .* differs"):
            call()


def test_arrays_of_different_lengths_are_refused():
    with pytest.raises(evenhand.InputError, match="`group` has 2 rows, and the rest has 3"):
        evenhand.audit(prediction=[0, 1, 1], group=["a", "b"])


def test_series_of_one_name_stay_apart(loans):
    found = evenhand.audit(loans, **AUDIT | {"prediction": loans.approved.rename("repaid")})
    assert figures(found) == figures(evenhand.audit(loans, **AUDIT))


def test_a_label_or_group_taken_from_the_table_does_not_stay_as_a_feature(loans):
    table = loans[["income", "sex", "repaid"]]
    for label in (table.repaid, table.repaid.to_numpy(), table.repaid == 1):
        assert evenhand.fit(table, label=label, group=table.sex.to_numpy()).features == ["income"]


def test_missing_cells_are_counted_however_they_are_written():
    label = pd.array([1, 0, None, 1, 0, 1], dtype="Int64")
    prediction = np.array([1, np.nan, 1, 0, 0, 1])
    group = pd.Series(["a", 2, None, np.nan, pd.NA, 2], dtype=object)
    found = evenhand.audit(label=label, prediction=prediction, group=group)
    assert found.rows.excluded == {"missing label": 1, "missing prediction": 1}
    assert {g.values[0]: g.n for g in found.groupings[0].groups} == {"2": 1, "a": 1, None: 2}


def test_intervals_from_cut_are_groups(loans):
    found = evenhand.audit(loans, **AUDIT | {"group": pd.cut(loans.years, [0, 10, 30])})
    sizes = {group.values[0]: group.n for group in found.groupings[0].groups}
    assert sizes == {
        "(0, 10]": loans.years.between(1, 10).sum(),
        "(10, 30]": (loans.years > 10).sum(),
        None: (loans.years == 0).sum(),
    }


def test_numbers_typed_as_categories_are_categories(loans):
    table = loans[["repaid"]].assign(code=(loans.years % 3).astype("category"))
    found = evenhand.fit(table, label="repaid").coefficients
    assert list(found) == ["code=0", "code=1", "code=2", "(intercept)"]


def test_an_audit_leaves_alone_the_columns_it_does_not_read(loans):
    table = loans.assign(extra=[{"a": 1}] * len(loans))
    assert figures(evenhand.audit(table, **AUDIT)) == figures(evenhand.audit(loans, **AUDIT))
    with pytest.raises(TypeError, match="not dict"):
        evenhand.fit(table, label="repaid")


def test_held_out_rows_may_be_a_table(loans):
    found = evenhand.fit(loans[:2000], test=pl.from_pandas(loans[2000:]), label="repaid")
    assert found.split == {"train": 2000, "test": 1000}


def test_numbers_reach_the_library_without_a_copy(loans):
    for name in ("income", "years"):
        column = as_table(loans).columns[list(loans).index(name)]
        assert np.shares_memory(column.arrow().to_numpy(), loans[name].to_numpy())
    matrix = np.ascontiguousarray(loans[["income", "debt"]])
    assert np.shares_memory(as_table(matrix).export().strided[1], matrix)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_matrix_is_read_in_any_layout_and_any_role(dtype):
    random = np.random.default_rng(1)
    whole = np.column_stack([random.integers(0, 2, (150_001, 4)), random.random((150_001, 2))])
    matrix = whole.astype(dtype)[::-1, 1:]
    roles = {"label": "x0", "group": "x1", "categorical": "x2", "weight": "x4"}
    found, expected = (evenhand.fit(each, **roles) for each in (matrix, np.asfortranarray(matrix)))
    assert found == expected
