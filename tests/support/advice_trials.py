"""Runs `compare` on small samples of a population, and holds its advice to the rest of it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

import evenhand

TOLERANCE = 0.05


def simulated(groups, shift, rows=200_000, seed=0):
    """Groups differ by up to `shift` in a feature that bears on the outcome, and has a proxy."""
    draw = np.random.default_rng(seed)
    shares = np.linspace(2, 1, groups)
    group = draw.choice(groups, rows, p=shares / shares.sum())
    place = group / (groups - 1)
    x = draw.normal(size=(rows, 5))
    x[:, 0] -= shift * place
    x[:, 1] += 2 * place
    log_odds = 1.2 * x[:, 0] + x[:, 2] + 0.6 * x[:, 3] + 0.3 * x[:, 2] * x[:, 3]
    table = pd.DataFrame(x.round(3), columns=[f"x{at}" for at in range(5)])
    y = draw.random(rows) < 1 / (1 + np.exp(-log_odds))
    return table.assign(g=np.array(list("abcde"))[group], y=y.astype(int))


def true_gap(model, rest):
    """In the true positive rate, between all groups, however few of them the sample held."""
    positives = rest[rest.y == 1]
    rates = pd.Series(model.predict(positives).decision).groupby(positives.g.to_numpy()).mean()
    return rates.max() - rates.min()


@dataclass
class Trial:
    status: str
    method: str | None
    confirmed: bool
    #: Whether held-out rows left the remedy standing.
    recommended: bool
    baseline_gap: float
    gap: float
    #: What the rule of version 0.1.0 would have said of the same candidates.
    released_status: str

    @property
    def falsely_assured(self):
        return (self.confirmed or self.status == "no_remedy_needed") and self.gap > TOLERANCE


def released_status(result):
    """It took the most accurate candidate whose estimate met the limits, the baseline first."""
    meeting = [c.method for c in result.candidates if c.judged_gap.value <= TOLERANCE]
    return "no_remedy_needed" if "baseline" in meeting else "remedy" if meeting else "none"


def trial(population, rows, seed, **options):
    drawn = np.zeros(len(population), bool)
    drawn[np.random.default_rng(seed).choice(len(population), rows, replace=False)] = True
    sample, rest = population[drawn], population[~drawn]
    options = {"label": "y", "group": "g", "seed": seed} | options
    result = evenhand.compare(sample, **options)
    advice = result.to_dict()["recommendation"]
    options.pop("group_blind", None)
    plain = {name: value for name, value in options.items() if name != "method"}
    baseline = evenhand.fit(sample, **plain).model

    return Trial(
        advice["status"],
        advice["method"],
        advice["confirmed"],
        advice["status"] == "remedy" and not advice.get("held_out_exceeds"),
        true_gap(baseline, rest),
        true_gap(result.model, rest) if result.model else np.nan,
        released_status(result),
    )
