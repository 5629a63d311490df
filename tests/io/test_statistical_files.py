"""Files of SPSS, Stata and SAS. readstat_test.cpp checks their labels and the values of times."""

import datetime
import gzip
import json
import struct
import subprocess

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from program import PROGRAM, arguments, refusal, result, run
from staff import ROLES, figures, outcome, save, staff, text
from test_formats import AUDIT, group_values
from test_input_limits import MIB, capped


def by_readstat(write, **fixed):
    return lambda table, path, **more: write(table, path, **fixed, **more)


def by_pandas(**fixed):
    return lambda table, path, **more: table.to_stata(path, write_index=False, **fixed, **more)


WRITERS = {
    "sav": by_readstat(pyreadstat.write_sav),
    "compressed sav": by_readstat(pyreadstat.write_sav, row_compress=True),
    "zsav": by_readstat(pyreadstat.write_sav, compress=True),
    "por": by_readstat(pyreadstat.write_por),
    **{f"Stata {n}": by_readstat(pyreadstat.write_dta, version=n) for n in (8, 10, 12, 13, 15)},
    **{f"dta {n}": by_pandas(version=n) for n in (114, 117, 118, 119)},
    "big-endian dta": by_pandas(version=118, byteorder="big"),
    **{f"xpt {n}": by_readstat(pyreadstat.write_xport, file_format_version=n) for n in (5, 8)},
}
# Where the count of rows stands in the header.
SAV_ROWS = 80


@pytest.fixture
def write(tmp_path):
    def written(kind, table, **more):
        WRITERS[kind](table, tmp_path / "data", **more)
        return tmp_path / "data"

    return written


def plain_staff():
    return staff().replace({"city": {"Zürich": "Zurich", "São Paulo": "Sao Paulo"}})


def overwrite(path, offset, content):
    whole = path.read_bytes()
    path.write_bytes(whole[:offset] + content + whole[offset + len(content) :])
    return path


@pytest.mark.parametrize("kind", [kind for kind in WRITERS if kind != "por"])
def test_format_reads_as_the_clean_file(kind, clean, write, tmp_path):
    options = {"encoding": "latin1"} if kind in ("dta 114", "dta 117") else {}
    assert outcome(write(kind, staff()), tmp_path, **options) == clean


def test_a_portable_file_holds_only_ascii(write, tmp_path):
    expected = outcome(save(tmp_path, plain_staff().to_csv(index=False)), tmp_path)
    path = write("por", plain_staff())
    assert outcome(path, tmp_path) == expected
    path.write_bytes(path.read_bytes().replace(b"Zurich", b"Z\xfcrich"))
    assert "not ASCII" in refusal("audit", path, **AUDIT)


@pytest.mark.parametrize("kind", ["zsav", "dta 118"])
def test_compressed_on_standard_input(kind, clean, write):
    words = [PROGRAM, "audit", "-", "--json", *arguments(AUDIT)]
    packed = gzip.compress(write(kind, staff()).read_bytes())
    done = subprocess.run(words, input=packed, capture_output=True, check=True)
    assert figures(json.loads(done.stdout)) == clean["audit"]


def test_text_that_begins_like_one_of_them_is_text(clean, tmp_path):
    for name in ["$FL2", "r\x02\x01"]:
        path = save(tmp_path, name + text().removeprefix("id"))
        assert figures(result("audit", path, **AUDIT)) == clean["audit"]


@pytest.mark.parametrize(
    ("kind", "cells", "declared"),
    [
        ("sav", [1, 8, 9, None], {"missing_ranges": {"g": [8, 9]}}),
        ("zsav", [1, 95.5, -1, None], {"missing_ranges": {"g": [{"lo": 90, "hi": 99}, -1]}}),
        ("sav", ["1", "DK", "no", ""], {"missing_ranges": {"g": ["DK", "no"]}}),
        ("Stata 15", [1, "a", "z", None], {"missing_user_values": {"g": ["a", "z"]}}),
    ],
    ids=["values", "range", "text", "tagged"],
)
def test_declared_missing_values(kind, cells, declared, write):
    path = write(kind, pd.DataFrame({"g": cells, "p": [1, 0, 1, 0]}), **declared)
    assert group_values(path) == {"1": 1, None: 3}


@pytest.mark.parametrize("kind", ["sav", "por", "Stata 15", "xpt 8"])
def test_dates(kind, write):
    days = [datetime.date(2024, 2, 29), datetime.date(1931, 12, 1), None]
    path = write(kind, pd.DataFrame({"g": days, "p": [1, 0, 1]}))
    assert group_values(path) == {"2024-02-29": 1, "1931-12-01": 1, None: 1}


@pytest.mark.parametrize(("unit", "word"), [("tm", "2024-05"), ("tq", "2024Q2")])
def test_stata_periods(unit, word, write):
    table = pd.DataFrame({"g": pd.to_datetime(["2024-05-01"]), "p": [1]})
    assert group_values(write("dta 118", table, convert_dates={"g": unit})) == {word: 1}


