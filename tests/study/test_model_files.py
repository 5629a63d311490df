"""Model files of every released format must go on giving the same predictions.

models/ is never written again. A new method or format version adds files to it.
"""

import json
from pathlib import Path

import pandas as pd
import pytest
from program import refusal, result
from tables import choices_of, listed_methods, predictions

FOLDER = Path(__file__).parent / "models"
COHORT = FOLDER / "cohort.csv"
MODELS = sorted(FOLDER.glob("format-*/*.json"))


@pytest.mark.parametrize("model", MODELS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_stored_model_predicts_as_it_did(model):
    expected = pd.read_csv(model.with_suffix(".csv"))
    pd.testing.assert_frame_equal(predictions(COHORT, model), expected, rtol=1e-12, atol=0)
    assert result("audit", COHORT, model=model)["drift"]["training_people"] == 420


def test_every_method_and_learner_is_stored_in_the_current_format(tmp_path):
    result("fit", COHORT, label="y", feature="x", output=tmp_path / "new.json")
    current = json.loads((tmp_path / "new.json").read_text())["format_version"]
    stored = [json.loads(path.read_text()) for path in FOLDER.glob(f"format-{current}/*.json")]
    assert {model["settings"]["method"][0] for model in stored} == set(listed_methods())
    kinds = {model["scorer"]["kind"] for model in stored if "scorer" in model}
    assert kinds >= set(choices_of("learner")) - {"auto"}


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: "", "cut short"),
        (lambda text: text.replace('"format_version": 1', '"format_version": 99'), "newer"),
        (lambda text: text.replace('"threshold": 0.5', '"threshold": 0.6'), "checksum"),
        (lambda text: text.replace('"coefficients"', '"weights"'), "damaged"),
        (lambda text: text.replace(":", ";"), "stops being JSON"),
        (lambda text: '{"rows": 3}', "not an Evenhand model"),
    ],
)
def test_a_spoilt_model_is_refused_with_the_reason(tmp_path, spoil, reason):
    (tmp_path / "spoilt.json").write_text(spoil((FOLDER / "format-1/baseline.json").read_text()))
    assert reason in refusal("predict", COHORT, model=tmp_path / "spoilt.json")


def test_spacing_and_the_order_of_keys_do_not_matter(tmp_path):
    original = FOLDER / "format-1/thresholds.json"
    (tmp_path / "same.json").write_text(
        json.dumps(json.loads(original.read_text()), sort_keys=True)
    )
    assert predictions(COHORT, tmp_path / "same.json").equals(predictions(COHORT, original))
