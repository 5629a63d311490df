"""What the benchmarks share: the program, the data, timing and tables."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import tomllib

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = Path(os.environ.get("EVENHAND_PROGRAM", ROOT / "build/bin/evenhand"))
DATA = Path(os.environ.get("EVENHAND_DATA", ROOT.parent / "shared/data"))
STUDY = ROOT / "examples/dropout.toml"
STUDY_FEATURES: list[str] = tomllib.loads(STUDY.read_text())["feature"]
ACS = DATA / "acs-income/acs-income.parquet"
ACS_CODES = ["COW", "MAR", "OCCP", "POBP", "RELP", "SEX", "RAC1P"]
ACS_NUMBERS = ["AGEP", "SCHL", "WKHP"]

_scratch = tempfile.TemporaryDirectory(prefix="evenhand-bench-")
SCRATCH = Path(_scratch.name)


def command_line(command: str, data: Path, **options: Any) -> list[str]:
    words = [str(PROGRAM), command, str(data)]
    for keyword, given in options.items():
        name = "--" + keyword.rstrip("_").replace("_", "-")
        for value in given if isinstance(given, list) else [given]:
            if value is not False:
                words.append(name if value is True else f"{name}={value}")
    return words


def execute(words: Sequence[str]) -> str:
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(words)} failed:\n{done.stderr}")
    return done.stdout


def program(command: str, data: Path, **options: Any) -> Any:
    return json.loads(execute(command_line(command, data, json=True, **options)))


def cost(words: Sequence[str]) -> tuple[float, float]:
    """Seconds and peak megabytes of a process. GNU time starts it, so our size is not counted."""
    record = SCRATCH / "peak"
    start = time.perf_counter()
    execute(["/usr/bin/time", "-f", "%M", "-o", str(record), *words])
    return time.perf_counter() - start, int(record.read_text()) * 1024 / 1e6


def seconds(work: Callable[[], object], budget: float = 3.0) -> float:
    """The fastest of as many runs as fit the budget, up to 15. Slow work is run once."""
    times: list[float] = []
    while not times or (sum(times) < budget and len(times) < 15):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def show(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a Markdown table, each row as soon as it is known."""
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|", flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def duration(taken: float) -> str:
    return f"{1000 * taken:.3g} ms" if taken < 0.9995 else f"{taken:.3g} s"


def dropout() -> pd.DataFrame:
    raw = pd.read_csv(DATA / "dropout/data.csv", sep=";").query("Target != 'Enrolled'")
    return raw[STUDY_FEATURES[1:]].assign(g=raw.Gender, y=(raw.Target == "Graduate").astype(int))


def compas() -> pd.DataFrame:
    raw = pd.read_csv(DATA / "compas/compas-scores-two-years.csv")
    raw = raw[raw.race.isin(["African-American", "Caucasian"])]
    counts = ["juv_fel_count", "juv_misd_count", "juv_other_count", "priors_count"]
    return raw[["sex", "age", *counts, "c_charge_degree"]].assign(g=raw.race, y=raw.two_year_recid)


def adult() -> pd.DataFrame:
    """Both files, without the census weight in the third column."""
    parts = [
        pd.read_csv(DATA / "adult" / name, header=None, skipinitialspace=True, comment="|")
        for name in ("adult.data", "adult.test")
    ]
    raw = pd.concat(parts, ignore_index=True)
    features = raw.drop(columns=[2, 9, 14]).add_prefix("x")
    return features.assign(g=raw[9], y=raw[14].str.startswith(">").astype(int))


def acs_income() -> pd.DataFrame:
    """By sex, with the codes as words."""
    raw = pd.read_parquet(ACS)
    codes = raw[[name for name in ACS_CODES if name != "SEX"]].astype(int).astype(str)
    return raw[ACS_NUMBERS].join("c" + codes).assign(g=raw.SEX, y=raw.PINCP.astype(int))


def credit_default() -> pd.DataFrame:
    raw = pd.read_csv(DATA / "credit-default/credit-default.csv", header=1).drop(columns="ID")
    return raw.rename(columns={"SEX": "g", "default payment next month": "y"})


def communities() -> pd.DataFrame:
    raw = pd.read_csv(DATA / "communities/communities.csv")
    return raw.rename(columns={"protected": "g", "ViolentCrimesPerPop": "y"})


def parquet(table: pd.DataFrame, name: str) -> Path:
    table.to_parquet(SCRATCH / f"{name}.parquet", index=False)
    return SCRATCH / f"{name}.parquet"


def synthetic(rows: int, numbers: int = 8, groups: int = 5, seed: int = 0) -> pd.DataFrame:
    """Features that shift with the group g; labels y and real; a score s; a decision p."""
    rng = np.random.default_rng(seed)
    group = rng.integers(groups, size=rows)
    shared = rng.normal(size=rows) + group / groups
    table = {f"x{j}": rng.normal(size=rows) + 0.5 * shared for j in range(numbers)}
    signal = sum(column * (-0.5) ** (j % 3) for j, column in enumerate(table.values()))
    logit = 2 * signal / np.sqrt(numbers) - 0.7
    score = 1 / (1 + np.exp(-logit))
    table["g"] = np.array([f"group {i}" for i in range(groups)])[group]
    table["y"] = (rng.random(rows) < score).astype(int)
    table["real"] = logit + rng.normal(size=rows)
    return pd.DataFrame(table | {"s": score, "p": (score >= 0.5).astype(int)})


@dataclass
class Race:
    """One of our times beside a peer's, and how many times faster we are meant to be."""

    work: str
    ours: float
    peer: str
    theirs: float
    target: float | None

    def cells(self) -> list[str]:
        ratio = self.theirs / self.ours
        times = [
            self.work,
            duration(self.ours),
            self.peer,
            duration(self.theirs),
            f"{ratio:.3g}x" if ratio < 999 else f"{ratio:,.0f}x",
        ]
        if self.target is None:
            return [*times, "", ""]
        return [*times, f"{self.target:g}x", "met" if ratio >= self.target else "**missed**"]


@dataclass
class Limit:
    """A figure of our own that is meant to stay at or under a limit."""

    work: str
    found: float
    most: float
    unit: str

    def cells(self) -> list[str]:
        verdict = "met" if self.found <= self.most else "**missed**"
        found = (
            f"{self.found:,.0f}"
            if self.found > 99
            else f"{self.found:.2g}"
            if self.found < 9.9
            else f"{self.found:.3g}"
        )
        return [
            self.work,
            found + self.unit,
            "",
            "",
            "",
            f"at most {self.most:,g}{self.unit}",
            verdict,
        ]


Rows = Iterator[Race | Limit]


def solver_alone(command: str, data: Path, **options: Any) -> list[float]:
    """Seconds to encode, to fit the baseline, and to fit the method or its path; no audit."""
    _, *words = command_line(command, data, **options)
    words = [word.removeprefix("--") for word in words]
    return [
        float(part) for part in execute([str(PROGRAM.with_name("bench_solver")), *words]).split()
    ]
