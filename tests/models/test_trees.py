"""The learners `trees` and `additive`, against known truths, LightGBM and a plain reading."""

import json
import signal
import subprocess
import time

import lightgbm
import numpy as np
import pandas as pd
import pytest
from ensembles import FEATURES, REAL, ROLES, leaves_of, log_odds, shaped
from program import PROGRAM, arguments, refusal, result, run
from tables import adult, gap_of, predictions, save, value

both = pytest.mark.parametrize("learner", ["additive", "trees"])


def fit(folder, table, **options):
    """The result, and the path of the model."""
    model = folder / "model.json"
    return result("fit", save(folder, table), output=model, **(ROLES | options)), model


def scores(folder, table, model):
    return predictions(save(folder, table, "new.csv"), model, trust=FEATURES).score


@pytest.mark.parametrize(("learner", "shape"), [("additive", "curves"), ("trees", "crossed")])
def test_each_comes_near_the_truth_that_it_can_hold(tmp_path, learner, shape):
    table, new = shaped(shape, 8000), shaped(shape, seed=1)
    _, model = fit(tmp_path, table, learner=learner, test_size=0)
    assert np.abs(scores(tmp_path, new, model) - 1 / (1 + np.exp(-new.truth))).mean() < 0.05
    _, model = fit(tmp_path, table, learner=learner, test_size=0, **REAL)
    x, new_x = (each[FEATURES].astype({"kind": "category"}) for each in (table, new))
    peer = lightgbm.LGBMRegressor(verbose=-1, n_jobs=1).fit(x, table.real).predict(new_x)
    truth = 50 + 10 * new.truth
    assert np.abs(scores(tmp_path, new, model) - truth).mean() < 1.1 * np.abs(peer - truth).mean()


def test_trees_are_as_accurate_as_lightgbm_on_adult(tmp_path):
    table = adult().drop(columns="fnlwgt").assign(y=lambda t: t.y.eq(">50K").astype(int))
    found = result("fit", save(tmp_path, table), label="y", learner="trees")
    held = np.zeros(len(table), bool)
    held[np.random.RandomState(42).permutation(len(table))[: found["split"]["test"]]] = True
    x = table.drop(columns="y")
    x = x.astype(dict.fromkeys(x.select_dtypes(exclude="number"), "category"))
    peer = lightgbm.LGBMClassifier(verbose=-1, n_jobs=1).fit(x[~held], table.y[~held])
    assert value(found["test"]["overall"], "accuracy") > peer.score(x[held], table.y[held]) - 0.002


@both
def test_the_file_says_all_that_it_takes_to_score(tmp_path, learner):
    table = shaped("crossed", 1500)
    table.loc[table.index[::9], "z"] = np.nan
    _, path = fit(tmp_path, table, learner=learner)
    new = shaped("crossed", 400, seed=1)
    new.loc[:20, "z"], new.loc[10:30, "x"], new.loc[25:35, "kind"] = np.nan, np.nan, "unseen"
    model = json.loads(path.read_text())
    state = model["scorer"]["state"]
    leaves = [each for tree in state["trees"] for each in leaves_of(model, tree, new)]
    expected = state["base"] + sum(leaf["value"] * reach for leaf, reach in leaves)
    assert log_odds(scores(tmp_path, new, path)).to_numpy() == pytest.approx(expected, abs=1e-9)


@both
def test_a_missing_value_is_learnt_from_or_else_is_the_median(tmp_path, learner):
    table = shaped("line", 3000)
    table.loc[(table.y == 1) & (table.index % 3 == 0), "z"] = np.nan
    _, model = fit(tmp_path, table, learner=learner, test_size=0)
    new = table.head(50).assign(z=np.nan, x=0)
    assert scores(tmp_path, new, model).min() > 0.8
    new = table.head(50)
    lacking, usual = (scores(tmp_path, new.assign(x=x), model) for x in (np.nan, table.x.median()))
    assert lacking.equals(usual)


