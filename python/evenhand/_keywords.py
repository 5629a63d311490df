"""Each command's keywords, for type checkers. Written by scripts/write_keywords.py."""

from collections.abc import Iterable
from typing import TypedDict

from evenhand._types import Column, Data, Name, Path, Value, Values


class _Common(TypedDict, total=False):
    missing: Values | None
    id: Column | None
    no_header: bool | None
    encoding: Value | None
    sheet: Value | None
    separator: Value | None
    decimal: Value | None
    config: Path | None
    threads: float | None


class PredictOptions(_Common, total=False):
    score: Column | None
    threshold: float | Iterable[float] | None
    capacity: Value | None
    trust: Name | Iterable[Name] | None
    explain: bool | None
    output: Path | None


class ExploreOptions(_Common, total=False):
    label: Column | None
    positive: Values | None
    negative: Values | None
    task: Value | None
    group: Column | None
    bands: Values | None
    names: Values | None
    exclude: Values | None
    only: Values | None
    unknown: Values | None
    feature: Name | Iterable[Name] | None
    ignore: Name | Iterable[Name] | None
    categorical: Name | Iterable[Name] | None
    weight: Column | None
    count: Column | None
    control: Column | None
    confidence: float | None
    seed: float | None
    report: Path | None
    min_cell: float | None


class _Judging(ExploreOptions, total=False):
    score: Column | None
    lower_is_positive: bool | None
    threshold: float | Iterable[float] | None
    capacity: Value | None
    criterion: Values | None
    tolerance: float | None
    ratio: float | None
    tolerance_for: Values | None
    ratio_for: Values | None
    min_group: float | None
    effect: Value | None
    protect: Values | None
    reference: Values | None


class AuditOptions(_Judging, total=False):
    prediction: Column | None
    trust: Name | Iterable[Name] | None
    scan: bool | None
    gate: bool | None


class _Training(_Judging, total=False):
    remedy_group: Column | None
    costs: Value | None
    objective: Value | None
    max_fpr: float | None
    method: Values | None
    test_size: float | None
    test: Data | None
    time: Name | None
    folds: float | None
    learner: Value | None
    l2: float | str | None
    scale: Value | None
    monotone: Values | None
    oversample_group: Value | None
    oversample_label: Value | None
    oversample_by: float | None
    oversample_noise: float | None
    amount: float | None
    class_weight: Values | None
    group_weight: Values | None
    penalty: Value | None
    lambda_: float | Iterable[float] | None
    separate: bool | None
    flip_group: Value | None
    flip_column: Name | None
    flip_quantile: float | None
    bound: float | None
    aim: float | None
    exact: bool | None
    certify: bool | None
    randomize: bool | None
    floor: float | None


class CompareOptions(_Training, total=False):
    group_blind: bool | None
    output: Path | None


class FrontierOptions(_Training, total=False):
    strength: float | Iterable[float] | None
    points: float | None
    alpha: float | Iterable[float] | None


class FitOptions(_Training, total=False):
    output: Path | None
