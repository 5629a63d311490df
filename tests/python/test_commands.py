"""The commands, from Python, against the program."""

import inspect
import pickle
import runpy
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
from evenhand._settings import options_of
from program import ROOT, result, run

import evenhand

STUDY = ROOT / "examples/dropout.toml"
AUDIT = {"label": "repaid", "prediction": "approved", "group": "sex"}
FIT = {"label": "repaid", "group": "sex", "feature": ["income", "debt", "region"]}


@pytest.fixture
def loans_file(loans, tmp_path):
    loans.to_csv(tmp_path / "loans.csv", index=False)
    return tmp_path / "loans.csv"


@pytest.mark.parametrize("command", ["explore", "compare", "frontier", "fit"])
def test_the_study_gives_the_program_s_json(students, command):
    expected = result(command, students, config=STUDY)
    assert getattr(evenhand, command)(students, config=STUDY).to_dict() == expected
    in_memory = getattr(evenhand, command)(pd.read_csv(students, sep=";"), config=STUDY).to_dict()
    for json in (expected, in_memory):
        del json["run"]
        for entry in [json.get("fitted"), *json.get("candidates", []), *json.get("points", [])]:
            if entry:
                del entry["command_line"][2]  # the file's name
    assert in_memory == expected


def test_python_values_mean_what_their_text_does(loans_file):
    common = {"label": "repaid", "feature": ["income", "debt"], "remedy_group": "sex"}
    found = evenhand.compare(
        loans_file,
        group=("sex", "years"),
        bands={"years": np.array([10, 20.5])},
        names={"sex": {"f": "women", "m": "men"}},
        exclude={"region": ["west"], "years": 0},
        method=["class-weight", "group-weight", "convex"],
        class_weight={True: 2},
        group_weight={"f": 1.5},
        costs=(1, 2),
        lambda_=np.float32(0.5),
        seed=np.int64(3),
        separate=True,
        group_blind=False,
        test=None,
        **common,
    )
    assert found.to_dict() == result(
        "compare",
        loans_file,
        group=["sex", "years"],
        bands="years=10,20.5",
        names="sex=f:women,m:men",
        exclude=["region=west", "years=0"],
        method=["class-weight", "group-weight", "convex"],
        class_weight="true=2",
        group_weight="f=1.5",
        costs="1,2",
        lambda_=0.5,
        seed=3,
        separate=True,
        **common,
    )


def test_an_audit_has_attributes_frames_and_a_status(loans):
    found = evenhand.audit(loans, gate=True, **AUDIT)
    tpr = loans[loans.repaid == 1].groupby("sex").approved.mean()
    assert found.rows.used == found["rows"]["read"] == len(loans)
    assert [group.values for group in found.groupings[0].groups] == [["f"], ["m"]]
    assert found.gap().value == pytest.approx(np.ptp(tpr))
    assert found.gap() == found.gap("equal_opportunity", "sex")
    assert (found.gap().verdict, found.status) == ("exceeds", 3)
    assert found.to_pandas().set_index("group").tpr.to_dict() == pytest.approx(tpr.to_dict())
    assert found.to_pandas("gaps").set_index("criterion").gap.equal_opportunity == found.gap().value
    assert pickle.loads(pickle.dumps(found)) == found
    assert not hasattr(found, "candidates")


def test_each_threshold_has_its_rows_in_the_frame(loans):
    found = evenhand.audit(loans, score="income", threshold=[45, 55], group="sex").to_pandas()
    expected = [(loans.income[loans.sex == s] >= t).mean() for t in (45, 55) for s in "fm"]
    assert list(found.selection_rate) == pytest.approx(expected)


def test_frames_of_the_training_commands(loans):
    compared = evenhand.compare(loans, method="thresholds", **FIT)
    frame = compared.to_pandas()
    assert list(frame.method) == ["baseline", "thresholds"]
    assert list(frame.method[frame.recommended]) == [compared.model.method]
    assert (
        frame.test_gap[1] == compared.candidates[1].test.groupings[0].gaps.equal_opportunity.value
    )
    assert list(evenhand.frontier(loans, lambda_=[0, 1], **FIT).to_pandas().strength) == [0, 1]
    assert evenhand.fit(loans, **FIT).to_pandas().groupby("rows").n.sum().to_dict() == {
        "train": 2100,
        "test": 900,
    }