@pytest.mark.parametrize("kind", ["dta 114", "dta 117", "sav", "xpt 5"])
def test_an_encoding_is_never_guessed(kind, write):
    path = write(kind, pd.DataFrame({"g": ["cafe"], "p": [1]}))
    path.write_bytes(path.read_bytes().replace(b"cafe", b"c\xe0f\xe9"))
    assert "--encoding" in refusal("audit", path, group="g", prediction="p")
    assert group_values(path, encoding="windows-1252") == {"càfé": 1}
    assert group_values(path, encoding="windows-1251") == {"c\u0430f\u0439": 1}
    assert "not a known" in refusal("audit", path, group="g", prediction="p", encoding="klingon")


def test_the_code_page_that_spss_declares(write):
    path = write("sav", pd.DataFrame({"g": ["cafe"], "p": [1]}))
    content = path.read_bytes().replace(b"cafe", b"c\xe0fe")
    for code, word in [(1252, "càfe"), (1251, "c\u0430fe"), (2, None), (9999, None)]:
        path.write_bytes(content.replace(struct.pack("<i", 65001), struct.pack("<i", code)))
        if word:
            assert group_values(path) == {word: 1}
        else:
            assert "--encoding" in refusal("audit", path, group="g", prediction="p")
            assert group_values(path, encoding="latin1") == {"càfe": 1}


def test_a_character_that_spss_cut_at_the_end_of_its_field_is_left_out(write):
    path = write("sav", pd.DataFrame({"g": ["12345678"], "p": [1]}))
    path.write_bytes(path.read_bytes().replace(b"12345678", b"abcdefg\xc3"))
    assert group_values(path) == {"abcdefg": 1}


def test_long_texts_of_stata(write):
    table = pd.DataFrame({"p": np.int8([1, 0, 1]), "h": "x", "g": ["é" * 3000, "", "b"]})
    assert group_values(write("dta 118", table)) == {"é" * 3000: 1, "b": 1, None: 1}
    for sound, damaged in [(b"GSO\x03", b"GSO\x07"), (b"b\0</strls>", b"bb</strls>")]:
        path = write("dta 118", table)
        path.write_bytes(path.read_bytes().replace(sound, damaged))
        assert "strL" in refusal("audit", path, group="g", prediction="p")


