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


def first_criterion(result: Json) -> str:
    given = result["options"]["criterion"]
    return given if isinstance(given, str) else str(given[0])


def model_row(result: Json, entry: Json, audits: tuple[str, ...]) -> Json:
    """A candidate or a point, with the worst of the required gaps first in each audit."""
    row = {key: entry[key] for key in ("method", "options", "needs_group")}
    for name in audits:
        if not (audit := entry.get(name)):
            continue
        only = {"grouping": result["remedy_grouping"], "criterion": first_criterion(result)}
        worst = audit.get("worst", only)
        grouping = audit["groupings"][worst["grouping"]]
        gap = grouping["gaps"][worst["criterion"]]
        row |= _estimate(f"{name}_gap", gap) | {f"{name}_verdict": gap["verdict"]}
        if "worst" in audit:
            row[f"{name}_gap_grouping"] = ", ".join(grouping["columns"])
            row[f"{name}_gap_criterion"] = worst["criterion"]
        row |= _metrics(audit["overall"], f"{name}_")
    return row
