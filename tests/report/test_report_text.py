"""What the Markdown report and the terminal say."""

import os
import re
import subprocess

import pandas as pd
import pytest
from program import PROGRAM, ROOT, arguments, public, refusal, run
from reports import (
    DECIDED,
    HOSTILE,
    KINDS,
    PARSER,
    TRAINED,
    cohort,
    markdown,
    percent_with_interval,
    table_under,
)
from tables import save
from wcwidth import wcswidth

PEOPLE = cohort({"women": 500, "men": 300})


def terminal(data, command, columns, **options):
    words = [PROGRAM, command, data, *arguments(options)]
    settings = {**os.environ, "COLUMNS": str(columns)}
    return subprocess.run(words, capture_output=True, text=True, check=True, env=settings).stdout


def test_the_dropout_study_is_told_in_its_own_terms():
    text = run("compare", public("dropout/data.csv"), config=ROOT / "examples/dropout.toml").stdout
    assert text.startswith("Recommended: ")
    prose = " ".join(text.split())
    assert "Among men, the model recognised 151 of the 170 whose outcome was Graduate" in prose
    assert "The gap is 0.084, or 8.4 percentage points" in prose
    assert re.search(r"^men +372 +45\.7% +88\.8% .* 11\.2% +31\.2%", text, re.M)
    assert re.search(r"^flip .* levels down$", text, re.M)
    assert "794 for Target=Enrolled" in prose


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_result_fits_a_narrow_window_with_no_figure_missing(tmp_path, kind):
    command, options = KINDS[kind]
    text = terminal(save(tmp_path, PEOPLE), command, 60, **options)
    assert max(map(len, text.splitlines())) <= 60
    assert "Rows: 800 read" in text
    assert not re.search(r"n/a|\bnan\b|\x1b", text)


def test_columns_align_in_any_script(tmp_path):
    names = ["女性の学生", "e\u0301le\u0300ves", "한국", "plain"]
    text = terminal(save(tmp_path, cohort(dict.fromkeys(names, 50))), "audit", 120, **DECIDED)
    rows = text.split("Rates by g")[1].split("Everybody")[0].splitlines()[-5:]
    assert {wcswidth(row) for row in rows} == {len(rows[0])}


def test_control_characters_are_spelt_out_in_results_notes_and_errors(tmp_path):
    column = "g\x1b]0;title\x07"
    table = cohort({"a\x1b[2J": 50, "b\u202ec\x9b": 50, "": 50}).rename(columns={"g": column})
    data = save(tmp_path, table)
    done = run("audit", data, **{**DECIDED, "group": column})
    error = refusal("audit", data, **{**DECIDED, "group": "g\x1b"})
    assert "a\\x1b[2J" in done.stdout and "b\\u202ec\\u009b" in done.stdout
    assert "title\\x07" in done.stdout and "g\\x1b" in error
    assert not re.search("[\x1b\x07\x9b\u202e]", done.stdout + done.stderr + error)


def test_an_undefined_rate_comes_with_its_reason(tmp_path):
    table = pd.DataFrame({"g": list("aabb"), "y": [1, 0, 0, 0], "p": [1, 0, 0, 0]})
    text = run("audit", save(tmp_path, table), group="g", label="y", prediction="p").stdout
    assert text.startswith("The gap by g cannot be measured")
    assert "undefined for b: nobody's true outcome is" in text


def test_markdown_figures_are_those_of_the_json(tmp_path):
    text, result = markdown(tmp_path, PEOPLE, "audit", **DECIDED)
    grouping = result["groupings"][0]
    titles, *rows = table_under(text, "Rates by g")
    assert titles[2:4] == ["Truly pass (base rate)", "pass recognised (TPR)"]
    for row, group in zip(rows, [*grouping["groups"], result["overall"]], strict=True):
        metrics = ["base_rate", "tpr", "fnr", "fpr", "selection_rate", "accuracy"]
        assert row[2:] == [percent_with_interval(group["metrics"][each]) for each in metrics]
    for at, row in enumerate(table_under(text, "Impact ratios by g")[1:]):
        for cell, impact in zip((row[3], row[6]), grouping["impact"], strict=True):
            entry = impact["groups"][at]
            star = "* " if entry["below_four_fifths"] else ""
            assert cell.startswith(f"{star}{entry['ratio']['value']:.3f}")
    assert "compliant" not in text


def test_users_text_is_no_markup_in_markdown(tmp_path):
    names = [HOSTILE, "a|b", "*c*", "[d](http://e)", "`f`", "# g", "_h_", "&amp;", "~~i~~", "j\\"]
    text, _ = markdown(tmp_path, cohort(dict.fromkeys(names, 30)), "audit", **DECIDED)
    assert {row[0] for row in table_under(text, "Rates by g")[1:-1]} == set(names)
    inline = [token for token in PARSER.parse(text) if token.type == "inline"]
    assert {child.type for token in inline for child in token.children} == {"text"}


def test_a_reported_command_runs_in_a_shell_and_gives_the_same_result(tmp_path):
    column = "it's $(touch hit) `x` \x01*"
    table = PEOPLE.rename(columns={"x": column})
    text, _ = markdown(tmp_path, table, "fit", **{**TRAINED, "feature": [column, "z"]})
    line = [token.content for token in PARSER.parse(text) if token.type == "fence"][-1].strip()
    settings = {**os.environ, "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}
    subprocess.run(
        ["bash", "-c", f"{line} --report again.md"], cwd=tmp_path, env=settings, check=True
    )
    assert (tmp_path / "again.md").read_text() == text
    assert not (tmp_path / "hit").exists()


def test_a_report_of_another_format_is_refused_before_the_data_is_read(tmp_path):
    assert ".html or .md" in refusal("audit", tmp_path / "absent.csv", report=tmp_path / "r.pdf")


def test_a_remedy_that_widens_the_gap_says_so_and_who_pays():
    data = public("dropout/data.csv")
    done = run("fit", data, method="group-weight", config=ROOT / "examples/dropout.toml")
    prose = " ".join(done.stdout.split())
    assert "It widens the gap, from 0.084 to 0.111." in prose
    assert "the group that pays most is men" in prose
    assert "goes from 88.8% to 85.9%" in prose


def test_a_group_that_is_spared_a_harmful_decision_is_not_said_to_pay():
    study = {"method": "group-weight", "config": ROOT / "examples/dropout.toml"}
    done = run("fit", public("dropout/data.csv"), effect="harms", **study)
    assert "the group that changes most is men" in " ".join(done.stdout.split())
