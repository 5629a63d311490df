"""The kinds of value that keywords take. Only type checkers import this."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Protocol, TypeAlias


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, *args: Any, **kwargs: Any) -> object: ...


class Array(Protocol):
    def __array__(self) -> Any: ...


Path: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = Path | ArrowStream | Array | Mapping[Any, Any] | None
#: A name, or the values themselves. For some keywords, several of either.
Column: TypeAlias = str | int | ArrowStream | Array | Iterable[Any]
Name: TypeAlias = str | int
#: As it stands in the table. A sequence stands for its parts with commas between them.
Value: TypeAlias = str | float | Iterable[Any]
#: One value, several, or a dict for options of the form LEFT=RIGHT.
Values: TypeAlias = Value | Mapping[Any, Any]
