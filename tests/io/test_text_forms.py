"""Delimited text as people save it gives what the clean file gives."""

import codecs
import csv
import itertools

import pytest
from program import public, refusal, result, run
from staff import ROLES, outcome, save, staff, text


def comma(number):
    return str(number).replace(".", ",")


def german(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


def in_turn(*spellings):
    turns = itertools.cycle(spellings)
    return lambda cell: next(turns)(cell)


def lines(change, content=None):
    return "".join(line + "\n" for line in change((content or text()).splitlines()))


def with_column(name, cell):
    return lines(lambda all: [f"{all[0]},{name}", *(f"{row},{cell(row)}" for row in all[1:])])


def missing_as(*words):
    turns = itertools.cycle(words)
    return lines(lambda all: [row.replace(",,", f",{next(turns)},") for row in all])


TRUTHS = in_turn(str, lambda cell: f"{cell}.0", lambda cell: str(bool(cell)).upper())
FORMS = {
    "semicolons": text(";"),
    "tabs": text("\t"),
    "pipes": text("|"),
    "spaces": text(" ", csv.QUOTE_ALL),
    "aligned": text(" ", csv.QUOTE_ALL).replace('" "', '"    "').replace("\n", " \n  "),
    "space after comma": text(",", csv.QUOTE_ALL).replace('","', '", "'),
    "row names of R": lines(
        lambda all: [all[0], *(f'"{n}" {row}' for n, row in enumerate(all[1:], 1))],
        text(" ", csv.QUOTE_ALL),
    ),
    "index of pandas": staff().to_csv(),
    "separator hint": "sep=;\n" + text(";"),
    "UTF-8 mark": text().encode("utf-8-sig"),
    "UTF-16 LE": codecs.BOM_UTF16_LE + text("\t").encode("utf-16-le"),
    "UTF-16 BE": codecs.BOM_UTF16_BE + text().encode("utf-16-be"),
    "CRLF": text().replace("\n", "\r\n"),
    "CR": text().replace("\n", "\r"),
    "CR CR LF": text().replace("\n", "\r\r\n"),
    "no last line break": text().rstrip(),
    "titles": "Hiring, by sex\nExported:,2024-03-01\n\n" + text(),
    "padded titles": "Hiring,,,,,,\n,,,,,,\n" + text(),
    "codes above the header": "A,B,C,D,E,F,G\n" + text(),
    "units row": lines(lambda all: [all[0], ",,,EUR,(0-1),,", *all[1:]]),
    "empty rows": lines(lambda all: [*all[:9], "", ",,,,,,", "  ", *all[9:], ",,,,,,", ""]),
    "trailing separators": text().replace("\n", ",\n"),
    "trailing separators below the header": lines(
        lambda all: [all[0], *(row + ",," for row in all[1:])]
    ),
    "totals": text() + "Total,,,2900000.5,31.2,30,28\n",
    "totals and notes": text() + "\n,Grand Total,,,,30,28\n\nSource: payroll,,,,,,\n(60 rows)\n",
    "joined files": lines(lambda all: [*all[:30], all[0], *all[30:]]),
    "decimal commas": text(";", pay=comma, share=comma),
    "quoted decimal commas": text(",", pay=comma, share=comma),
    "thousands": text(pay="{:,}".format),
    "German thousands": text(";", pay=german, share=comma),
    "French thousands": text(";", pay=lambda x: german(x).replace(".", "\u202f"), share=comma),
    "percent and dollars": text(pay="${:,.2f}".format, share="{:.1%}".format),
    "euros": text(";", pay=lambda x: german(x) + "\u00a0€", share=comma),
    "names in other case": lines(lambda all: [all[0].upper().replace(",", " , "), *all[1:]]),
    "values in other case": text(sex=in_turn(str, str.lower, lambda cell: f" {cell.upper()} ")),
    "1, 1.0 and TRUE": text(hired=TRUTHS, offer=TRUTHS),
    "missing numbers": missing_as("NA", "N/A", "?", "null", "#N/A"),
    "repeated equal column": with_column("hired", lambda row: row[-1]),
}


@pytest.mark.parametrize("form", FORMS)
def test_form_reads_as_the_clean_file(form, clean, tmp_path):
    assert outcome(save(tmp_path, FORMS[form]), tmp_path) == clean


def audit_refusal(folder, content, **options):
    return refusal("audit", save(folder, content), prediction="offer", **ROLES, **options)


def test_another_code_page_needs_its_name(clean, tmp_path):
    content = b"Staff\n" + text().encode("cp1252")
    line = next(n for n, row in enumerate(content.splitlines(), 1) if not row.isascii())
    message = audit_refusal(tmp_path, content)
    assert f"line {line}:" in message
    assert "--encoding" in message
    assert outcome(save(tmp_path, content), tmp_path, encoding="windows-1252") == clean
    assert "klingon" in audit_refusal(tmp_path, content, encoding="klingon")
    assert "not valid ascii" in audit_refusal(tmp_path, content, encoding="ascii")
    assert "--encoding utf-16le" in audit_refusal(tmp_path, text().encode("utf-16-le"))


def test_columns_without_a_header_are_numbered(clean, tmp_path):
    path = save(tmp_path, "|a comment\n" + text().split("\n", 1)[1])
    audit = result("audit", path, no_header=True, label=7, prediction=6, group=2)
    assert audit["overall"] == clean["audit"][0]


def test_a_totals_line_is_counted(tmp_path):
    audit = result("audit", save(tmp_path, FORMS["totals"]), prediction="offer", **ROLES)
    assert audit["rows"] == {"read": 61, "used": 60, "excluded": {"totals line": 1}}


def test_repeated_columns_that_differ_are_refused_if_used(tmp_path):
    message = audit_refusal(tmp_path, with_column("hired", lambda row: 1 - int(row[-1])))
    assert "line 2: two columns are named 'hired'" in message
    run("audit", save(tmp_path, with_column("pay", len)), prediction="offer", **ROLES)


def test_an_unsettled_decimal_mark_is_asked_for(tmp_path):
    path = save(tmp_path, "sex;hired;pay\nf;1;2.500\nm;0;900\nf;0;1.200\nm;1;3.000\n")
    options = {"score": "pay", "threshold": 1000, **ROLES}
    message = refusal("audit", path, **options)
    assert "line 2" in message
    assert "--decimal" in message
    for mark, hits in [("comma", 2), ("point", 0)]:
        assert result("audit", path, decimal=mark, **options)["overall"]["counts"]["tp"] == hits


def test_the_separator_can_be_given(tmp_path):
    path = save(tmp_path, "a;x,1\nb;x,0\n")
    audit = result("audit", path, no_header=True, separator="comma", group=1, prediction=2)
    assert [group["values"] for group in audit["groupings"][0]["groups"]] == [["a;x"], ["b;x"]]


def test_a_misspelt_name_is_answered_from_the_real_header(tmp_path):
    path = save(tmp_path, FORMS["codes above the header"])
    assert "'sex'" in refusal("explore", path, group="sxe")


def test_a_stray_word_deep_in_a_large_file_is_named_with_its_line(tmp_path):
    header, body = text().split("\n", 1)
    content = f"{header}\n{body * 1500}9,Male,NA,about 5,0.5,1,1\n{body}"
    message = refusal("fit", save(tmp_path, content), feature="pay", **ROLES)
    assert f"line {1500 * 60 + 2}:" in message
    assert "'about 5'" in message


def test_codes_that_turn_into_words_deep_in_a_large_file_are_all_groups(tmp_path):
    path = save(tmp_path, "g,p\n" + "1,0\n" * 400_000 + "1.0,1\nX,1\n")
    groups = result("audit", path, group="g", prediction="p")["groupings"][0]["groups"]
    assert [(group["values"], group["n"]) for group in groups] == [(["1"], 400_001), (["X"], 1)]


@pytest.mark.parametrize(
    ("name", "rows", "options"),
    [
        ("adult/adult.data", 32561, {"no_header": True, "group": 10}),
        ("adult/adult.test", 16281, {"no_header": True, "group": 10}),
        ("communities/communities.csv", 1994, {"group": "protected"}),
        ("compas/compas-scores-two-years.csv", 7214, {"group": "race"}),
        ("credit-default/credit-default.csv", 30000, {"group": "SEX"}),
        ("student-grades/student-por.csv", 649, {"group": "sex"}),
        ("acs-income/acs-income.parquet", 332900, {"group": "SEX"}),
    ],
)
def test_public_files_are_read_as_they_stand(name, rows, options):
    assert result("explore", public(name), **options)["rows"]["used"] == rows


def test_the_three_dropout_files_give_the_same_audit():
    def audit(name, label):
        found = result(
            "audit",
            public(f"dropout/{name}"),
            label=label,
            positive="Dropout",
            negative="Graduate",
            exclude=f"{label}=Enrolled",
            group="Gender",
            score="Admission grade" if label == "Target" else "Admission_grade",
            threshold=127.3,
        )
        grouping = found["groupings"][0]
        gaps = {name: gap["value"] for name, gap in grouping["gaps"].items()}
        return found["overall"], [group["counts"] for group in grouping["groups"]], gaps

    first = audit("data.csv", "Target")
    assert first[0]["n"] == 3630
    assert audit("data.xlsx", "Target") == first
    assert audit("text-labels.csv", "Status") == first


def test_an_identifier_does_not_become_a_feature(tmp_path):
    path = save(tmp_path, text(id="person {}".format))
    fit = result("fit", path, **ROLES)
    assert not any(name.startswith("id") for name in fit["model"]["coefficients"])
    assert any("'id'" in note for note in fit["notes"])


def test_predict_finds_its_features_by_name(tmp_path):
    model = tmp_path / "model.json"
    run("fit", save(tmp_path, text()), id="id", output=model, **ROLES)

    def predict(table, **options):
        return run("predict", save(tmp_path, table.to_csv(index=False)), model=model, **options)

    assert predict(staff().iloc[:, ::-1]).stdout == predict(staff()).stdout
    assert "'pay'" in predict(staff().drop(columns="pay"), status=2).stderr
    moved = staff().assign(city="Oslo")
    assert "'city' has none of the values" in predict(moved, status=2).stderr
    assert "60 rows have a value of 'city'" in predict(moved, trust="city").stderr
