"""The models of candidates and points, and policies as keywords."""

import gc
import pickle

import pytest
from sklearn.linear_model import LogisticRegression
from tables import people

import evenhand

ROLES = {"label": "y", "group": "g", "feature": ["x", "z", "kind"]}


def text_of(model, folder):
    model.save(folder / "model.json")
    return (folder / "model.json").read_text()


def test_each_candidate_gives_the_model_that_was_compared(tmp_path):
    train, test = people(900), people(400, seed=1)
    comparison = evenhand.compare(train.copy(), test=test, **ROLES)
    gc.collect()
    restored = pickle.loads(pickle.dumps(comparison))
    for candidate in comparison.candidates:
        model = comparison.model_of(candidate.method)
        assert model.method == candidate.method
        assert text_of(restored.model_of(candidate.method), tmp_path) == text_of(model, tmp_path)
        decisions = pickle.loads(pickle.dumps(model)).predict(test).decision
        counts = candidate.test.overall.counts
        assert decisions.sum() == pytest.approx(counts.tp + counts.fp)
    with pytest.raises(evenhand.InputError, match="'reweigh'"):
        comparison.model_of("reweight")


def test_a_point_gives_the_model_of_a_fit_at_its_strength(tmp_path):
    table = people(900)
    frontier = evenhand.frontier(table, method="decorrelate", strength=[0.2, 0.7], **ROLES)
    fitted = evenhand.fit(table, method="decorrelate", amount=0.7, **ROLES).model
    scores = [frontier.model_at(at).predict(table).score for at in (0, 1, -1)]
    assert scores[1] == pytest.approx(fitted.predict(table).score, abs=1e-6)
    assert (scores[1] == scores[2]).all() and (scores[0] != scores[1]).any()
    restored = pickle.loads(pickle.dumps(frontier))
    assert text_of(restored.model_at(0), tmp_path) == text_of(frontier.model_at(0), tmp_path)
    with pytest.raises(IndexError):
        frontier.model_at(2)


def test_nothing_is_fitted_again_or_scored_until_it_is_asked_for():
    calls = []

    class Counted(LogisticRegression):  # being local, it cannot be pickled
        def fit(self, X, y, sample_weight=None):
            calls.append("fit")
            return super().fit(X, y, sample_weight)

        def predict_proba(self, X):
            calls.append("score")
            return super().predict_proba(X)

    table = people()
    frontier = evenhand.frontier(table, estimator=Counted(), method="repair", points=2, **ROLES)
    calls.clear()
    model = frontier.model_at(1)
    assert calls == ["score"]
    assert len(model.predict(table).score) == len(table)
    restored = pickle.loads(pickle.dumps(frontier))
    assert restored.to_dict() == frontier.to_dict()
    with pytest.raises(evenhand.InputError, match="pickled"):
        restored.model_at(1)


def test_a_policy_as_keywords():
    table = people(2000).assign(h=["u", "v"] * 1000)
    policy = {
        "group": ["h", "g"],
        "criterion": ["predictive_equality", "demographic_parity"],
        "tolerance_for": {"h": 0.5, "g:predictive_equality": 0.9},
        "ratio_for": {"h": 0, "predictive_equality": 0},
    }
    comparison = evenhand.compare(table, method="reweigh", **ROLES | policy)
    row = comparison.to_pandas().iloc[0]
    assert (row.test_gap_grouping, row.test_gap_criterion) == ("g", "demographic_parity")
    assert row.test_verdict == "exceeds"
    assert repr(pickle.loads(pickle.dumps(comparison))) == repr(comparison)
    audit = evenhand.audit(table, model=comparison.model_of("baseline"))
    assert audit.gap(group="g").tolerance == 0.9
