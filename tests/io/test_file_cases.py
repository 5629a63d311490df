"""Files that are easily misread: each is read as it was meant, or refused for the real cause."""

import datetime
import gzip
import io
import lzma
import os
import pickle
import struct
import subprocess
import tarfile
import threading
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from program import PROGRAM, arguments, refusal, result, run
from staff import ROLES, outcome, save, staff, text

AUDIT = {"prediction": "offer", **ROLES}


def groups(path, **options):
    found = result("audit", path, group="g", prediction="p", **options)["groupings"][0]["groups"]
    return {group["values"][0]: group["n"] for group in found}


def test_the_forms_of_one_date_are_one_group(tmp_path):
    forms = ["2024-03-01", "2024/03/01", "2024-03-01 00:00:00", "2024-03-01T00:00:00.000Z"]
    forms += ["2024-03-01 01:00:00+01:00", "2024-02-29 19:00-0500", "2024-03-01 00:00:00 UTC"]
    others = ["2024-03-01 00:00:01", "2024-02-30", "01/03/2024"]
    path = save(tmp_path, "g,p\n" + "".join(f"{cell},1\n" for cell in forms + others))
    assert groups(path) == {"2024-03-01": len(forms)} | dict.fromkeys(others, 1)
    assert groups(path, only="g=2024-03-01T00:00") == {"2024-03-01": len(forms)}


def test_timestamps_of_spark_beyond_2262(tmp_path):
    days = [datetime.datetime(9999, 12, 31), datetime.datetime(1, 1, 1)]
    table = pa.table({"g": days, "p": [1, 0]})
    pq.write_table(table, tmp_path / "t.parquet", use_deprecated_int96_timestamps=True)
    assert groups(tmp_path / "t.parquet") == {"9999-12-31": 1, "0001-01-01": 1}


def test_periods_in_a_process_without_pandas(tmp_path):
    months = pd.PeriodIndex(["2024-01", "1969-12"], freq="M")
    pd.DataFrame({"g": months, "p": [1, 0]}).to_parquet(tmp_path / "t.parquet")
    assert groups(tmp_path / "t.parquet") == {"2024-01": 1, "1969-12": 1}


@pytest.mark.parametrize("style", ["[h]:mm", "[h]:mm:ss", "[mm]:ss", "[hh]"])
def test_a_duration_in_a_sheet_is_no_date(style, tmp_path):
    book = openpyxl.Workbook()
    for row in [["g", "p"], [1.5, 1], [2, 0], [-0.25, 1]]:
        book.active.append(row)
        book.active.cell(book.active.max_row, 1).number_format = style
    book.save(tmp_path / "book.xlsx")
    assert groups(tmp_path / "book.xlsx") == {"36:00:00": 1, "2 days": 1, "-06:00:00": 1}


@pytest.mark.parametrize("times", [1, 5000])
def test_a_table_that_declares_its_totals_row(times, tmp_path):
    rows = [["a", 1, 30], ["a", 0, 70], ["b", 1, 40], ["b", 0, 60]] * times
    columns = [{"header": "g", "total_string": "Ergebnis"}, {"header": "p", "total_string": "-"}]
    columns += [{"header": "n", "total_function": "sum", "total_value": 200 * times}]
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet().add_table(
            f"B2:D{len(rows) + 3}", {"data": rows, "columns": columns, "total_row": 1}
        )
    audit = result("audit", tmp_path / "book.xlsx", group="g", prediction="p", count="n")
    assert audit["overall"]["n"] == 200 * times
    assert audit["rows"]["excluded"] == {"totals line": 1}


def workbook_of(cells, main="xl/workbook.xml"):
    def inline(word):
        return f'<c t="inlineStr"><is><t>{word}</t></is></c>'

    def link(kind, target):
        return f'<R><L Id="1" Type="http://example.org/{kind}" Target="{target}"/></R>'

    rows = [inline("g") + inline("p"), *(cell + "<c><v>1</v></c>" for cell in cells)]
    folder, name = main.split("/")
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as book:
        book.writestr("_rels/.rels", link("officeDocument", "/" + main))
        book.writestr(main, '<workbook><sheets><sheet name="S" r:id="1"/></sheets></workbook>')
        book.writestr(f"{folder}/_rels/{name}.rels", link("worksheet", "sheet.xml"))
        body = "".join(f"<row>{row}</row>" for row in rows)
        book.writestr(f"{folder}/sheet.xml", f"<w><sheetData>{body}</sheetData></w>")
    return out.getvalue()


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ('<c t="str"><f>A1</f><v>Female_x000D_</v></c>', "Female"),
        ('<c t="inlineStr"><is><t>Ren_x00E9_e_xD83D__xDE00_</t></is></c>', "Renée😀"),
        ('<c t="inlineStr"><is><t>_x005F_x0041_ and _x</t></is></c>', "_x0041_ and _x"),
        ('<c t="inlineStr"><is><t>a<![CDATA[<b>]]>c</t></is></c>', "a<b>c"),
        ('<c t="str"><v><![CDATA[R&]]>D</v></c>', "R&D"),
        ('<c t="d"><v>2024-02-29T00:00:00Z</v></c>', "2024-02-29"),
    ],
)
def test_text_in_a_sheet_is_decoded(cell, value, tmp_path):
    assert groups(save(tmp_path, workbook_of([cell]), "book.xlsx")) == {value: 1}