@both
def test_sampling_weights_count_and_their_unit_does_not(tmp_path, learner):
    table = shaped("line", 6000)
    table["w"] = np.where(table.y == 1, 3, 1)
    found = []
    for unit in 1, 1024:
        _, model = fit(tmp_path, table.assign(w=unit * table.w), learner=learner, weight="w")
        found.append(log_odds(scores(tmp_path, table, model)))
    assert found[0].to_numpy() == pytest.approx(found[1], abs=1e-6)
    assert (found[0] - table.truth).mean() == pytest.approx(np.log(3), abs=0.15)


@both
def test_noise_alone_gets_next_to_no_model(tmp_path, learner):
    table = shaped("line", 500).assign(y=np.random.default_rng(5).integers(2, size=500))
    _, model = fit(tmp_path, table, learner=learner)
    assert scores(tmp_path, table, model).std() < 0.04


@both
def test_features_that_never_vary_give_the_base_rate(tmp_path, learner):
    table = shaped("line", 300).assign(x=1, kind="p")
    _, model = fit(tmp_path, table, learner=learner, feature=["x", "kind"], test_size=0)
    found = predictions(save(tmp_path, table), model).score
    assert found.to_numpy() == pytest.approx(table.y.mean(), abs=1e-3)


def test_the_tables_of_an_additive_model_add_up_to_its_predictions(tmp_path):
    table = shaped("curves", 2000)
    table.loc[table.index[::9], "z"] = np.nan
    found, path = fit(tmp_path, table, learner="additive", **REAL)
    total = found["model"]["intercept"]
    for curve in found["model"]["features"]:
        column, steps = table[curve["feature"]], curve.get("steps")
        if steps and "level" in steps[0]:
            total += column.map({step["level"]: step["effect"] for step in steps})
        elif steps:
            place = np.searchsorted([step["from"] for step in steps[1:]], column, side="right")
            effects = np.array([step["effect"] for step in steps])[place]
            total += np.where(column.isna(), curve["if_missing"], effects)
    assert scores(tmp_path, table, path).to_numpy() == pytest.approx(total)


@both
@pytest.mark.parametrize("method", ["baseline", "reweigh", "convex", "constrained"])
def test_monotone_holds_for_scores_and_decisions(tmp_path, learner, method):
    options = {"learner": learner, "method": method, "tolerance": 0.02}
    line = np.linspace(-3, 3, 60)
    grid = shaped("curves", 30, seed=1).loc[np.repeat(range(30), 60)]

    def steps(model, column):
        new = save(tmp_path, grid.assign(**{column: np.tile(line, 30)}), "new.csv")
        found = predictions(new, model, trust=FEATURES)[["score", "decision"]]
        return np.diff(found.to_numpy().reshape(30, 60, 2), axis=1)

    _, free = fit(tmp_path, shaped("curves"), **options)
    assert steps(free, "z").max() > 0
    _, held = fit(tmp_path, shaped("curves"), monotone=["x=up", "Z = down"], **options)
    assert steps(held, "x").min() >= -1e-12
    assert steps(held, "z").max() <= 1e-12
    assert steps(held, "x").max() == 1


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"monotone": "x"}, "up or down"),
        ({"monotone": "prxy=up"}, "'proxy'"),
        ({"monotone": "kind=up"}, "no order"),
        ({"monotone": ["x=up", "x=down"]}, "both up and down"),
        ({"monotone": "x=up", "learner": "linear"}, "not an option of --learner linear"),
        ({"monotone": "x=up", "l2": 3}, "different learners"),
        ({"learner": "trees", "l2": 3}, "not an option of --learner trees"),
        ({"learner": "trees", "score": "truth"}, "nothing is trained"),
        ({"learner": "trees", "method": "decorrelate"}, "does not apply"),
        ({"learner": "trees", "method": "convex", "separate": True}, "--learner linear"),
    ],
)
def test_options_that_cannot_be_kept_are_refused(tmp_path, options, words):
    assert words in refusal("fit", save(tmp_path, shaped("line", 300)), **ROLES, **options)


