"""Audit figures against Fairlearn, scikit-learn, SciPy and statsmodels."""

from functools import partial

import fairlearn.metrics as fair
import numpy as np
import pandas as pd
import pytest
from program import public, result
from scipy import stats
from sklearn import metrics as sk
from statsmodels.stats.proportion import proportion_confint
from tables import gap_of, groups_of, people, reference, save, value

PEERS = {
    "selection_rate": fair.selection_rate,
    "tpr": fair.true_positive_rate,
    "fpr": fair.false_positive_rate,
    "tnr": fair.true_negative_rate,
    "fnr": fair.false_negative_rate,
    "accuracy": sk.accuracy_score,
    "balanced_accuracy": sk.balanced_accuracy_score,
    "ppv": sk.precision_score,
    "npv": partial(sk.precision_score, pos_label=0),
    "f1": sk.f1_score,
}
SCORE_PEERS = {"auc": sk.roc_auc_score, "brier": sk.brier_score_loss, "log_loss": sk.log_loss}
GAPS = {
    "equal_opportunity": "tpr",
    "predictive_equality": "fpr",
    "demographic_parity": "selection_rate",
    "predictive_parity": "ppv",
    "accuracy_parity": "accuracy",
}
exactly = partial(pytest.approx, abs=1e-12, rel=0)


def scored(name):
    """A public data set with a simple score that has ties."""
    if name == "compas":
        raw = pd.read_csv(public("compas/compas-scores-two-years.csv"))
        return pd.DataFrame({"g": raw.race, "y": raw.two_year_recid, "s": raw.decile_score / 10.5})
    if name == "adult":
        raw = pd.read_csv(public("adult/adult.data"), header=None, skipinitialspace=True)
        score = (raw[4] / 16 + raw[0] / 90) / 2.3
        return pd.DataFrame({"g": raw[8], "y": (raw[14] == ">50K").astype(int), "s": score})
    raw = pd.read_parquet(public("acs-income/acs-income.parquet"))
    score = (raw.SCHL.astype(float) / 24 + raw.WKHP.astype(float) / 99) / 2.4
    groups = raw.RAC1P.astype(int).astype(str)
    return pd.DataFrame({"g": groups, "y": raw.PINCP.astype(int), "s": score})


@pytest.mark.parametrize(
    ("name", "weighted"), [("compas", False), ("compas", True), ("adult", False), ("acs", False)]
)
def test_point_values(tmp_path, name, weighted):
    table = scored(name)
    table["w"] = np.random.default_rng(0).lognormal(size=len(table)) if weighted else 1.0
    table["p"] = (table.s >= 0.5).astype(int)
    table.to_parquet(tmp_path / "table.parquet")
    options = {"label": "y", "group": "g", "weight": "w" if weighted else None}
    options["min_group"] = 1  # Fairlearn judges every group, however small.
    found = result("audit", tmp_path / "table.parquet", score="s", **options)
    streamed = result("audit", tmp_path / "table.parquet", prediction="p", **options)

    # Fairlearn is slow on many rows, so it is given each distinct row once, with its total weight.
    distinct = table.groupby(["g", "y", "p"], as_index=False).w.sum()
    frame = fair.MetricFrame(
        metrics=PEERS,
        y_true=distinct.y,
        y_pred=distinct.p,
        sensitive_features=distinct.g,
        sample_params={metric: {"sample_weight": distinct.w} for metric in PEERS},
    )
    ratios = frame.by_group.selection_rate / frame.by_group.selection_rate.max()
    for audit in found, streamed:
        for group, piece in groups_of(audit).items():
            assert {m: value(piece, m) for m in PEERS} == exactly(dict(frame.by_group.loc[group]))
            assert value(piece, "impact_ratio") == exactly(ratios[group])
        for criterion, metric in GAPS.items():
            assert gap_of(audit, criterion)["value"] == exactly(frame.difference()[metric])
        assert gap_of(audit, "equalized_odds")["value"] == exactly(
            frame.difference()[["tpr", "fpr"]].max()
        )
    for group, rows in table.groupby("g"):
        for metric, peer in SCORE_PEERS.items():
            assert value(groups_of(found)[group], metric) == exactly(
                peer(rows.y, rows.s, sample_weight=rows.w)
            )


def test_propublicas_counts_and_their_intervals():
    data = public("compas/compas-scores-two-years.csv")
    found = result(
        "audit",
        data,
        label="two_year_recid",
        group="race",
        score="decile_score",
        threshold=5,
        confidence=0.9,
    )
    groups = groups_of(found)
    assert {name: group["counts"] for name, group in groups.items()} == reference()["compas_counts"]
    assert round(100 * value(groups["African-American"], "fpr"), 2) == 44.85
    assert round(100 * value(groups["Caucasian"], "fpr"), 2) == 23.45
    assert "brier" not in found["overall"]["metrics"]
    for group in groups.values():
        count = group["counts"]
        for metric, hit, miss in ("tpr", "tp", "fn"), ("fpr", "fp", "tn"), ("ppv", "tp", "fp"):
            limits = proportion_confint(count[hit], count[hit] + count[miss], 0.1, "wilson")
            assert (group["metrics"][metric]["low"], group["metrics"][metric]["high"]) == exactly(
                limits
            )