@pytest.mark.parametrize("ending", ["html", "md"])
def test_reports_are_the_program_s(loans_file, tmp_path, ending):
    paths = [tmp_path / f"{name}.{ending}" for name in ("program", "keyword", "saved")]
    run("audit", loans_file, report=paths[0], min_cell=20, **AUDIT)
    evenhand.audit(loans_file, report=paths[1], min_cell=20, **AUDIT).save_report(paths[2])
    assert len({path.read_text() for path in paths}) == 1


def test_a_result_shows_itself(loans):
    found = evenhand.audit(loans.replace({"f": "<i>f</i>"}), **AUDIT)
    assert "<i>f</i>" in repr(found)
    assert "&lt;i&gt;f" in found._repr_html_()
    assert "<i>f" not in found._repr_html_()


def test_models_pass_between_python_and_the_program(loans, loans_file, tmp_path):
    theirs, ours, output = (tmp_path / name for name in ("a.json", "b.json", "out.parquet"))
    run("fit", loans_file, method="thresholds", output=theirs, **FIT)
    evenhand.fit(loans, method="thresholds", **FIT).model.save(ours)
    assert ours.read_bytes() == theirs.read_bytes()

    run("predict", loans_file, model=ours, output=output, explain=True)
    model = pickle.loads(pickle.dumps(evenhand.load(theirs)))
    pd.testing.assert_frame_equal(
        model.predict(loans, explain=True).to_pandas(), pd.read_parquet(output)
    )
    expected = result("audit", loans_file, model=ours)["groupings"]
    for given in (model, ours):
        assert evenhand.audit(loans, model=given).to_dict()["groupings"] == expected


def test_predictions_keep_the_frame_s_index(loans):
    model = evenhand.fit(loans, **FIT).model
    whole, some = model.predict(loans), loans.sample(50, random_state=0)
    found = evenhand.predict(some, model=model).to_pandas()
    assert found.index.equals(some.index)
    assert (found.score == whole.score[some.index]).all()
    assert (found.decision == whole.decision[some.index]).all()


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"tolerence": 0.1}, TypeError, "`tolerance`"),
        ({"method": "reweigh"}, TypeError, "not an option of audit"),
        ({"tolerance": -1}, ValueError, "`tolerance` is"),
        ({"label": "repayed"}, evenhand.InputError, "repaid"),
        ({"group": None}, evenhand.InputError, "give `group`[.]"),
        ({"config": "absent.toml"}, FileNotFoundError, "absent.toml"),
        ({"report": "report.docx"}, evenhand.InputError, "html"),
        ({"lambda": 1}, TypeError, "cannot take"),
        ({"model": object()}, TypeError, "`prediction`"),
    ],
)
def test_errors_are_python_s(loans, options, kind, message):
    with pytest.raises(kind, match=message):
        evenhand.audit(loans, **AUDIT | options)


def test_a_missing_file_is_a_file_not_found_error():
    for read in (evenhand.load, evenhand.explore):
        with pytest.raises(FileNotFoundError):
            read("absent")


def test_the_typed_keywords_are_the_library_s_options():
    writer = runpy.run_path(ROOT / "scripts/write_keywords.py")
    assert writer["TARGET"].read_text() == writer["keywords_text"](), writer["__doc__"]


def test_help_lists_each_keyword():
    assert "test_size : number, default 0.3" in evenhand.fit.__doc__
    assert "lambda_" in inspect.signature(evenhand.frontier).parameters


def test_the_classifier_has_each_remedy_s_options():
    wanted = {name for name, option in options_of("fit").items() if option.section == "Remedies"}
    assert wanted <= {field.name for field in fields(evenhand.FairClassifier)}


def test_an_error_spells_options_as_keywords_and_leaves_users_text_alone(loans):
    with pytest.raises(evenhand.InputError) as raised:
        evenhand.fit(loans, label="repaid", remedy_group="--seed")
    assert str(raised.value).startswith("`remedy_group`: there is no column '--seed'.")
    assert (raised.value.code, raised.value.options) == ("unknown_column", ("remedy_group",))
