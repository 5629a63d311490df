"""What must hold for every method and learner in the tables, including those added later."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from program import PROGRAM, WITH_TOYS, result, run
from tables import choices_of, groups_of, listed_methods, people, predictions, save


def settings(method, group="a", learner=None):
    """Each way of running the method that takes a path of its own."""
    return {
        "class-weight": [{"class_weight": "1=2"}],
        "group-weight": [{"group_weight": f"{group}=3"}],
        "flip": [{"flip_group": group, "flip_column": "z", "flip_quantile": 0.3}],
        "convex": [{}, {"penalty": "individual", "separate": learner is None}],
        "thresholds": [{}, {"criterion": "equalized_odds", "randomize": True}],
    }.get(method, [{}])


def cohort(rows=700, seed=0):
    return people(rows, seed).assign(id=np.arange(rows))


@dataclass(frozen=True)
class Case:
    """One way of running one method with one learner."""

    program: Path
    learner: str | None
    method: str
    way: int

    def __str__(self):
        return f"{self.learner or 'default'}-{self.method}-{self.way}"

    def options(self, group="a"):
        roles = {"label": "y", "group": "g", "id": "id", "ignore": "real"}
        chosen = {"program": self.program, "learner": self.learner, "method": self.method}
        return roles | chosen | settings(self.method, group, self.learner)[self.way]

    def fit(self, folder, table, group="a", name="model", **more):
        model = folder / f"{name}.json"
        return result(
            "fit", save(folder, table), output=model, **self.options(group), **more
        ), model

    def predict(self, data, model, **options):
        return predictions(data, model, program=self.program, **options)


def methods_that_apply(learner):
    with tempfile.TemporaryDirectory() as folder:
        data = save(Path(folder), cohort(300))
        options = {"label": "y", "group": "g", "feature": ["x", "z"], "folds": 2}
        options |= settings("flip")[0]
        found = result("compare", data, program=WITH_TOYS, learner=learner, **options)
    barred = [each["method"] for each in found["skipped"] if "does not apply" in each["reason"]]
    return [method for method in choices_of("method", WITH_TOYS) if method not in barred]


def all_cases():
    """The toys are run through the program that has them, and all else through the real one."""
    real = listed_methods()
    runs = [(PROGRAM if m in real else WITH_TOYS, None, m) for m in choices_of("method", WITH_TOYS)]
    for learner in choices_of("learner", WITH_TOYS)[1:-1]:  # between the default and auto
        runs += [(WITH_TOYS, learner, method) for method in methods_that_apply(learner)]
    return [Case(*each, way) for each in runs for way in range(len(settings(each[2])))]


CASES = all_cases()
every_case = pytest.mark.parametrize("case", CASES, ids=str)


def test_the_table_is_all_there():
    assert len(listed_methods()) >= 11
    assert {"default-blend-0", "bins-blend-0", "bins-thresholds-1"} <= set(map(str, CASES))
    assert {"additive-convex-1", "trees-constrained-0"} <= set(map(str, CASES))


@every_case
def test_threads_change_no_byte(tmp_path, case):
    data = save(tmp_path, cohort(30_000))
    outputs = set()
    for threads in 1, 3:
        model = tmp_path / f"{threads}.json"
        done = run("fit", data, json=True, threads=threads, output=model, **case.options())
        scored = run("predict", data, program=case.program, model=model, threads=threads)
        outputs.add((done.stdout, model.read_text(), scored.stdout))
    assert len(outputs) == 1


def test_threads_change_no_byte_of_a_comparison(tmp_path):
    data = save(tmp_path, people(12_000))
    options = {"label": "y", "group": "g", "ignore": "real", "json": True}
    assert len({run("compare", data, threads=threads, **options).stdout for threads in (1, 4)}) == 1


@every_case
def test_test_rows_change_nothing_that_was_fitted(tmp_path, case):
    table = cohort()
    first, model = case.fit(tmp_path, table)
    held = np.random.RandomState(42).permutation(len(table))[:210]
    other = cohort(seed=5).assign(x=lambda t: 40 * t.x, kind="unheard of")
    other.loc[held[:5], "g"] = "newcomer"
    table.loc[held] = other.loc[held]
    second, again = case.fit(tmp_path, table, name="again")
    assert model.read_bytes() == again.read_bytes()
    assert first["test"]["overall"] != second["test"]["overall"]


def test_test_rows_change_no_choice_of_a_comparison(tmp_path):
    options = {"label": "y", "group": "g", "ignore": "real"}
    train = save(tmp_path, people(900))
    first, second = (
        result("compare", train, test=save(tmp_path, people(300, seed), "test.csv"), **options)
        for seed in (1, 2)
    )
    assert first["recommendation"] == second["recommendation"]
    for one, other in zip(first["candidates"], second["candidates"], strict=True):
        assert one["test"] != other["test"]
        for key in "options", "model", "validation":
            assert one[key] == other[key]


@pytest.mark.parametrize("case", [each for each in CASES if each.method != "oversample"], ids=str)
def test_a_count_equals_repeated_rows(tmp_path, case):
    table = cohort(400)
    count = np.random.default_rng(1).integers(1, 5, len(table))
    counted, one = case.fit(tmp_path, table.assign(k=count), count="k", test_size=0)
    others = table.loc[table.index.repeat(count)].assign(id=np.arange(count.sum()))
    repeated, other = case.fit(tmp_path, others, name="other", test_size=0)
    for name, group in groups_of(counted["train"]).items():
        twin = groups_of(repeated["train"])[name]
        assert group["counts"] == pytest.approx(twin["counts"])
        for metric in "tpr", "auc":
            assert group["metrics"][metric] == pytest.approx(twin["metrics"][metric])
    new = save(tmp_path, cohort(300, seed=9), "new.csv")
    pd.testing.assert_frame_equal(case.predict(new, one), case.predict(new, other), atol=1e-7)


@every_case
def test_renaming_groups_changes_nothing(tmp_path, case):
    table = cohort()
    renamed = table.assign(g=table.g.map({"a": "zebra", "b": "7", "c": "Émile"}))
    _, one = case.fit(tmp_path, table)
    before = run("predict", save(tmp_path, table), program=case.program, model=one).stdout
    _, other = case.fit(tmp_path, renamed, group="zebra", name="other")
    assert (
        run("predict", save(tmp_path, renamed), program=case.program, model=other).stdout == before
    )


@every_case
def test_a_saved_model_predicts_as_it_was_fitted(tmp_path, case):
    table = cohort()
    fitted, model = case.fit(tmp_path, table, test_size=0)
    audited = result("audit", save(tmp_path, table), program=case.program, model=model)
    assert audited["overall"] == fitted["train"]["overall"]
    if not case.options().get("randomize"):
        chosen = case.predict(save(tmp_path, table), model)["decision"]
        assert ((chosen == 1) & (table.y == 1)).sum() == audited["overall"]["counts"]["tp"]
        assert ((chosen == 1) & (table.y == 0)).sum() == audited["overall"]["counts"]["fp"]


@every_case
def test_a_prediction_does_not_depend_on_the_batch(tmp_path, case):
    _, model = case.fit(tmp_path, cohort())
    new = cohort(300, seed=3)
    together = case.predict(save(tmp_path, new), model)
    for rows in [17], list(range(299, 0, -7)):
        apart = case.predict(save(tmp_path, new.iloc[rows, ::-1]), model)
        assert apart.to_dict("list") == together.iloc[rows].to_dict("list")


def take_trees(saved):
    """Takes the lists of trees out of a model file's JSON, however deep its scorers lie."""
    if isinstance(saved, list):
        return [take_trees(each) for each in saved]
    if isinstance(saved, dict):
        return [saved.pop("trees", []), *map(take_trees, saved.values())]
    return []