@both
@pytest.mark.parametrize("method", ["baseline", "oversample"])
def test_no_leaf_rests_on_few_people(tmp_path, learner, method):
    """Some people have many rows, and stand apart in a feature and in their outcome."""
    table = shaped("curves", 1200).assign(id=range(1200))
    few = table.head(3).assign(z=[7.0, 8.0, 9.0], x=-2, y=1)
    table = pd.concat([table, *[few] * 150], ignore_index=True)
    _, path = fit(tmp_path, table, learner=learner, method=method, id="id", test_size=0)
    model = json.loads(path.read_text())
    trees = model["scorer"]["state"]["trees"]
    people = [
        table.id[rows].nunique() for tree in trees for _, rows in leaves_of(model, tree, table)
    ]
    assert min(people) >= 10
    assert max(node.get("below", 0) for tree in trees for node in tree) < 4


def test_plentiful_rows_are_split_once_and_the_command_says_so(tmp_path):
    data = save(tmp_path, shaped("line", 100_000))
    found = result("fit", data, learner="additive", test_size=0, **ROLES)
    words = found["fitted"]["command_line"]
    assert words[words.index("--folds") + 1] == "2"
    assert "--folds" in result("fit", data, folds=5, **ROLES)["fitted"]["command_line"]
    assert "--folds" not in result("fit", data, test_size=0, **ROLES)["fitted"]["command_line"]


def test_an_interrupt_stops_the_trees_at_once(tmp_path):
    data = save(tmp_path, shaped("crossed", 60_000))
    options = ROLES | {
        "learner": "trees",
        "folds": 100,
        "threads": 1,
        "output": tmp_path / "m.json",
    }
    with subprocess.Popen([PROGRAM, "fit", data, *arguments(options)]) as process:
        time.sleep(2)
        process.send_signal(signal.SIGINT)
        assert process.wait(5) == 130
    assert not (tmp_path / "m.json").exists()


def first_fork(state):
    return next(node for tree in state["trees"] for node in tree if "below" in node)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda state: first_fork(state).update(feature=9), "does not fit the features"),
        (lambda state: first_fork(state).update(levels=[0]), "does not fit the features"),
        (lambda state: state["trees"][0].pop(), "cut short"),
        (lambda state: state["trees"][0].append({"value": 1, "share": 1}), "nothing leads to"),
        (lambda state: state["trees"][0][-1].update(share=0), "share"),
        (lambda state: state["trees"].append([first_fork(state)] * 9999), "too many leaves"),
    ],
)
def test_damaged_trees_are_refused(tmp_path, spoil, words):
    table = shaped("crossed", 500)
    _, path = fit(tmp_path, table, learner="trees")
    model = json.loads(path.read_text())
    spoil(model["scorer"]["state"])
    path.write_text(json.dumps(model))
    assert words in run("predict", save(tmp_path, table), model=path, status=2).stderr


@both
def test_one_wild_label_does_not_stop_the_boosting(tmp_path, learner):
    table = shaped("curves", 3000)
    table.loc[7, "real"] = 999_999
    _, model = fit(tmp_path, table, learner=learner, test_size=0, **REAL)
    assert (scores(tmp_path, table, model) - 50 - 10 * table.truth).abs().median() < 4


def test_a_fold_without_the_rare_outcome_does_not_drag_all_scores_to_0(tmp_path):
    table = shaped("line", 300).assign(y=[1] + [0] * 299)
    _, model = fit(tmp_path, table, learner="trees", test_size=0)
    assert 0.1 < 300 * scores(tmp_path, table, model).mean() < 2


def test_the_saved_gap_is_not_that_of_rows_which_the_trees_have_seen(tmp_path):
    table = shaped("crossed", 1500)
    found, model = fit(tmp_path, table, learner="trees", test_size=0)
    options = ROLES | {"learner": "trees", "test_size": 0, "method": "reweigh"}
    validated = result("compare", save(tmp_path, table), **options)["candidates"][0]["validation"]
    drift = result("audit", save(tmp_path, shaped("crossed", seed=1)), model=model)["drift"]
    saved = drift["groupings"][0]["gaps"]["equal_opportunity"]["then"]["value"]
    assert saved == gap_of(validated)["value"] != gap_of(found["train"])["value"]
