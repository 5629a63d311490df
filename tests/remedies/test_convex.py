import cvxpy as cp
import numpy as np
import pytest
from program import public, result
from tables import DROPOUT, gap_of, people, predictions, reference, save

COMMUNITIES = {
    "task": "regression",
    "label": "ViolentCrimesPerPop",
    "group": "protected",
    "test_size": 0,
}
SHAPES = ["single", "separate"]
CASES = [("dropout", f"{p}/{s}") for p in ("individual", "group", "hybrid") for s in SHAPES]
CASES += [("communities", f"{p}/{s}") for p in ("individual", "group") for s in SHAPES]


@pytest.mark.parametrize(("name", "case"), CASES)
def test_all_pairs_reference_values(name, case):
    expected = reference()[f"{name}_convex"][case]
    penalty, shape = case.split("/")
    if name == "dropout":
        data = public("dropout/data.csv")
        options = DROPOUT | {"feature": reference()["dropout_study"]["features"][1:]}
    else:
        data, options = public("communities/communities.csv"), COMMUNITIES
    options = options | {
        "method": "convex",
        "penalty": penalty,
        "separate": shape == "separate",
        "l2": 0,
    }
    lambdas, alphas = list(expected["by_lambda"]), list(expected["price_of_fairness"])
    path = result("frontier", data, lambda_=lambdas, alpha=alphas, **options)

    models = [point["model"] for point in path["points"]]
    models.append(result("fit", data, lambda_=10, **options)["model"])
    for model, strength in zip(models, [*lambdas, "10"], strict=True):
        assert model["loss"] == pytest.approx(expected["by_lambda"][strength]["loss"], rel=1e-6)
        assert model["penalty"] == pytest.approx(
            expected["by_lambda"][strength]["penalty"], rel=1e-6, abs=1e-9
        )
    prices = [entry["train"] for entry in path["price_of_fairness"]]
    assert prices == pytest.approx(list(expected["price_of_fairness"].values()), rel=1e-6)


