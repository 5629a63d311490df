"""On random tables, the headline tells of one comparison, and the tables under it agree."""

import re

import numpy as np
import pandas as pd
import pytest
from program import result, run
from tables import gap_of, save

CRITERIA = ["demographic_parity", "equal_opportunity", "predictive_equality", "equalized_odds"]
# The cells above and below a rate's line.
RATES = {
    "selection_rate": ("p == 1", "k > 0"),
    "non_selection_rate": ("p == 0", "k > 0"),
    "tpr": ("p == 1", "y == 1"),
    "fpr": ("p == 1", "y == 0"),
}
STATUS = {"within": 0, "exceeds": 3, "inconclusive": 4}


def random_table(rng):
    usual, spread = rng.choice([0.04, 0.4, 0.95]), rng.choice([0, 0.15, 0.8])
    names = ["ash", "elm", "fir", "oak", "Unknown"][: rng.integers(2, 6)]
    rows = []
    for name in names:
        size = rng.choice([8, 300, 20_000, 20_000])
        for site in "north", "south":
            for label in 0, 1:
                rate = 1 / (1 + (1 / usual - 1) * np.exp(spread * rng.normal()))
                hits = rng.binomial(size, rate)
                rows += [(name, site, label, 1, hits), (name, site, label, 0, size - hits)]
    return pd.DataFrame(rows, columns=["g", "site", "y", "p", "k"]).query("k > 0")


def counts(table, lead, side):
    above, below = RATES[lead["metric"]]
    rows = table[table.g == lead[side]["name"]].query(below)
    if lead.get("stratum"):
        rows = rows[rows.site == lead["stratum"]["name"]]
    return rows.query(above).k.sum(), rows.k.sum()


@pytest.mark.parametrize("seed", range(150))
def test_a_headline_is_one_comparison(tmp_path, seed):
    rng = np.random.default_rng(seed)
    table, criterion = random_table(rng), rng.choice(CRITERIA)
    data = save(tmp_path, table)
    options = {"label": "y", "prediction": "p", "group": "g", "count": "k", "criterion": criterion}
    options["control"] = rng.choice([None, "site"])
    gap = gap_of(result("audit", data, **options), criterion)
    lead, verdict = gap["lead"], gap["verdict"]
    lower, higher = lead["lower"]["name"], lead["higher"]["name"]
    assert "Unknown" not in (lower, higher)

    # Its estimate is that of its two groups, and lies in its interval.
    sides = [counts(table, lead, side) for side in ("lower", "higher")]
    low, high = (hits / size for hits, size in sides)
    is_ratio = lead["scale"] == "ratio"
    assert low <= high
    assert lead["value"] == pytest.approx((low / high if high else 1) if is_ratio else high - low)
    top = np.inf if lead["high"] is None else lead["high"]
    assert lead["low"] <= lead["value"] <= top

    # Its interval bears out the verdict, and the widest gap is no narrower than it.
    if is_ratio:
        beyond, inside = top < 0.8, lead["low"] >= 0.8 and top <= 1.25
        assert gap["ratio"]["value"] <= lead["value"] + 1e-12
    else:
        beyond, inside = lead["low"] > 0.05, max(top, -lead["low"]) <= 0.05
        assert gap["value"] >= lead["value"] - 1e-12
    assert beyond == (verdict == "exceeds")
    if "reason" not in gap:
        assert inside == (verdict == "within")

    report = tmp_path / "report.md"
    done = run(
        "audit", data, status=STATUS[verdict], gate=True, report=report, min_cell=0, **options
    )
    head, tables = " ".join(done.stdout.split()).split("Checked:")
    assert re.search(rf"{criterion.replace('_', ' ')} [\d.]+ \(.*?\) [\d.]+ {verdict}", tables)
    for text in head, " ".join(report.read_text().replace("\\", "").split()):
        told = re.findall(r"Among (\w+), .*?([\d,]+) of (?:the )?([\d,]+)", text)[:2]
        assert told == [
            (name, f"{hits:,}", f"{size:,}")
            for name, (hits, size) in zip((lower, higher), sides, strict=True)
        ]
        figure = re.search(
            r"Th\w+ (gap|ratio) is ([\d.]+)[^(]*(?:\(95% interval (\S+) to ([\d.]+))?", text
        )
        assert figure[1] == ("ratio" if is_ratio else "gap")
        for shown, true in zip(figure.groups()[1:], (lead["value"], lead["low"], top), strict=True):
            if shown:
                assert float(shown.replace("\N{MINUS SIGN}", "-")) == pytest.approx(
                    true, abs=6e-4, rel=6e-3
                )
        if lead.get("stratum"):
            assert f"figures are for site {lead['stratum']['name']}" in text
    if verdict == "exceeds":
        assert re.findall(r"among (\w+)", head.split("Among")[0]) == [lower, higher]
