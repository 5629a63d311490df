"""The C++ library. Options are text, as on the command line, and tables are Arrow streams."""

from collections.abc import Mapping, Sequence
from typing import Literal, NoReturn

from evenhand._tables import ArrowTable

VERSION: str
CELL_TOTALS: list[str]

class Option:
    name: str
    placeholder: str
    section: str
    help: str
    repeated: bool
    kind: Literal["flag", "number", "text", "path"]
    default: list[str]
    def serves(self, command: str, /) -> bool: ...

class Sink:
    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...

class Model:
    settings: dict[str, list[str]]
    features: list[str]
    score_column: str
    needs_group: bool
    decides_by_group: bool
    has_capacity: bool
    @staticmethod
    def load(path: str, /) -> Model: ...
    def save(self, path: str, /) -> None: ...
    def outcomes(self) -> Sink: ...

class Result:
    status: int
    model: Model | None
    def model_at(self, position: int, /) -> Model: ...
    def model_of(self, method: str, /) -> Model: ...
    def json(self) -> str: ...
    def notes(self) -> list[str]: ...
    def text(self) -> str: ...
    def html(self) -> str: ...

class CellKey:
    column: int
    agree: Literal["value", "band", "weight", "count"]
    edges: list[float]

class InputCounts:
    def add(self, more: InputCounts, /) -> None: ...

class Call:
    reads_features: bool
    def __init__(self, command: str, settings: Mapping[str, Sequence[str]], /) -> None: ...
    def values(self, option: str, /) -> list[str]: ...
    def named_among(self, columns: Sequence[str], model: Model | None) -> list[bool]: ...
    def plan_cells(self, columns: Sequence[str], /) -> list[CellKey]: ...
    def run(
        self,
        data: ArrowTable | None,
        test: ArrowTable | None = None,
        model: Model | None = None,
        learner: object = None,
        sink: Sink | None = None,
        summed: bool = False,
        part_of: InputCounts | None = None,
        keeps_every_feature: bool = False,
    ) -> Result: ...
    def check_inputs(self, model: Model, counts: InputCounts, /) -> list[str]: ...
    def write_report(self, result: Result, inputs: Sequence[str], /) -> None: ...

def options() -> list[Option]: ...
def keyword(option: str, /) -> str: ...
def reject_option(command: str, name: str, /) -> NoReturn: ...
def criterion_basis(name: str, /) -> Literal["decisions", "scores", "regression"]: ...