@pytest.mark.parametrize("task", ["binary", "regression"])
def test_the_optimum_is_cvxpys_with_weights_l2_and_three_groups(tmp_path, task):
    table = people(60).assign(w=np.random.default_rng(1).uniform(0.5, 3, 60).round(2))
    label, weights = "y" if task == "binary" else "real", table.w.to_numpy()
    options = {"task": task, "label": label, "group": "g", "weight": "w", "feature": ["x", "n"]}
    model = tmp_path / "model.json"
    options |= {"method": "convex", "penalty": "individual", "lambda_": 0.7, "l2": 3}
    result("fit", save(tmp_path, table), scale="none", test_size=0, output=model, **options)

    y, mean, deviation = table[label].to_numpy(float), 0, 1
    if task == "regression":
        mean = np.average(y, weights=weights)
        deviation = np.sqrt(np.average((y - mean) ** 2, weights=weights))
    y = (y - mean) / deviation
    slopes, intercept = cp.Variable(2), cp.Variable()
    s = table[["x", "n"]].to_numpy() @ slopes + intercept
    penalty = 0
    for one, other in "ab", "ac", "bc":
        i, j = (
            part.ravel()
            for part in np.meshgrid(*(np.flatnonzero(table.g == g) for g in (one, other)))
        )
        near = y[i] == y[j] if task == "binary" else np.exp(-((y[i] - y[j]) ** 2))
        share = weights[i] * weights[j] / (weights[i] * weights[j]).sum()
        penalty += cp.sum_squares(cp.multiply(np.sqrt(near * share), s[i] - s[j])) / 3
    losses = cp.logistic(s) - cp.multiply(y, s) if task == "binary" else cp.square(s - y)
    ridge = 3 * cp.sum_squares(slopes) / (2 if task == "binary" else 1)
    cp.Problem(cp.Minimize((weights @ losses + ridge) / weights.sum() + 0.7 * penalty)).solve(
        cp.CLARABEL
    )
    expected = 1 / (1 + np.exp(-s.value)) if task == "binary" else mean + deviation * s.value
    assert predictions(save(tmp_path, table), model).score.to_numpy() == pytest.approx(
        expected, abs=1e-4
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("separate", [False, True])
@pytest.mark.parametrize(
    ("label", "penalty"),
    [
        ("y", "individual"),
        ("y", "group"),
        ("y", "hybrid"),
        ("real", "individual"),
        ("real", "group"),
    ],
)
def test_along_a_path_the_penalty_never_rises_and_the_objective_never_falls(
    tmp_path, label, penalty, separate, seed
):
    table = people(400, seed, "abcd").assign(w=np.random.default_rng(seed).lognormal(size=400))
    options = {"label": label, "task": "binary" if label == "y" else "regression", "group": "g"}
    options |= {
        "feature": ["x", "z", "n", "kind"],
        "weight": "w",
        "penalty": penalty,
        "separate": separate,
    }
    path = result("frontier", save(tmp_path, table), alpha=[1, 0.6, 0.2, 0.01, 0], **options)
    points = path["points"]
    assert len(points) == 20
    assert (np.diff([point["strength"] for point in points]) > 0).all()
    assert (np.diff([point["model"]["penalty"] for point in points]) < 0).all()
    assert points[-1]["model"]["penalty"] < 0.01 * points[0]["model"]["penalty"]
    for prices in (
        [p["price_of_fairness"] for p in points],
        [p["train"] for p in path["price_of_fairness"]],
    ):
        assert prices[0] == 1
        assert (np.diff(prices) > 0).all()


def test_the_dropout_path_traces_accuracy_gap_and_price():
    path = result("frontier", public("dropout/data.csv"), folds=5, **DROPOUT)
    first, *_ = points = path["points"]
    assert round(gap_of(first["test"])["value"], 3) == 0.084
    assert min(gap_of(point["validation"])["value"] for point in points) < 0.02
    for point in points:
        loss = point["cross_validated"]["loss"]
        assert loss["low"] < loss["value"] < loss["high"]
        assert point["held_out"].keys() == {"loss", "penalty", "squared_error"}


def test_held_out_terms_are_the_training_terms_on_the_same_rows(tmp_path):
    data = save(tmp_path, people())
    options = {"task": "regression", "label": "real", "group": "g", "penalty": "individual"}
    for point in result("frontier", data, test=data, points=3, **options)["points"]:
        for term in "loss", "penalty":
            assert point["held_out"][term] == pytest.approx(point["model"][term])


def test_l2_is_chosen_for_each_lambda():
    data = public("communities/communities.csv")
    points = result(
        "frontier", data, l2="auto", lambda_=[0, 100], penalty="individual", **COMMUNITIES
    )["points"]
    assert points[0]["options"]["l2"] < points[1]["options"]["l2"]


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("oversample", {}),
        ("decorrelate", {}),
        ("repair", {}),
        ("class-weight", {}),
        ("group-weight", {}),
        ("flip", {"flip_group": "c", "flip_column": "z"}),
        ("constrained", {}),
        ("thresholds", {}),
    ],
)
def test_every_method_with_a_strength_has_a_frontier(tmp_path, method, options):
    data = save(tmp_path, people(1500))
    path = result(
        "frontier",
        data,
        label="y",
        group="g",
        ignore="real",
        method=method,
        points=5,
        folds=3,
        **options,
    )
    assert len({gap_of(point["train"])["value"] for point in path["points"]}) >= 3
    assert all(point["validation"] for point in path["points"])
    prices = [entry["train"] for entry in path["price_of_fairness"]]
    assert len(prices) == (3 if method in ("constrained", "thresholds") else 0)
    known = [price for price in prices if price is not None]
    assert known == sorted(known)
    assert all(price >= 1 for price in known)


def nearly_separated(seed):
    """Few negative labels and heavy weights, so that the baseline has huge coefficients."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(400, 2))
    return {
        "g": rng.choice(["a", "b", "c"], 400, p=[0.7, 0.25, 0.05]),
        "x1": 1.7e12 + 1000 * x[:, 0],
        "x2": x[:, 1],
        "c": rng.choice(list("klmn"), 400),
        "w": rng.lognormal(6, 2, 400),
        "y": (rng.logistic(size=400) < 9 + 4 * x[:, 0] + x[:, 1]).astype(int),
    }


@pytest.mark.parametrize("penalty", ["individual", "group", "hybrid"])
def test_a_start_far_from_the_optimum_converges(tmp_path, penalty):
    options = {"label": "y", "group": "g", "weight": "w", "method": "convex", "penalty": penalty}
    for seed in range(12):
        path = save(tmp_path, nearly_separated(seed))
        at_once = result("fit", path, lambda_=10, **options)["model"]
        assert at_once["converged"]
        steps = [0, *np.logspace(-7, 1, 9)]
        by_steps = result("frontier", path, strength=steps, **options)["points"][-1]["model"]
        assert at_once["loss"] == pytest.approx(by_steps["loss"], rel=1e-6)


def test_rounding_in_a_large_penalty_does_not_stop_the_last_steps(tmp_path):
    options = {"label": "y", "group": "g", "weight": "w", "method": "convex", "separate": True}
    for seed in range(12):
        table = nearly_separated(seed)
        table |= {"g": np.resize(["a", "b", "c"], 400), "y": (table["x2"] > 0).astype(int)}
        table["w"] *= 1000
        path = save(tmp_path, table)
        found = result("fit", path, feature=["*", "x2"], penalty="group", lambda_=1e3, **options)
        assert found["model"]["converged"]