@pytest.mark.parametrize("scale", [1, 30, 400_000])
def test_the_gap_interval_is_the_stated_construction(tmp_path, scale):
    hits, sizes = np.array([0, 7, 31]) * scale, np.array([9, 20, 40]) * scale
    counts = np.column_stack([hits, sizes - hits]).ravel()
    data = save(tmp_path, {"g": "aabbcc", "p": "101010", "k": counts})
    gap = gap_of(result("audit", data, group="g", prediction="p", count="k"), "demographic_parity")

    tail, rate = 0.05 / 6, hits / sizes
    low, high = proportion_confint(hits, sizes, 2 * tail, "wilson")
    low = np.minimum(low, stats.beta.ppf(tail, hits + 1 / 3, sizes - hits + 2 / 3))
    high = np.maximum(high, stats.beta.isf(tail, hits + 2 / 3, sizes - hits + 1 / 3))
    difference = rate[:, None] - rate
    apart = ~np.eye(3, dtype=bool)
    lows = difference - np.hypot((rate - low)[:, None], high - rate)
    highs = difference + np.hypot((high - rate)[:, None], rate - low)
    assert (gap["low"], gap["high"]) == pytest.approx(
        (lows[apart].max(), highs[apart].max()), abs=1e-9
    )
    assert (gap["highest"]["values"], gap["lowest"]["values"]) == (["c"], ["a"])


@pytest.mark.parametrize("counts", [[9, 1, 3, 7], [120, 300, 95, 340], [5, 0, 0, 4]])
def test_the_impact_test_is_fishers(tmp_path, counts):
    data = save(tmp_path, {"g": "aabb", "p": "1010", "k": counts})
    impact = result("audit", data, group="g", prediction="p", count="k")["groupings"][0]["impact"]
    expected = stats.fisher_exact(np.reshape(counts, (2, 2))).pvalue
    assert impact[0]["groups"][1]["p_value"] == pytest.approx(expected)


def test_regression(tmp_path):
    table = people().assign(p=lambda t: (10 + 3 * t.x).round(1))
    found = result(
        "audit", save(tmp_path, table), task="regression", label="real", prediction="p", group="g"
    )
    for group, rows in table.groupby("g"):
        piece = groups_of(found)[group]
        assert value(piece, "rmse") == exactly(sk.root_mean_squared_error(rows.real, rows.p))
        assert value(piece, "mae") == exactly(sk.mean_absolute_error(rows.real, rows.p))
        assert value(piece, "mean_error") == exactly((rows.p - rows.real).mean())
        mean = piece["metrics"]["mean_prediction"]
        assert (mean["low"], mean["high"]) == exactly(
            tuple(stats.ttest_1samp(rows.p, 0).confidence_interval())
        )
    samples = [rows.p for _, rows in table.groupby("g")]
    distance = max(stats.ks_2samp(one, other).statistic for one in samples for other in samples)
    assert gap_of(found, "distribution_parity")["value"] == exactly(distance)
    assert gap_of(found, "mean_parity")["tolerance"] == exactly(0.05 * table.real.std(ddof=0))


def test_multiclass(tmp_path):
    table = people().assign(p=lambda t: np.where(t.x > 0, t.kind, "red"))
    found = result(
        "audit", save(tmp_path, table), task="multiclass", label="kind", prediction="p", group="g"
    )
    recalls = []
    for group, rows in table.groupby("g"):
        piece = groups_of(found)[group]
        assert value(piece, "accuracy") == exactly(sk.accuracy_score(rows.kind, rows.p))
        recalls.append(sk.recall_score(rows.kind, rows.p, average=None))
        assert [value(each, "tpr") for each in piece["classes"]] == exactly(list(recalls[-1]))
    assert gap_of(found)["value"] == exactly(np.ptp(recalls, axis=0).max())


def test_abroca_and_calibration(tmp_path):
    table = people(3000, groups="ab")
    noise = np.random.default_rng(1).normal(0, 3, len(table)) * (table.g == "b")
    table["s"] = (1 / (1 + np.exp(-table.x - noise))).round(2)
    found = result("audit", save(tmp_path, table), label="y", score="s", group="g")
    grid = (np.arange(200_000) + 0.5) / 200_000
    curves = [np.interp(grid, *sk.roc_curve(rows.y, rows.s)[:2]) for _, rows in table.groupby("g")]
    (abroca,) = found["groupings"][0]["abroca"]
    assert abroca["value"] == pytest.approx(np.abs(curves[0] - curves[1]).mean(), abs=1e-5)
    assert abroca["p_value"] < 0.01
    bins = table.groupby(np.minimum((table.s * 10).astype(int), 9))
    calibration = found["overall"]["calibration"]
    assert [each["observed"]["value"] for each in calibration] == exactly(list(bins.y.mean()))
    assert [each["mean_score"] for each in calibration] == exactly(list(bins.s.mean()))
