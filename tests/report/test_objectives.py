"""Results show what was made best, beside what no model gives."""

import pytest
from program import run
from reports import REAL, TRAINED, cohort, markdown, percent_with_interval, table_under
from tables import value

PEOPLE = cohort({"a": 900, "b": 700})
COMPARED = TRAINED | {"method": ["reweigh", "thresholds"]}


def counts_of(audit):
    counts = audit["overall"]["counts"]
    return counts["tp"], counts["fp"], counts["tn"], counts["fn"], sum(counts.values())


@pytest.mark.parametrize(("fp_price", "fn_price", "rule"), [(1, 20, "everybody"), (9, 1, "nobody")])
def test_costs_are_shown_per_person(tmp_path, fp_price, fn_price, rule):
    options = COMPARED | {"costs": f"{fp_price},{fn_price}"}
    text, found = markdown(tmp_path, PEOPLE, "compare", **options)
    assert found["objective"] == "cost"
    head, *rows = table_under(text, "All candidates")
    assert head[1] == "Held-out cost per person"
    for row, candidate in zip(rows, found["candidates"], strict=True):
        tp, fp, tn, fn, n = counts_of(candidate["test"])
        cost = candidate["test"]["overall"]["metrics"]["cost"]
        assert cost["value"] == pytest.approx((fp_price * fp + fn_price * fn) / n)
        assert 0 <= cost["low"] < cost["value"] < cost["high"]
        assert row[1].startswith(f"{cost['value']:.4g} (")
    plain = found["candidates"][0]["test"]["no_model"]
    least = min(fp_price * (fp + tn), fn_price * (tp + fn)) / n
    assert (plain["rule"], plain["metrics"]["cost"]) == (rule, pytest.approx(least))
    terminal = " ".join(run("compare", tmp_path / "people.csv", **options).stdout.split())
    for shown in text, terminal:
        assert f"for everybody gives cost per person {least:.4g}" in shown
        assert "Change in accuracy" not in shown


def test_a_capacity_shows_people_reached_beside_a_random_pick(tmp_path):
    text, found = markdown(tmp_path, PEOPLE, "fit", method="thresholds", capacity="20%", **TRAINED)
    tp, _, _, fn, n = counts_of(found["test"])
    metrics = found["test"]["overall"]["metrics"]
    head, _, remedy, random = table_under(text, "Whom each reaches")
    assert head == ["Model", "People reached", "Recall", "Precision"]
    assert remedy[1:] == [f"{tp:g}", *(percent_with_interval(metrics[m]) for m in ("tpr", "ppv"))]
    assert [random[0], *random[2:]] == ["a random pick", "20.0%", f"{(tp + fn) / n:.1%}"]
    assert found["test"]["no_model"]["reached"] == pytest.approx(0.2 * (tp + fn))


@pytest.mark.parametrize(
    ("options", "metric", "name", "plain"),
    [
        ({"objective": "balanced_accuracy"}, "balanced_accuracy", "balanced accuracy", 0.5),
        ({"objective": "recall", "max_fpr": 0.1}, "tpr", "recall", 0.1),
        ({"capacity": "25%"}, "tpr", "recall", 0.25),
    ],
)
def test_a_frontier_is_drawn_in_the_objective(tmp_path, options, metric, name, plain):
    text, found = markdown(tmp_path, PEOPLE, "frontier", points=3, **options, **TRAINED)
    assert found["objective"] == metric
    assert f"trades {name} for fairness" in text
    assert found["baseline"]["no_model"]["metrics"][metric] == pytest.approx(plain)
    assert ("False positive rate" in text) == ("max_fpr" in options)
    for point in found["points"]:
        rise = value(point["test"]["overall"], metric) - value(found["baseline"]["overall"], metric)
        assert point["change"][metric]["value"] == pytest.approx(rise, abs=1e-12)


def test_accuracy_and_error_stand_beside_one_answer_for_everybody(tmp_path):
    text, _ = markdown(tmp_path, PEOPLE, "fit", test_size=0, **TRAINED)
    assert f"pass for everybody gives accuracy {(PEOPLE.y == 'pass').mean():.1%}" in text
    text, found = markdown(tmp_path, PEOPLE, "fit", test_size=0, feature="x", **REAL)
    spread = PEOPLE.mark.std(ddof=0)
    assert found["train"]["no_model"] == {
        "rule": "mean",
        "metrics": pytest.approx({"rmse": spread}),
    }
    assert f"the mean for everybody gives RMSE {spread:.4g}" in text