def test_a_workbook_is_found_through_its_relationships(tmp_path):
    content = workbook_of(["<c><v>7</v></c>"], "book/main2.xml")
    assert groups(save(tmp_path, content, "book.xlsx")) == {"7": 1}


def tarred(mode):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode=mode) as archive:
        folder = tarfile.TarInfo("données")
        folder.type = tarfile.DIRTYPE
        archive.addfile(folder)
        entry = tarfile.TarInfo("données/employés.csv")
        entry.size = len(text().encode())
        archive.addfile(entry, io.BytesIO(text().encode()))
    return out.getvalue()


def zipped(name, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as archive:
        archive.writestr(name, text())
    return out.getvalue()


def with_questions(*rows):
    header, body = text().split("\n", 1)
    return "\n".join([header, *rows, body])


QUESTIONS = "Response ID,What is your sex?,Where do you live?,Your pay,Your share,Offered?,Hired?"
IMPORT_IDS = ",".join(f'"{{""ImportId"":""QID{at}""}}"' for at in range(7))
SKIPPABLE = struct.pack("<II", 0x184D2A50, 4) + b"note"
FORMS = {
    "tar": lambda: tarred("w"),
    "tar.gz": lambda: tarred("w:gz"),
    "tar.xz": lambda: tarred("w:xz"),
    "xz": lambda: lzma.compress(text().encode()),
    "zip with an accent": lambda: zipped("employés.csv"),
    "padded gzip": lambda: gzip.compress(text().encode()) + bytes(5000),
    "skippable frame": lambda: SKIPPABLE + pa.compress(text().encode(), "zstd", asbytes=True),
    "questions": lambda: with_questions(QUESTIONS),
    "questions and ids": lambda: with_questions(QUESTIONS, IMPORT_IDS),
}


@pytest.mark.parametrize("kind", FORMS)
def test_reads_as_the_clean_file(kind, clean, tmp_path):
    assert outcome(save(tmp_path, FORMS[kind](), "staff"), tmp_path) == clean


def test_a_first_person_with_words_for_numbers_is_no_second_header(tmp_path):
    path = save(tmp_path, with_questions("x,Male,NA,Exempt,Refused,yes,no"))
    assert "line 2" in refusal("fit", path, feature=["pay", "share"], **ROLES)


@pytest.mark.parametrize(
    "content",
    [
        lambda: gzip.compress(text().encode(), 0),
        lambda: zipped("staff.csv", zipfile.ZIP_STORED),
    ],
    ids=["gzip", "zip"],
)
def test_one_changed_letter_fails_the_checksum(content, tmp_path):
    path = save(tmp_path, content().replace(b"Female", b"Femald", 1), "staff")
    assert str(path) in refusal("audit", path, **AUDIT)


@pytest.mark.parametrize("codec", ["gzip", "bz2", "zstd", "lz4"])
def test_no_cut_or_spoilt_frame_passes_for_the_end(codec, tmp_path):
    def packed(part):
        out = pa.BufferOutputStream()
        with pa.CompressedOutputStream(out, codec) as stream:
            stream.write(part.encode())
        return out.getvalue().to_pybytes()

    first, second = packed(text()), packed(text().split("\n", 1)[1])
    cuts = [first[:-1], first[:-4], first[:-9], *(first + second[:n] for n in (1, 3, 5, 12, -1))]
    for content in [*cuts, first + b"?" + second[1:]]:
        assert "staff" in refusal("audit", save(tmp_path, content, "staff"), **AUDIT)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (pickle.dumps(staff()), "pickle"),
        (pickle.dumps({"sex": [0]}, 2), "pickle"),
        ("% Staff\n@RELATION staff\n@attribute sex {m,f}\n@data\nm\n", "ARFF"),
        ("".join(f"Title {n}\n" for n in range(130)) + text(), "first 100 rows"),
        (text().split("\n", 1)[1], "--no-header"),
        ("m,m,1,1\nf,m,0,1\n", "--no-header"),
    ],
    ids=["pickle", "old pickle", "ARFF", "late header", "no header", "equal first cells"],
)
def test_a_refusal_names_the_real_cause(content, cause, tmp_path):
    assert cause in refusal("audit", save(tmp_path, content), **AUDIT)