@every_case
def test_a_model_file_does_not_grow_with_the_rows(tmp_path, case):
    def numbers(json_value):
        inside = json_value.values() if isinstance(json_value, dict) else json_value
        return sum(map(numbers, inside)) if isinstance(json_value, dict | list) else 1

    def sizes(rows):
        model = json.loads(case.fit(tmp_path, cohort(rows))[1].read_text())
        trees = take_trees(model)
        return numbers(model), numbers(trees)

    (small, few_trees), (large, more_trees) = sizes(6000), sizes(30_000)
    assert large <= 1.1 * small
    # More rows bear more trees before they overfit, but far from five times as many.
    assert more_trees <= 2 * few_trees


@every_case
def test_reasons_follow_the_score(tmp_path, case):
    """Two people differ only in x, which raises the chance of y and dwarfs the other features."""
    _, model = case.fit(tmp_path, cohort(3000))
    pair = cohort(2).assign(g="b", x=[-4.0, 5.0], z=50, n=3, kind="blue")
    low, high = case.predict(save(tmp_path, pair), model, explain=True).to_dict("records")
    assert low["score"] < high["score"]
    for person, reason in (low, "x = -4 lowers the score"), (high, "x = 5 raises the score"):
        overturned = person["reason_1"].startswith("the remedy reverses")
        assert person["reason_2" if overturned else "reason_1"] == reason


def test_the_toys_are_tuned_traced_and_reported(tmp_path):
    data = save(tmp_path, people(900))
    options = {"label": "y", "group": "g", "ignore": "real", "learner": "bins", "method": "blend"}
    report = tmp_path / "report.md"
    blend = result("compare", data, program=WITH_TOYS, report=report, **options)["candidates"][1]
    assert [trial["options"] for trial in blend["tuning"]] == [
        {"bin-prior": 2, "blend-share": share} for share in (0.5, 1)
    ]
    assert "--learner bins" in report.read_text()
    points = result("frontier", data, program=WITH_TOYS, points=3, **options)["points"]
    assert [point["strength"] for point in points] == [0, 0.5, 1]
    assert len({point["held_out"]["loss"] for point in points}) == 3


def test_a_program_without_a_scorer_refuses_its_model(tmp_path):
    _, model = Case(WITH_TOYS, "bins", "baseline", 0).fit(tmp_path, cohort())
    done = run("predict", save(tmp_path, cohort()), model=model, status=2)
    assert "has a scorer of the kind 'bins'" in done.stderr
