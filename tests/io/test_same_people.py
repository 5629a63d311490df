"""One random table, in every format and kind of frame, gives the same groups and decisions."""

import datetime

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
from pyarrow import feather

import evenhand

ROWS = 120
TIMED = ["day", "moment", "shift", "wait"]


def random_table(seed):
    draw = np.random.default_rng(seed)

    def among(values, kind):
        picks = [values[at] for at in draw.integers(len(values), size=ROWS)]
        return pa.array(picks, kind, mask=draw.random(ROWS) < 0.12)

    def lengths(count):
        return [datetime.timedelta(minutes=int(m)) for m in draw.integers(1, 9000, count)]

    start = datetime.datetime(int(draw.integers(1950, 2100)), 1, 1)
    moments = [start + length for length in lengths(3)]
    whole_days = [datetime.timedelta(days=int(days)) for days in draw.integers(0, 400, 3)]
    columns = {
        "word": among(["Zürich", "Paris, TX", "Average"], pa.string()),
        "number": among(draw.normal(size=ROWS).round(3).tolist(), pa.float64()),
        "count": among(range(50), pa.int64()),
        "day": among([(start + days).date() for days in whole_days], pa.date32()),
        "moment": among([start, *moments[:2]], pa.timestamp("us")),
        "shift": among([moment.time() for moment in moments], pa.time64("us")),
        "wait": among([*whole_days[:1], *lengths(2)], pa.duration("us")),
        "spent": among(lengths(ROWS), pa.duration("us")),
    }
    return pa.table(columns | {"y": draw.integers(2, size=ROWS)})


def as_text(table, *names):
    """For a writer that has no such type."""
    for name in names:
        texts = [None if cell is None else str(cell) for cell in table[name].to_pylist()]
        table = table.set_column(table.column_names.index(name), name, pa.array(texts, pa.string()))
    return table


def in_unit(table, unit, zone=None):
    time = pa.time32(unit) if unit in ("s", "ms") else pa.time64(unit)
    kinds = {"moment": pa.timestamp(unit, zone), "day": pa.timestamp(unit), "shift": time}
    kinds |= dict.fromkeys(["wait", "spent"], pa.duration(unit))
    return table.cast(pa.schema((f.name, kinds.get(f.name, f.type)) for f in table.schema))


def workbook(table, path, **settings):
    book = openpyxl.Workbook(**settings)
    book.active.append(table.column_names)
    for row in table.to_pylist():
        book.active.append(list(row.values()))
    book.save(path)


def by_duckdb(kind):
    def write(table, path):
        with duckdb.connect() as database:
            database.register("people", table)
            database.execute(f"COPY people TO '{path}' (FORMAT {kind})")

    return write


def spss(table, path):
    frame = as_text(table, "word").to_pandas()
    for name in ("wait", "spent"):
        frame[name] = frame[name].dt.total_seconds()
    formats = dict.fromkeys(["wait", "spent"], "DTIME11")
    pyreadstat.write_sav(frame.fillna({"word": ""}), str(path), variable_format=formats)


def folder(table, path):
    path.mkdir()
    table.slice(0, 1).to_pandas().to_csv(path / "part-0.csv", index=False)
    table.slice(1).to_pandas().to_csv(path / "part-1.csv", index=False)


