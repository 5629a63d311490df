"""Runs a command of the library on Python's tables, arrays and values."""

from __future__ import annotations

import os
from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any

from evenhand import _native
from evenhand._columns import Column, is_pandas
from evenhand._settings import OPTIONS, as_settings, as_text, check_keywords, is_several
from evenhand._tables import ArrowTable, Table, as_column, as_columns, as_table

#: The keywords that take a column's values as well as its name.
ARRAY_KEYWORDS = (
    "label",
    "prediction",
    "score",
    "weight",
    "count",
    "id",
    "control",
    "group",
    "remedy_group",
)


@dataclass
class Finished:
    result: _native.Result
    #: The files that were read, which a later report must not replace.
    inputs: list[str]
    min_cell: list[str]
    #: The rows that `predict` wrote, and the pandas index that they had.
    sink: _native.Sink | None = None
    index: Any = None

    @classmethod
    def of(cls, call: _native.Call, result: _native.Result) -> Finished:
        paths = [os.path.abspath(path) for path in _input_paths(call)]
        return cls(result, paths, call.values("min-cell"))


def _input_paths(call: _native.Call) -> list[str]:
    return [path for name in ("data", "test", "model", "config") for path in call.values(name)]


def _is_path(value: object) -> bool:
    return isinstance(value, str | bytes | os.PathLike)


def _arrays_in(keyword: str, value: Any, table: Table | None, has_data: bool) -> list[Any]:
    """The names and arrays that a keyword gives, or nothing if it gives only names."""
    if keyword not in ARRAY_KEYWORDS or not (is_several(value) or hasattr(value, "columns")):
        return []
    if not OPTIONS[keyword].repeated:
        return [value]
    if not isinstance(value, list | tuple | Set) and not is_pandas(value, "Index"):
        return [value]
    if is_pandas(value, "Index") and (table is None or len(value) == table.rows):
        return [value]
    if any(is_several(each) for each in value):
        return list(value)
    if table is None:
        return [] if has_data else [value]
    names = set(table.names)
    return [value] if len(value) == table.rows and not set(map(as_text, value)) <= names else []


class _Joiner:
    """Gives each array a column of the table."""

    def __init__(self, table: Table, named: list[bool], reads_features: bool) -> None:
        self.table = table
        self.in_use = {name for name, is_named in zip(table.names, named, strict=True) if is_named}
        self.reads_features = reads_features

    def place(self, column: Column) -> str:
        name = self._place(column)
        self.in_use.add(name)
        return name

    def _place(self, column: Column) -> str:
        namesakes = [each for each in self.table.columns if each.name == column.name]
        # A copy of a column is that column. Otherwise a label would also serve as a feature.
        for known in namesakes + (self.table.columns if self.reads_features else []):
            if column.equals(known):
                return known.name
        if column.named and namesakes and column.name not in self.in_use:
            self.table.columns[self.table.columns.index(namesakes[0])] = column
            return column.name
        return self.table.add(column.name, column)


def _join_arrays(
    table: Table | None,
    arrays: Mapping[str, list[Any]],
    call: _native.Call,
    model: _native.Model | None,
) -> tuple[Table, dict[str, list[str]]]:
    """The table with the arrays among its columns, and the names by which they go."""
    names: dict[str, list[str]] = {keyword: [] for keyword in arrays}
    joiner = None
    for keyword, given in arrays.items():
        for each in given:
            if not is_several(each) and not hasattr(each, "columns"):
                names[keyword].append(as_text(each))
                continue
            part = (as_columns if OPTIONS[keyword].repeated else as_column)(each, keyword)
            table = table or Table([], part.rows)
            joiner = joiner or _Joiner(
                table, call.named_among(table.names, model), call.reads_features
            )
            table.check_alignment(part, keyword)
            names[keyword] += map(joiner.place, part.columns)
    assert table is not None
    return table, names


def _export(table: Table, call: _native.Call, model: _native.Model | None) -> ArrowTable:
    asked = call.named_among([level.name for level in table.levels], model)
    table.columns += [level for level, wanted in zip(table.levels, asked, strict=True) if wanted]
    wanted = None if call.reads_features else call.named_among(table.names, model)
    return table.export(wanted)


def _typed_categories(table: Table, call: _native.Call) -> list[str]:
    """The features that only their type shows to be categories."""
    features = call.values("feature")
    return [
        column.name
        for column, named in zip(table.columns, call.named_among(table.names, None), strict=True)
        if (not named or column.name in features) and column.holds_numbered_categories()
    ]


def run(
    command: str,
    data: Any,
    keywords: Mapping[str, Any],
    model: _native.Model | None = None,
    estimator: Any = None,
    part_of: _native.InputCounts | None = None,
    *,
    keeps_every_feature: bool = False,
) -> Finished:
    check_keywords(command, keywords)
    plain = dict(keywords)
    test = None if _is_path(plain.get("test")) else plain.pop("test", None)
    table = None if data is None or _is_path(data) else as_table(data)
    found = {name: _arrays_in(name, plain[name], table, data is not None) for name in plain}
    arrays = {name: found[name] for name in ARRAY_KEYWORDS if found.get(name)}
    settings = as_settings({name: plain[name] for name in plain if name not in arrays})
    if _is_path(data):
        if arrays:
            raise TypeError(f"With a file, `{next(iter(arrays))}` must name a column of it.")
        settings["data"] = [as_text(data)]
    for path in settings.get("config", []):
        os.stat(path)  # raises FileNotFoundError
    call = _native.Call(command, settings)
    for path in _input_paths(call):
        if path != "-":
            os.stat(path)

    if data is None and not arrays and not call.values("data"):
        raise TypeError(f"{command}() needs a table, or its columns as arrays.")
    if model is not None and "model" in settings:
        raise TypeError("A model's own predict() takes no other `model`.")

    if arrays:
        table, names = _join_arrays(table, arrays, call, model)
        settings |= {OPTIONS[keyword].name: each for keyword, each in names.items()}
        call = _native.Call(command, settings)
    if table and call.reads_features and (typed := _typed_categories(table, call)):
        settings["categorical"] = list(dict.fromkeys(call.values("categorical") + typed))
        call = _native.Call(command, settings)

    learner = None
    if estimator is not None:
        from evenhand._learner import Learner  # imports scikit-learn

        learner = Learner(estimator)
    sink = _native.Sink() if command == "predict" and not call.values("output") else None
    result = call.run(
        _export(table, call, model) if table else None,
        _export(as_table(test), call, model) if test is not None else None,
        model,
        learner,
        sink,
        part_of=part_of,
        keeps_every_feature=keeps_every_feature,
    )
    finished = Finished.of(call, result)
    finished.sink, finished.index = sink, table.index if table else None
    return finished
