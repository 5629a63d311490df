"""Every format gives what the plain CSV file gives."""

import datetime
import decimal
import io
import json
import os
import subprocess
import threading
import uuid
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from program import PROGRAM, arguments, refusal, result
from pyarrow import feather
from staff import ROLES, figures, outcome, save, staff, text

AUDIT = {"prediction": "offer", **ROLES}


def table(**types):
    plain = pa.Table.from_pandas(staff(), preserve_index=False)
    return pa.table(
        {
            name: plain[name].cast(types.get(name)) if name in types else plain[name]
            for name in plain.column_names
        }
    )


def written(write):
    out = io.BytesIO()
    write(out)
    return out.getvalue()


def zipped(out):
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("staff.csv", text())
        archive.writestr("__MACOSX/._staff.csv", "")


def arrow_stream(out):
    with pa.ipc.new_stream(out, table().schema) as stream:
        stream.write_table(table(), max_chunksize=7)


def changing_json():
    """Keys move, missing values have no key, and numbers become text and truths."""
    for number, row in enumerate(staff().to_dict("records")):
        row = {key: value for key, value in row.items() if not pd.isna(value)}
        if number > 30:
            row = dict(reversed(row.items()), share=str(row["share"]), hired=bool(row["hired"]))
        yield json.dumps(row) + "\r\n"


def compressed(codec):
    """In two frames, as parallel compressors write them."""
    halves = [text().encode()[:999], text().encode()[999:]]
    out = b""
    for half in halves:
        sink = pa.BufferOutputStream()
        with pa.CompressedOutputStream(sink, codec) as stream:
            stream.write(half)
        out += sink.getvalue().to_pybytes()
    return out


def dressed_workbook(out):
    book = openpyxl.Workbook()
    book.active.append(["Read me", "sex is as declared"])
    sheet = book.create_sheet("Staff")
    sheet["B2"] = "Hiring in 2024"
    sheet.append([])
    sheet.append([None, *staff().columns])
    for row in staff().to_dict("records"):
        row |= {"id": int(row["id"]), "hired": bool(row["hired"])}
        sheet.append([None, *(None if pd.isna(cell) else cell for cell in row.values())])
        for column, style in [(2, "0000"), (5, '#,##0 "dollars"'), (6, "0%")]:
            sheet.cell(sheet.max_row, column).number_format = style
    sheet.append([None, "Total", None, None, "=SUM(E5:E64)"])
    sheet["L9"] = "a remark beside the table"
    book.save(out)


FORMATS = {
    **{codec: lambda codec=codec: compressed(codec) for codec in ["gzip", "bz2", "zstd", "lz4"]},
    "zip": lambda: written(zipped),
    "xlsx by openpyxl": lambda: written(lambda out: staff().to_excel(out, engine="openpyxl")),
    "xlsx by XlsxWriter": lambda: written(lambda out: staff().to_excel(out, engine="xlsxwriter")),
    "dressed xlsx": lambda: written(dressed_workbook),
    "Parquet": lambda: written(staff().to_parquet),
    "Parquet in row groups": lambda: written(
        lambda out: pq.write_table(
            table(hired=pa.bool_(), offer=pa.float32()), out, 7, use_dictionary=False
        )
    ),
    "Feather": lambda: written(staff().astype({"sex": "category"}).to_feather),
    "Feather with views": lambda: written(
        lambda out: feather.write_feather(
            table(id=pa.string_view(), city=pa.string_view()), out, chunksize=7
        )
    ),
    "Arrow stream": lambda: written(arrow_stream),
    "JSON Lines": lambda: staff().to_json(orient="records", lines=True),
    "JSON Lines that change": lambda: "".join(changing_json()),
}


@pytest.mark.parametrize("kind", FORMATS)
def test_format_reads_as_the_clean_file(kind, clean, tmp_path):
    assert outcome(save(tmp_path, FORMATS[kind](), "staff"), tmp_path) == clean


@pytest.mark.parametrize(
    "kind", ["gzip", "zstd", "zip", "xlsx by openpyxl", "Parquet", "Feather", "JSON Lines"]
)
def test_a_file_that_is_cut_short_is_refused(kind, tmp_path):
    path = save(tmp_path, FORMATS[kind]()[:-40], "staff")
    assert str(path) in refusal("audit", path, **AUDIT)


@pytest.mark.parametrize("kind", ["gzip", "Parquet", "dressed xlsx"])
def test_standard_input(kind, clean):
    words = [PROGRAM, "audit", "-", "--json", *arguments(AUDIT)]
    done = subprocess.run(words, input=FORMATS[kind](), capture_output=True, check=True)
    assert figures(json.loads(done.stdout)) == clean["audit"]


