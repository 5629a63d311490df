"""Races in auditing decisions."""

from functools import partial
from pathlib import Path

import duckdb
import fairlearn.metrics as fair
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from common import SCRATCH, Limit, Race, Rows, command_line, cost, seconds, synthetic

import evenhand

ROLES = {"label": "y", "prediction": "p", "group": "g"}


def in_memory() -> Rows:
    table = synthetic(1_000_000, numbers=2, groups=10)[["g", "y", "p"]]
    frame = pl.from_pandas(table)
    metrics = {
        "tpr": fair.true_positive_rate,
        "fpr": fair.false_positive_rate,
        "selected": fair.selection_rate,
    }
    metric_frame = partial(
        fair.MetricFrame,
        metrics=metrics,
        y_true=table.y,
        y_pred=table.p,
        sensitive_features=table.g,
    )
    work = "Audit of 1M rows in {}, 10 groups, with intervals"
    ours = seconds(lambda: evenhand.audit(table, **ROLES))
    yield Race(
        work.format("pandas"),
        ours,
        "Fairlearn `MetricFrame`, no intervals",
        seconds(metric_frame),
        500,
    )
    ours = seconds(lambda: evenhand.audit(frame, **ROLES))
    yield Race(
        work.format("Polars"),
        ours,
        "Polars, bare counts",
        seconds(frame.group_by("g", "y", "p").len),
        2,
    )


def write_decisions(millions: int, suffix: str) -> Path:
    table = synthetic(1_000_000, numbers=2, groups=10)[["g", "y", "s", "p"]].round(4)
    part = pa.Table.from_pandas(table.reset_index(names="id"), preserve_index=False)
    path = SCRATCH / f"decisions.{suffix}"
    if suffix == "csv":
        plain = pa.csv.WriteOptions(quoting_style="none")
        writer = pa.csv.CSVWriter(path, part.schema, write_options=plain)
    else:
        writer = pa.parquet.ParquetWriter(path, part.schema)
    with writer:
        for _ in range(millions):
            writer.write_table(part)
    return path


def in_file(suffix: str) -> Rows:
    path = write_decisions(10, suffix)
    scan = pl.scan_csv if suffix == "csv" else pl.scan_parquet
    query = f"select g, y, p, count(*) from '{path}' group by all"
    peers = {
        "Polars": seconds(
            lambda: scan(path).group_by("g", "y", "p").len().collect(engine="streaming")
        ),
        "DuckDB": seconds(lambda: duckdb.sql(query).fetchall()),
    }
    ours = seconds(lambda: evenhand.audit(path, **ROLES))
    for peer, theirs in peers.items():
        yield Race(f"Audit of a 10M-row .{suffix} file", ours, f"{peer}, bare counts", theirs, 1)

    small = min(cost(command_line("audit", path, **ROLES))[0] for _ in range(3))
    path = write_decisions(100, suffix)
    large, megabytes = min(cost(command_line("audit", path, **ROLES)) for _ in range(2))
    path.unlink()
    yield Limit("The same at 100M rows: memory", megabytes, 300, " MB")
    yield Limit("The same at 100M rows: time over that of 10M", large / small, 12, "x")


def in_files() -> Rows:
    yield from in_file("csv")
    yield from in_file("parquet")
