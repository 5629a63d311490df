"""Remedies on boosted trees, held to new people."""

import lightgbm
import numpy as np
import pytest
from ensembles import FEATURES, REAL, ROLES, shaped
from program import result
from tables import predictions, save, value


def with_sites(table):
    return table.assign(site=np.where(table.proxy + table.z > 0.7, "east", "west"))


TABLE = with_sites(shaped("crossed", 12_000))
NEW = with_sites(shaped("crossed", 40_000, seed=1))


@pytest.fixture(scope="module")
def decided(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trees")
    data, new, model = save(folder, TABLE), save(folder, NEW, "new.csv"), folder / "model.json"

    def fit_and_predict(**options):
        result("fit", data, learner="trees", test_size=0, output=model, **(ROLES | options))
        return NEW.join(predictions(new, model)[["score", "decision"]])

    return fit_and_predict


def rates(people, by="g", among=1):
    return (people if among is None else people[people.y == among]).groupby(by).decision.mean()


def accuracy(people):
    return (people.decision == people.y).mean()


def test_the_baseline_has_the_gaps_that_the_remedies_close(decided):
    people = decided()
    assert np.ptp(rates(people)) > 0.07
    assert np.ptp(rates(people, among=0)) > 0.07
    assert rates(people, among=None).min() < 0.75 * rates(people, among=None).max()


@pytest.mark.parametrize("method", ["constrained", "thresholds"])
def test_each_kind_of_policy_holds_on_new_people(decided, method):
    people = decided(method=method, tolerance=0.04)
    assert np.ptp(rates(people)) < 0.04
    assert accuracy(people) > 0.79

    people = decided(method=method, criterion="equalized_odds", group=["g", "site"], ratio=0)
    assert max(np.ptp(rates(people, by, y)) for by in ("g", "site") for y in (0, 1)) < 0.05

    selected = rates(decided(method=method, criterion="demographic_parity", ratio=0.9), among=None)
    assert selected.min() > 0.89 * selected.max()

    people = decided(method=method, capacity="30%")
    assert people.decision.mean() == pytest.approx(0.3)
    assert np.ptp(rates(people)) < 0.055


def trained_afresh(weights):
    """New people under LightGBM, trained with these weights from the first tree on."""
    train, new = (each[FEATURES].astype({"kind": "category"}) for each in (TABLE, NEW))
    peer = lightgbm.LGBMClassifier(verbose=-1, n_jobs=1).fit(train, TABLE.y, weights)
    return NEW.assign(decision=peer.predict(new))


def test_a_class_weight_selects_as_many_as_the_true_odds_would(decided):
    people = decided(method="class-weight", class_weight="1=3")
    assert people.decision.mean() == pytest.approx((NEW.truth > -np.log(3)).mean(), abs=0.02)
    assert people.decision.mean() > decided().decision.mean() + 0.1


def test_reweighing_with_more_trees_does_what_training_afresh_does(decided):
    share = TABLE.groupby(["g", "y"]).y.transform("size") / len(TABLE)
    weights = TABLE.g.map(TABLE.g.value_counts(True)) * TABLE.y.map(TABLE.y.value_counts(True))
    theirs = trained_afresh(weights / share)
    ours = decided(method="reweigh")
    assert rates(ours).diff().b == pytest.approx(rates(theirs).diff().b, abs=0.015)
    assert accuracy(ours) > accuracy(theirs) - 0.002


@pytest.mark.parametrize(
    ("roles", "penalty"), [(ROLES, "hybrid"), (ROLES, "group"), (REAL, "group")]
)
def test_boosted_penalties_fall_along_the_frontier(tmp_path, roles, penalty):
    options = {"learner": "trees", "method": "convex", "penalty": penalty, "points": 4}
    found = result("frontier", save(tmp_path, TABLE), **roles, **options)
    held = [point["held_out"] for point in found["points"]]
    assert held[0]["penalty"] > held[1]["penalty"] > held[2]["penalty"]
    assert held[-1]["penalty"] < 0.1 * held[0]["penalty"]
    linear = result("frontier", save(tmp_path, TABLE), **roles, **options | {"learner": "linear"})
    assert held[-1]["loss"] < 0.8 * linear["points"][0]["held_out"]["loss"]


def test_the_usual_frontier_of_trees_does_not_read_the_group(tmp_path):
    found = result("frontier", save(tmp_path, TABLE), learner="trees", points=3, **ROLES)
    assert [point["needs_group"] for point in found["points"]] == [False] * 3


@pytest.mark.parametrize("method", ["baseline", "reweigh", "oversample", "repair", "convex"])
def test_a_limit_on_false_positives_holds_though_trees_overfit(tmp_path, method):
    noise = {f"n{at}": np.random.default_rng(at).normal(size=22_000).round(2) for at in range(12)}
    table = shaped("line", 22_000).assign(**noise)
    options = ROLES | {"feature": [*FEATURES, *noise], "learner": "trees", "method": method}
    new = save(tmp_path, table[2000:], "new.csv")
    found = result("fit", save(tmp_path, table[:2000]), test=new, max_fpr=0.05, **options)
    assert value(found["train"]["overall"], "fpr") < 0.035
    assert 0.03 < value(found["test"]["overall"], "fpr") < 0.07