def test_a_named_pipe_can_be_read_twice(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    content = (text() + "9,Male,NA,lots,0.5,1,1\n").encode()
    threading.Thread(target=pipe.write_bytes, args=[content], daemon=True).start()
    assert "line 62" in refusal("fit", pipe, feature="pay", **ROLES)


def test_a_folder_is_read_in_the_order_of_its_names(clean, tmp_path):
    folder = tmp_path / "parts"
    folder.mkdir()
    (folder / "_SUCCESS").touch()
    for part in range(12):
        rows = table().slice(5 * part, 5)
        columns = rows.column_names[:: -1 if part % 2 else 1]
        pq.write_table(rows.select(columns), folder / f"part-{part}.parquet")
    assert outcome(folder, tmp_path) == clean
    pq.write_table(table().drop_columns("pay"), folder / "part-12.parquet")
    assert "'pay'" in refusal("audit", folder, **AUDIT)


def test_partition_folders_are_columns(tmp_path):
    rows = staff().replace({"city": {"NA": None}})
    rows.to_parquet(tmp_path / "parts", partition_cols=["sex", "city"])
    plain = save(tmp_path, rows.to_csv(index=False))
    options = AUDIT | {"group": ["sex", "city"]}
    found = result("audit", tmp_path / "parts", **options)
    assert found["groupings"] == result("audit", plain, **options)["groupings"]


def group_values(path, **options):
    groups = result("audit", path, group="g", prediction="p", **options)["groupings"][0]["groups"]
    return {group["values"][0]: group["n"] for group in groups}


@pytest.mark.parametrize(
    ("cell", "word"),
    [
        (datetime.date(2024, 2, 29), "2024-02-29"),
        (decimal.Decimal("2.5"), "2.5"),
        (
            datetime.datetime(2024, 1, 2, tzinfo=datetime.UTC),
            "2024-01-02",
        ),
        (uuid.UUID(int=10), "00000000-0000-0000-0000-00000000000a"),
    ],
)
def test_parquet_types_as_words(cell, word, tmp_path):
    path = tmp_path / "typed.parquet"
    pq.write_table(
        pa.table({"tags": [{"a": [1], "b": 2}] * 2, "g": [cell, None], "p": [1, 0]}), path
    )
    assert group_values(path) == {word: 1, None: 1}


def test_a_nested_column_is_refused_only_if_used(tmp_path):
    rows = staff().assign(tags=[[1, 2]] * 60)
    for content in [rows.to_parquet(), rows.to_json(orient="records", lines=True)]:
        path = save(tmp_path, content, "nested")
        assert result("audit", path, **AUDIT)["rows"]["used"] == 60
        assert "column 'tags'" in refusal("fit", path, id="id", **ROLES)


def test_workbook_dates_and_merged_cells(tmp_path):
    book = openpyxl.Workbook()
    noon = datetime.datetime(2024, 2, 29, 12)
    for row in [["g", "p"], [noon.date(), 1], [None, 0], [None, 1], [noon, 1], [None, 0]]:
        book.active.append(row)
    book.active.merge_cells("A2:A4")
    book.save(tmp_path / "book.xlsx")
    expected = {"2024-02-29": 3, "2024-02-29 12:00:00": 1, None: 1}
    assert group_values(tmp_path / "book.xlsx") == expected


def test_sheets_that_fit_equally_need_a_choice(tmp_path):
    path = tmp_path / "years.xlsx"
    with pd.ExcelWriter(path) as book:
        staff().to_excel(book, sheet_name="2023")
        staff().head(20).to_excel(book, sheet_name="2024")
    message = refusal("audit", path, **AUDIT)
    assert "'2023' and '2024'" in message
    assert "--sheet" in message
    assert result("audit", path, sheet="2024", **AUDIT)["rows"]["used"] == 20
    assert "'2024'" in refusal("audit", path, sheet="2025", **AUDIT)


def test_a_stray_word_in_a_sheet_is_named_with_its_row(tmp_path):
    rows = staff().astype({"pay": object})
    rows.loc[2, "city"] = "two\nlines"
    rows.loc[10, "pay"] = "#DIV/0!"
    rows.to_excel(tmp_path / "book.xlsx", startrow=3)
    assert "row 15:" in refusal("fit", tmp_path / "book.xlsx", feature="pay", **ROLES)


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(99), "Save it as xlsx"),
        (b"\xfd7zXZ\0" + bytes(99), "damaged"),
        (staff().to_json(orient="records", indent=2), "JSON Lines"),
        (b"", "is empty"),
        (text().split("\n")[0], "no rows"),
    ],
    ids=["xls", "xz", "JSON array", "empty", "header alone"],
)
def test_what_is_not_read_gets_advice(content, advice, tmp_path):
    assert advice in refusal("audit", save(tmp_path, content), **AUDIT)


@pytest.mark.parametrize("rows_in_group", [70_001, 200_000])
def test_bulky_and_sparse_parquet_columns_stay_in_step(rows_in_group, tmp_path):
    draw = np.random.default_rng(1)
    scores = draw.random(200_000)
    rows = pd.DataFrame(
        {"g": draw.choice(["a", "b", None], 200_000), "s": scores, "y": scores > 0.5}
    )
    rows.to_parquet(tmp_path / "rows.parquet", row_group_size=rows_in_group)
    audit = result("audit", tmp_path / "rows.parquet", group="g", score="s", label="y")
    assert audit["overall"]["counts"] == {
        "tp": rows.y.sum(),
        "fp": 0,
        "tn": (~rows.y).sum(),
        "fn": 0,
    }


@pytest.mark.parametrize("engine", ["openpyxl", "xlsxwriter"])
def test_formulas_that_were_never_calculated_are_refused_where_they_are_read(tmp_path, engine):
    path = tmp_path / "staff.xlsx"
    table = staff().assign(chosen=[f"=IF(E{row}>0.5,1,0)" for row in range(2, 62)])
    table.to_excel(path, index=False, engine=engine)
    message = refusal("audit", path, prediction="chosen", **ROLES)
    assert "row 2" in message and "'chosen' holds a formula that was never calculated" in message
    assert result("audit", path, prediction="offer", **ROLES)["rows"]["used"] == 60
