"""Lays parts of a result's JSON out as the rows of a data frame."""

from typing import Any

Json = dict[str, Any]


def _estimate(name: str, estimate: Json) -> Json:
    numbers = {name: estimate["value"]} | {
        f"{name}_{end}": estimate[end] for end in ("low", "high")
    }
    return {key: float("nan") if value is None else value for key, value in numbers.items()}


def _metrics(part: Json, prefix: str = "") -> Json:
    row: Json = {}
    for name, estimate in part["metrics"].items():
        row |= _estimate(prefix + name, estimate)
    return row


def group_rows(audit: Json) -> list[Json]:
    return [
        {"grouping": ", ".join(grouping["columns"]), "group": group["name"], "n": group["n"]}
        | group.get("counts", {})
        | _metrics(group)
        for grouping in audit["groupings"]
        for group in grouping["groups"]
    ]


def gap_rows(audit: Json) -> list[Json]:
    return [
        {"grouping": ", ".join(grouping["columns"]), "criterion": name}
        | _estimate("gap", gap)
        | _estimate("ratio", gap.get("ratio") or dict.fromkeys(["value", "low", "high"]))
        | {"verdict": gap["verdict"], "reason": gap.get("reason")}
        for grouping in audit["groupings"]
        for name, gap in grouping["gaps"].items()
    ]


def model_row(result: Json, entry: Json, audits: tuple[str, ...]) -> Json:
    """A candidate or a point, with the gap that the remedy acts on first in each audit."""
    row = {key: entry[key] for key in ("method", "options", "needs_group")}
    for name in audits:
        if not (audit := entry.get(name)):
            continue
        gaps = audit["groupings"][result["remedy_grouping"]]["gaps"]
        gap = gaps[result["options"]["criterion"]]
        row |= _estimate(f"{name}_gap", gap) | {f"{name}_verdict": gap["verdict"]}
        row |= _metrics(audit["overall"], f"{name}_")
    return row
