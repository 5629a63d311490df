"""What must hold for every method in the table, including those added later."""

import json

import numpy as np
import pandas as pd
import pytest
from program import result, run
from tables import groups_of, listed_methods, people, predictions, save


def settings(method, group="a"):
    """Each way of running the method that takes a path of its own."""
    return {
        "class-weight": [{"class_weight": "1=2"}],
        "group-weight": [{"group_weight": f"{group}=3"}],
        "flip": [{"flip_group": group, "flip_column": "z", "flip_quantile": 0.3}],
        "convex": [{}, {"penalty": "individual", "separate": True}],
        "thresholds": [{}, {"criterion": "equalized_odds", "randomize": True}],
    }.get(method, [{}])


RUNS = [(method, way) for method in listed_methods() for way in range(len(settings(method)))]
every_method = pytest.mark.parametrize(("method", "way"), RUNS)


def fit(folder, table, method, way, group="a", name="model", **more):
    model = folder / f"{name}.json"
    options = {"label": "y", "group": "g", "id": "id", "ignore": "real", "method": method}
    options |= settings(method, group)[way] | more
    return result("fit", save(folder, table), output=model, **options), model


def cohort(rows=700, seed=0):
    return people(rows, seed).assign(id=np.arange(rows))


def test_the_table_is_all_there():
    assert len(listed_methods()) >= 11


@every_method
def test_threads_change_no_byte(tmp_path, method, way):
    data = save(tmp_path, cohort(30_000))
    options = {"label": "y", "group": "g", "id": "id", "ignore": "real", "method": method}
    outputs = set()
    for threads in 1, 3:
        model = tmp_path / f"{threads}.json"
        done = run(
            "fit",
            data,
            json=True,
            threads=threads,
            output=model,
            **options,
            **settings(method)[way],
        )
        scored = run("predict", data, model=model, threads=threads)
        outputs.add((done.stdout, model.read_text(), scored.stdout))
    assert len(outputs) == 1


def test_threads_change_no_byte_of_a_comparison(tmp_path):
    data = save(tmp_path, people(12_000))
    options = {"label": "y", "group": "g", "ignore": "real", "json": True}
    assert len({run("compare", data, threads=threads, **options).stdout for threads in (1, 4)}) == 1


@every_method
def test_test_rows_change_nothing_that_was_fitted(tmp_path, method, way):
    table = cohort()
    first, model = fit(tmp_path, table, method, way)
    held = np.random.RandomState(42).permutation(len(table))[:210]
    other = cohort(seed=5).assign(x=lambda t: 40 * t.x, kind="unheard of")
    other.loc[held[:5], "g"] = "newcomer"
    table.loc[held] = other.loc[held]
    second, again = fit(tmp_path, table, method, way, name="again")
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


@pytest.mark.parametrize(("method", "way"), [each for each in RUNS if each[0] != "oversample"])
def test_a_count_equals_repeated_rows(tmp_path, method, way):
    table = cohort(400)
    count = np.random.default_rng(1).integers(1, 5, len(table))
    counted, one = fit(tmp_path, table.assign(k=count), method, way, count="k", test_size=0)
    repeated, other = fit(
        tmp_path, table.loc[table.index.repeat(count)], method, way, name="other", test_size=0
    )
    for name, group in groups_of(counted["train"]).items():
        twin = groups_of(repeated["train"])[name]
        assert group["counts"] == pytest.approx(twin["counts"])
        for metric in "tpr", "auc":
            assert group["metrics"][metric] == pytest.approx(twin["metrics"][metric])
    new = save(tmp_path, cohort(300, seed=9), "new.csv")
    pd.testing.assert_frame_equal(predictions(new, one), predictions(new, other), atol=1e-7)


@every_method
def test_renaming_groups_changes_nothing(tmp_path, method, way):
    table = cohort()
    renamed = table.assign(g=table.g.map({"a": "zebra", "b": "7", "c": "Émile"}))
    _, one = fit(tmp_path, table, method, way)
    before = run("predict", save(tmp_path, table), model=one).stdout
    _, other = fit(tmp_path, renamed, method, way, group="zebra", name="other")
    assert run("predict", save(tmp_path, renamed), model=other).stdout == before


@every_method
def test_a_saved_model_predicts_as_it_was_fitted(tmp_path, method, way):
    table = cohort()
    fitted, model = fit(tmp_path, table, method, way, test_size=0)
    audited = result("audit", save(tmp_path, table), model=model)
    assert audited["overall"] == fitted["train"]["overall"]
    if not settings(method)[way].get("randomize"):
        chosen = predictions(save(tmp_path, table), model)["decision"]
        assert ((chosen == 1) & (table.y == 1)).sum() == audited["overall"]["counts"]["tp"]
        assert ((chosen == 1) & (table.y == 0)).sum() == audited["overall"]["counts"]["fp"]


@every_method
def test_a_prediction_does_not_depend_on_the_batch(tmp_path, method, way):
    _, model = fit(tmp_path, cohort(), method, way)
    new = cohort(300, seed=3)
    together = predictions(save(tmp_path, new), model)
    for rows in [17], list(range(299, 0, -7)):
        apart = predictions(save(tmp_path, new.iloc[rows, ::-1]), model)
        assert apart.to_dict("list") == together.iloc[rows].to_dict("list")


@every_method
def test_a_model_file_does_not_grow_with_the_rows(tmp_path, method, way):
    def numbers(json_value):
        inside = json_value.values() if isinstance(json_value, dict) else json_value
        return sum(map(numbers, inside)) if isinstance(json_value, dict | list) else 1

    small, large = (
        numbers(json.loads(fit(tmp_path, cohort(rows), method, way)[1].read_text()))
        for rows in (1500, 15_000)
    )
    assert large <= 1.1 * small
