"""The protocol of Berk et al. (2017): each penalty, one model and separate ones, judged by 10-fold
cross-validation, with the L2 strength chosen for each lambda.

Each curve is also written as JSON and as a report to build/paper.
"""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
from common import ROOT, adult, communities, compas, credit_default, parquet, program, show

ALPHAS = [0.5, 0.2, 0.1, 0.01]
# (penalty, squared error) on Communities with the individual penalty, as read from their Figure 1.
READ_FROM_PAPER = [(0.02, 0.65), (0.05, 0.52), (0.1, 0.42), (0.2, 0.35)]
OUT = ROOT / "build/paper"


def run_all(results: dict[str, Any]) -> Iterator[list[str]]:
    tables = {
        "communities": communities,
        "adult": adult,
        "compas": compas,
        "credit-default": credit_default,
    }
    for name, load in tables.items():
        data, real = parquet(load(), name), name == "communities"
        for penalty in ["individual", "group"] + ([] if real else ["hybrid"]):
            for models in "single", "separate":
                case = f"{name}-{penalty}-{models}"
                options = {
                    "task": "regression" if real else "binary",
                    "penalty": penalty,
                    "separate": models == "separate",
                }
                found = results[case] = program(
                    "frontier",
                    data,
                    label="y",
                    group="g",
                    test_size=0,
                    folds=10,
                    l2="auto",
                    alpha=ALPHAS,
                    report=OUT / f"{case}.html",
                    **options,
                )
                (OUT / f"{case}.json").write_text(json.dumps(found))
                errors = [
                    point["cross_validated"]["squared_error"]["value"] for point in found["points"]
                ]
                prices = [f"{entry['validation']:.3f}" for entry in found["price_of_fairness"]]
                yield [name, penalty, models, f"{errors[0]:.3f}", *prices]


def beside_the_paper(results: dict[str, Any]) -> Iterator[list[object]]:
    for penalty, error in READ_FROM_PAPER:
        row: list[object] = [penalty, error]
        for models in "single", "separate":
            points = [
                point["cross_validated"]
                for point in results[f"communities-individual-{models}"]["points"]
            ]
            curve = sorted(
                (point["penalty"]["value"], point["squared_error"]["value"]) for point in points
            )
            row.append(f"{np.interp(penalty, *zip(*curve, strict=True)):.3f}")
        yield row


def main() -> None:
    OUT.mkdir(parents=True, exist_ok=True)
    results: dict[str, Any] = {}
    show(
        ["Data", "Penalty", "Models", "Error at λ = 0", *(f"PoF({alpha})" for alpha in ALPHAS)],
        run_all(results),
    )
    show(
        ["Held-out penalty", "The paper's error", "Ours, one model", "Ours, separate"],
        beside_the_paper(results),
    )


if __name__ == "__main__":
    main()