@pytest.mark.parametrize("kind", WRITERS)
def test_a_file_that_is_cut_short_is_refused(kind, write):
    path = write(kind, plain_staff())
    whole = path.read_bytes()
    for size in [600, len(whole) // 2 + 1, len(whole) - 90]:
        path.write_bytes(whole[:size])
        assert f"{path} cannot be read as a" in refusal("audit", path, **AUDIT)


def test_a_transport_file_cut_between_records_is_refused_unless_a_row_ends_there(write):
    path = write("xpt 8", pd.DataFrame({"g": [1.5] * 30, "p": 1.0, "x": 2.5}))
    whole = path.read_bytes()
    for records in (1, 2):
        path.write_bytes(whole[: -80 * records])
        assert "cut short" in refusal("audit", path, group="g", prediction="p")


def test_a_transport_file_with_two_data_sets_is_refused(write):
    path = write("xpt 5", staff())
    path.write_bytes(path.read_bytes() + path.read_bytes()[240:])
    assert "several data sets" in refusal("audit", path, **AUDIT)


@pytest.mark.parametrize("kind", ["sav", "compressed sav", "zsav"])
def test_spss_need_not_count_its_rows(kind, clean, write):
    path = overwrite(write(kind, staff()), SAV_ROWS, struct.pack("<i", -1))
    assert figures(result("audit", path, **AUDIT)) == clean["audit"]
    path.write_bytes(path.read_bytes()[:-13])
    assert "cut short" in refusal("audit", path, **AUDIT)


@pytest.mark.parametrize(
    ("kind", "after", "claim", "reason"),
    [
        ("sav", SAV_ROWS, struct.pack("<i", 2**31 - 1), "cut short"),
        ("zsav", SAV_ROWS, struct.pack("<i", 2**31 - 1), "cut short"),
        ("dta 114", 6, struct.pack("<I", 2**32 - 1), "cut short"),
        ("dta 114", 4, struct.pack("<H", 32_000), "cut short"),
        ("dta 118", b"<N>", struct.pack("<Q", 2**62), "cut short"),
        ("dta 118", b"<N>", struct.pack("<Q", 2**64 - 1), "cut short"),
        ("dta 118", b"<N>", struct.pack("<Q", 59), "damaged"),
        ("dta 119", b"<K>", struct.pack("<I", 2**31), "cut short"),
        ("xpt 8", b"NAMSTV8 HEADER RECORD!!!!!!!00000", b"99999", "limit of 20,000"),
    ],
)
def test_a_false_count(kind, after, claim, reason, write):
    path = write(kind, pd.DataFrame({"g": ["a", "b"] * 30, "p": 1}))
    offset = after if isinstance(after, int) else path.read_bytes().index(after) + len(after)
    status, message, peak = capped(overwrite(path, offset, claim))
    assert status == 2, message
    assert reason in message
    assert peak < 200 * MIB


def test_too_many_columns(write):
    table = pd.DataFrame(np.zeros((1, 20_001))).add_prefix("c")
    status, message, peak = capped(write("sav", table))
    assert status == 2, message
    assert "limit of 20,000" in message
    assert peak < 200 * MIB


def test_one_long_text_in_every_row_counts_as_unpacked(write):
    path = write("dta 118", pd.DataFrame({"g": ["x" * 500_000] * 1000, "p": 1}))
    status, message, peak = capped(path)
    assert status == 2, message
    assert "unpacks to more" in message
    assert peak < 200 * MIB


def test_memory_does_not_follow_the_length_of_a_wide_file(write):
    def peak(rows):
        table = pd.DataFrame(np.random.default_rng(1).random((rows, 200))).add_prefix("c")
        status, message, used = capped(write("dta 118", table.assign(g=1, p=1)))
        assert status == 0, message
        return used

    assert peak(80_000) - peak(15_000) < 40 * MIB


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_value_labels_name_the_groups_and_codes_still_find_them(write, tmp_path):
    codes = staff().assign(sex=staff().sex.map({"Male": 1, "Female": 2}), grade=[1, 2, 3] * 20)
    codes = codes[["sex", "grade", "share", "offer", "hired"]].assign(age=range(60))
    labels = {
        "sex": {1: "Male", 2: "Female"},
        "hired": {0: "Rejected", 1: "Hired"},
        "grade": {1: "Low", 2: "Middle", 3: "High"},
        "age": {0: "Newborn"},
    }
    path, model = tmp_path / "staff", tmp_path / "model.json"
    write(codes, str(path), variable_value_labels=labels)
    plain = save(tmp_path, codes.to_csv(index=False))
    audit, coded = (result("audit", each, prediction="offer", **ROLES) for each in (path, plain))
    assert [group["name"] for group in audit["groupings"][0]["groups"]] == ["Male", "Female"]
    assert audit["overall"] == coded["overall"]
    for only in ("sex=2", "sex=female"):
        assert result("explore", path, only=only)["rows"]["used"] == (codes.sex == 2).sum()

    # A column whose values all have labels is one of categories. One label leaves it numbers.
    options = {"feature": ["grade", "age"], "output": model, "test_size": 0, **ROLES}
    fitted = result("fit", path, **options)["model"]["coefficients"]
    assert {"grade=High", "age"} <= set(fitted)
    scores = run("predict", path, model=model).stdout
    assert run("predict", plain, model=model).stdout == scores
    named = save(tmp_path, codes.assign(grade=codes.grade.map(labels["grade"])).to_csv(), "n.csv")
    assert run("predict", named, model=model).stdout == scores

    run("fit", plain, categorical="grade", **options)
    assert run("predict", path, model=model).stdout == run("predict", plain, model=model).stdout


def test_a_model_reads_an_export_as_the_file_that_trained_it(tmp_path):
    codes = staff()[["sex", "share", "hired"]].assign(hours=[*range(30, 49), 999] * 3)
    codes["children"] = [1, 2, 3, 4] * 15
    path, model = tmp_path / "staff.sav", tmp_path / "model.json"
    pyreadstat.write_sav(
        codes.assign(share=100 * codes.share),
        str(path),
        missing_ranges={"hours": [{"lo": 997, "hi": 999}]},
        variable_format={"share": "PCT5.1"},
        variable_value_labels={
            "hired": {0: "Rejected", 1: "Hired"},
            "children": {1: "0", 2: "1", 3: "2", 4: "3 or more"},
        },
    )
    run("fit", path, output=model, test_size=0, **ROLES)
    export = save(tmp_path, codes.to_csv(index=False))
    own, exported = (result("audit", each, model=model)["overall"] for each in (path, export))
    assert exported["counts"] == own["counts"]
    assert exported["metrics"]["brier"]["value"] == pytest.approx(own["metrics"]["brier"]["value"])
    alone = save(tmp_path, codes.head(1).to_csv(index=False))
    assert "codes or the value labels" in refusal("predict", alone, model=model)


def test_the_parts_of_a_folder_need_the_same_labels(tmp_path):
    def write(name, labels):
        codes = pd.DataFrame({"g": [1, 2], "p": [0, 1]})
        pyreadstat.write_sav(codes, str(tmp_path / name), variable_value_labels={"g": labels})

    write("1.sav", {1: "Male", 2: "Female"})
    write("2.sav", {1: "Male", 2: "Female"})
    groups = result("audit", tmp_path, group="g", prediction="p")["groupings"][0]["groups"]
    assert [(group["name"], group["n"]) for group in groups] == [("Male", 2), ("Female", 2)]
    write("3.sav", {1: "Female", 2: "Male"})
    assert "value labels of 'g' differ" in refusal("audit", tmp_path, group="g", prediction="p")