def test_a_folder_of_csv_parts(clean, tmp_path):
    folder = tmp_path / "parts"
    folder.mkdir()
    (folder / "part-0.csv").touch()
    for part in range(6):
        rows = staff().iloc[10 * part : 10 * part + 10]
        rows.to_csv(folder / f"part-{part + 1}.csv{'.gz' * (part % 2)}", index=False)
    assert outcome(folder, tmp_path) == clean
    (folder / "part-7.csv").write_text(text().split("\n")[0] + "\n1,Male,NA,lots,0.5,1,1\n")
    assert f"line 2 of {folder}/part-7.csv" in refusal("fit", folder, feature="pay", **ROLES)


def test_the_parts_of_a_folder_share_one_decimal_mark(tmp_path):
    folder = tmp_path / "parts"
    folder.mkdir()
    (folder / "1.csv").write_text('g,p\n"1,066",1\n')
    (folder / "2.csv").write_text('g,p\n"0,5",1\n')
    assert groups(folder, bands="g=2") == {"<2": 2}


def test_a_folder_holds_one_format(tmp_path):
    staff().to_parquet(tmp_path / "staff.parquet")
    staff().to_csv(tmp_path / "staff.csv", index=False)
    assert "differ in format" in refusal("audit", tmp_path, **AUDIT)


def test_a_folder_where_one_part_has_an_index(clean, tmp_path):
    folder = tmp_path / "parts"
    folder.mkdir()
    staff().head(30).to_parquet(folder / "1.parquet", index=False)
    staff().tail(30).to_parquet(folder / "2.parquet", index=True)
    assert outcome(folder, tmp_path) == clean


@pytest.mark.parametrize("log", ["_spark_metadata", "_delta_log", ".hoodie"])
@pytest.mark.parametrize("inner", ["", "sex=Male"])
def test_a_table_with_a_log_is_refused(log, inner, tmp_path):
    staff().to_parquet(tmp_path / "table", partition_cols=["sex"])
    (tmp_path / "table" / log).mkdir()
    assert log in refusal("audit", tmp_path / "table" / inner, group="city", prediction="offer")


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_a_file_that_is_rewritten_while_it_is_read(kind, tmp_path):
    data, test = tmp_path / "staff", tmp_path / "pipe"
    getattr(staff(), f"to_{kind}")(data, index=False)
    os.utime(data, (0, 0))
    os.mkfifo(test)

    def rewrite_and_feed():
        with test.open("w") as pipe:  # which opens once the program has opened the data
            with data.open("r+b") as same_size:
                same_size.write(data.read_bytes())
            pipe.write(text())

    threading.Thread(target=rewrite_and_feed, daemon=True).start()
    assert "changed while" in refusal("fit", data, test=test, id="id", **ROLES)


@pytest.mark.parametrize("broken", ["output", "report"])
def test_a_model_and_its_report_appear_together_or_not_at_all(broken, tmp_path):
    data = save(tmp_path, text())
    paths = {"output": tmp_path / "model.json", "report": tmp_path / "report.md"}
    paths[broken].symlink_to("/dev/full")
    (kept,) = set(paths.values()) - {paths[broken]}
    kept.write_text("old")
    assert "cannot write" in run("fit", data, id="id", status=1, **paths, **ROLES).stderr
    assert kept.read_text() == "old"
    assert set(tmp_path.iterdir()) == {data, *paths.values()}


def test_a_report_is_taken_back_if_the_model_cannot_be_put_in_place(tmp_path):
    paths = {"output": tmp_path / "model.json", "report": save(tmp_path, "old", "report.md")}
    words = [PROGRAM, "fit", "-", *arguments(paths | ROLES | {"id": "id", "feature": "share"})]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(text().encode() + b"\n" * 200_000)  # returns once it is being read
        process.stdin.flush()
        paths["output"].mkdir()
        assert b"model.json" in process.communicate()[1]
    assert paths["report"].read_text() == "old"
    assert set(tmp_path.iterdir()) == set(paths.values())
