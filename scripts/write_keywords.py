"""Writes evenhand/_keywords.py from the library's table of options.

Run it after adding an option: PYTHONPATH=build/python python scripts/write_keywords.py
"""

from pathlib import Path

from evenhand._calls import ARRAY_KEYWORDS
from evenhand._settings import options_of

from evenhand import _native

TARGET = Path(__file__).parents[1] / "python/evenhand/_keywords.py"
HEAD = '''\
"""Each command's keywords, for type checkers. Written by scripts/write_keywords.py."""

from collections.abc import Iterable
from typing import TypedDict

from evenhand._types import Column, Data, Name, Path, Value, Values
'''
# Each class extends the nearest one above it that has no keyword it lacks.
CLASSES = {
    "_Common": ["explore", "audit", "compare", "frontier", "fit", "predict"],
    "PredictOptions": ["predict"],
    "ExploreOptions": ["explore"],
    "_Judging": ["audit", "compare", "frontier", "fit"],
    "AuditOptions": ["audit"],
    "_Training": ["compare", "frontier", "fit"],
    "CompareOptions": ["compare"],
    "FrontierOptions": ["frontier"],
    "FitOptions": ["fit"],
}


def annotation(name: str, option: _native.Option) -> str:
    if name in ARRAY_KEYWORDS:
        return "Column"
    if name == "test":
        return "Data"
    if option.kind == "text" and option.placeholder != "COL":
        return "Values" if option.repeated else "Value"
    one = {"flag": "bool", "number": "float", "path": "Path", "text": "Name"}[option.kind]
    if option.kind == "number" and "|" in option.placeholder:
        one = "float | str"
    return f"{one} | Iterable[{one}]" if option.repeated else one


def keywords_text() -> str:
    text = HEAD
    written: dict[str, set[str]] = {}
    for title, commands in CLASSES.items():
        options = {
            name: option
            for name, option in options_of(commands[0]).items()
            if name != "model" and all(map(option.serves, commands))
        }
        base = next((each for each in reversed(written) if written[each] <= set(options)), None)
        own = [name for name in options if base is None or name not in written[base]]
        text += f"\n\nclass {title}({base or 'TypedDict'}, total=False):\n"
        lines = [f"    {name}: {annotation(name, options[name])} | None\n" for name in own]
        text += "".join(lines) or "    pass\n"
        written[title] = set(options)
    return text


if __name__ == "__main__":
    TARGET.write_text(keywords_text())
