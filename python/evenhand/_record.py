"""JSON whose keys are attributes too."""

import copy
from collections.abc import Iterator, KeysView
from typing import Any


def _wrapped(value: Any) -> Any:
    if isinstance(value, list):
        return [_wrapped(each) for each in value]
    return Record(value) if isinstance(value, dict) else value


class Record:
    """A part of a result: `record.value` and `record["value"]` are the same."""

    def __init__(self, json: dict[str, Any]) -> None:
        self._json = json

    def to_dict(self) -> dict[str, Any]:
        """As plain dicts and lists, with the keys of the program's `--json`."""
        return copy.deepcopy(self._json)

    def keys(self) -> KeysView[str]:
        return self._json.keys()

    def __getitem__(self, key: str) -> Any:
        return _wrapped(self._json[key])

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._json:
            raise AttributeError(f"There is no {name!r} here, only {', '.join(self._json)}.")
        return self[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._json)

    def __eq__(self, other: object) -> bool:
        return self._json == (other._json if isinstance(other, Record) else other)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *filter(str.isidentifier, self._json)]

    def __repr__(self) -> str:
        return repr(self._json)
