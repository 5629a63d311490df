"""Times Evenhand beside its peers, in one run and on the same cores.

Usage: speed.py [PART...]
"""

import logging
import os
import sys
import warnings
from importlib.metadata import version

import audits
import fits
import remedies
import tree_races
from common import show

PARTS = {
    "process": fits.whole_process,
    "memory": audits.in_memory,
    "files": audits.in_files,
    "sparse": fits.sparse,
    "dense": fits.dense,
    "thresholds": remedies.thresholds,
    "constrained": remedies.constrained,
    "compare": remedies.comparison,
    "trees": tree_races.races,
    "predict": fits.predicting,
    "convex": remedies.convex,
}
PEERS = [
    "cvxpy",
    "duckdb",
    "error-parity",
    "fairgbm",
    "fairlearn",
    "glum",
    "lightgbm",
    "oxonfair",
    "pandas",
    "polars",
    "scikit-learn",
]


def main(*parts: str) -> None:
    if not set(parts) <= set(PARTS):
        sys.exit(f"The parts are {', '.join(PARTS)}.")
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    print(f"{os.cpu_count()} cores;", ", ".join(f"{name} {version(name)}" for name in PEERS))
    rows = (row.cells() for part in parts or PARTS for row in PARTS[part]())
    show(["Work", "Evenhand", "Peer", "Its time", "Ratio", "Target", ""], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
