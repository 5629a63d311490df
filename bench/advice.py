"""Whether the advice of `compare` holds on new people.

Usage: advice.py [RUNS [FIRST [POPULATION[:ROWS]...]]]
"""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import DATA, show

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests/support"))
from advice_trials import TOLERANCE, simulated, trial  # noqa: E402

RACES = {0: "White", 1: "Black", 5: "Asian", 7: "Other", 8: "Several"}
CODES = ["COW", "MAR", "OCCP", "POBP", "RELP", "SEX"]


def acs(groups: int) -> pd.DataFrame:
    table = pd.read_parquet(DATA / "acs-income/acs-income.parquet")
    table = table.assign(g=table.RAC1P.astype(int).map(RACES), y=table.PINCP.astype(int))
    table = table[table.g.isin(list(RACES.values())[:groups])]
    return table[["AGEP", "SCHL", "WKHP", *CODES, "g", "y"]].reset_index(drop=True)


def populations() -> Iterator[tuple[str, pd.DataFrame, dict[str, Any]]]:
    for groups in (2, 5):
        for name, shift in [("equal", 0), ("slight", 0.33), ("wide", 0.9)]:
            yield f"{name}-{groups}", simulated(groups, shift), {}
        yield f"acs-{groups}", acs(groups), {"categorical": CODES}
    yield "acs-2-blind", acs(2), {"categorical": CODES, "group_blind": True}


def rows_of(seeds: range, wanted: list[str]) -> Iterator[list[object]]:
    for name, population, options in populations():
        for rows in (2000, 5000, 20_000):
            if wanted and name not in wanted and f"{name}:{rows}" not in wanted:
                continue
            trials = [trial(population, rows, seed, **options) for seed in seeds]
            remedies = [each for each in trials if each.recommended]
            methods = Counter(each.method for each in remedies).most_common(3)
            yield [
                name,
                rows,
                f"{np.mean([each.baseline_gap for each in trials]):.3f}",
                sum(each.falsely_assured for each in trials),
                len(remedies),
                sum(each.gap < each.baseline_gap for each in remedies),
                sum(each.gap <= TOLERANCE for each in remedies),
                ", ".join(f"{method} {count}" for method, count in methods),
            ]


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 50
    first = int(sys.argv[2]) if sys.argv[2:] else 0
    header = ["Population", "Rows", "True gap", "Falsely assured", "Remedies", "Narrow it"]
    print(f"Counts of {count} runs.")
    show([*header, "Within 0.05", "Commonest"], rows_of(range(first, first + count), sys.argv[3:]))