WRITERS = {
    "CSV by pandas": lambda t, path: t.to_pandas().to_csv(path, index=False),
    "CSV with zones": lambda t, path: (
        in_unit(t, "ns", "Asia/Kolkata").to_pandas().to_csv(path, index=False, na_rep="")
    ),
    "CSV with decimal commas": lambda t, path: t.to_pandas().to_csv(
        path, index=False, sep=";", decimal=","
    ),
    "TSV": lambda t, path: t.to_pandas().to_csv(path, index=False, sep="\t"),
    "CSV by Polars": lambda t, path: pl.from_arrow(as_text(t, "wait", "spent")).write_csv(path),
    "CSV by DuckDB": by_duckdb("csv"),
    "JSON Lines by pandas": lambda t, path: t.to_pandas().to_json(
        path, orient="records", lines=True, date_format="iso"
    ),
    "JSON Lines by Polars": lambda t, path: pl.from_arrow(t).write_ndjson(path),
    "xlsx": workbook,
    "xlsx with ISO dates": lambda t, path: workbook(t, path, iso_dates=True),
    **{
        f"Parquet in {unit}, {zone}": lambda t, path, unit=unit, zone=zone: pq.write_table(
            in_unit(t, unit, zone), path
        )
        for unit, zone in [("s", None), ("ms", "UTC"), ("us", "America/Lima"), ("ns", "+05:30")]
    },
    "Parquet with int96": lambda t, path: pq.write_table(
        t, path, use_deprecated_int96_timestamps=True
    ),
    "Parquet by DuckDB": by_duckdb("parquet"),
    "Feather": lambda t, path: feather.write_feather(t, str(path)),
    "SPSS": spss,
    "a folder": folder,
}
FRAMES = {
    "Arrow": lambda t: t,
    "Arrow dictionaries": lambda t: pa.table(
        {name: t[name].dictionary_encode() if name in TIMED else t[name] for name in t.column_names}
    ),
    "Arrow runs": lambda t: pa.table(
        {name: pa.compute.run_end_encode(t[name]) for name in t.column_names}
    ),
    "pandas": lambda t: t.to_pandas(),
    "pandas on Arrow": lambda t: t.to_pandas(types_mapper=pd.ArrowDtype),
    "Polars": pl.from_arrow,
    "DuckDB": lambda t: duckdb.from_arrow(t),
    "lists": lambda t: t.to_pydict(),
}


def forms_of(table, folder):
    folder.mkdir()
    forms = {kind: make(table) for kind, make in FRAMES.items()}
    for at, (kind, write) in enumerate(WRITERS.items()):
        forms[kind] = folder / str(at)
        write(table, forms[kind])
    return forms


def groups_in(data, column):
    audit = evenhand.audit(data, group=column, prediction="y").to_dict()
    return [(group["values"], group["n"]) for group in audit["groupings"][0]["groups"]]


@pytest.mark.parametrize("seed", [1, 2])
def test_every_form_gives_the_same_groups_and_decisions(seed, tmp_path):
    table = random_table(seed)
    forms = forms_of(table, tmp_path / "whole")
    for column in ["word", *TIMED]:
        expected = groups_in(table, column)
        assert len(expected) == len(table[column].unique())
        for kind, data in forms.items():
            assert groups_in(data, column) == expected, (kind, column)

    options = {"label": "y", "feature": table.column_names[:-1], "test_size": 0}
    models = {kind: evenhand.fit(data, **options).model for kind, data in forms.items()}
    assert models["Arrow"].features == table.column_names[:-1]
    scores = models["Arrow"].predict(table).score
    assert len(set(scores)) > ROWS / 2
    for trained, model in models.items():
        for kind, data in forms.items():
            assert model.predict(data).score == pytest.approx(scores, abs=1e-12), (trained, kind)

    # Each model meets each form once, on one person alone; a few people serve for them all.
    for row in range(0, ROWS, 20):
        for kind, data in forms_of(table.slice(row, 1), tmp_path / f"row-{row}").items():
            for trained, model in list(models.items())[row // 20 :: 6]:
                alone = model.predict(data).score
                assert alone == pytest.approx([scores[row]], abs=1e-12), (trained, kind, row)


def test_each_single_row_is_scored_as_in_the_whole_table():
    table = random_table(3)
    model = evenhand.fit(table, label="y", feature=table.column_names[:-1]).model
    alone = [model.predict(table.slice(row, 1)).score[0] for row in range(ROWS)]
    assert alone == pytest.approx(model.predict(table).score, abs=1e-12)


@pytest.mark.parametrize("frequency", ["Y", "Q", "Q-MAR", "M", "2M", "W", "W-TUE", "D", "h"])
def test_periods_read_as_pandas_writes_them(frequency, tmp_path):
    days = pd.to_datetime(["1961-03-05 07:00", "2024-01-31 09:00", "2024-12-31 23:00", None])
    frame = pd.DataFrame({"g": days.to_period(frequency), "y": [0, 1, 0, 1]})
    frame.to_parquet(tmp_path / "periods.parquet")
    frame.to_csv(tmp_path / "periods.csv", index=False)
    expected = groups_in(tmp_path / "periods.csv", "g")
    assert groups_in(tmp_path / "periods.parquet", "g") == expected == groups_in(frame, "g")
