"""Turns keywords and their Python values into options as they would be typed."""

import inspect
import os
import textwrap
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import numpy as np

from evenhand import _native
from evenhand._errors import InputError
from evenhand._native import keyword

Settings = dict[str, list[str]]
Function = TypeVar("Function", bound=Callable[..., Any])

# A result is an object here, so there is no choice of how to print it.
OPTIONS = {keyword(option.name): option for option in _native.options() if option.name != "json"}


def options_of(command: str) -> dict[str, _native.Option]:
    return {name: option for name, option in OPTIONS.items() if option.serves(command)}


#: What Fairlearn and scikit-learn call them.
_OTHER_NAMES = {
    "y_true": "label",
    "y_pred": "prediction",
    "y_score": "score",
    "sensitive_features": "group",
    "sample_weight": "weight",
}


def check_keywords(command: str, keywords: Iterable[str]) -> None:
    """Raises a TypeError for a keyword that the command does not take, and names the nearest."""
    for name in keywords:
        if name in OPTIONS and OPTIONS[name].serves(command):
            continue
        option = name.rstrip("_").replace("_", "-")
        if option == "json":
            raise TypeError("There is no keyword `json`; a result has to_dict() and to_json().")
        if name in _OTHER_NAMES:
            raise TypeError(f"Write the keyword {name!r} as `{_OTHER_NAMES[name]}`.")
        if keyword(option) in options_of(command):
            raise TypeError(f"Write the keyword {name!r} as `{keyword(option)}`.")
        try:
            _native.reject_option(command, option)
        except InputError as error:
            raise TypeError(f"{command}() cannot take the keyword {name!r}. {error}") from None


def is_several(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def as_text(value: Any) -> str:
    """One value as it would stand in a file. A sequence is one value with commas, as `1,5` is."""
    if is_several(value):
        return ",".join(map(as_text, value))
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, os.PathLike | bytes):
        return os.fsdecode(value)
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else str(value).removesuffix(".0")
    return "" if value is None else str(value)


def _assignments(option: _native.Option, pairs: Mapping[Any, Any]) -> list[str]:
    texts = []
    for left, right in pairs.items():
        if isinstance(right, Mapping):
            right = [f"{as_text(code)}:{as_text(name)}" for code, name in right.items()]
        each = right if is_several(right) and "," not in option.placeholder else [right]
        texts += [f"{as_text(left)}={as_text(value)}" for value in each]
    return texts


def _as_texts(option: _native.Option, value: Any) -> list[str]:
    if isinstance(value, Mapping):
        return _assignments(option, value)
    if is_several(value) and (option.repeated or option.kind != "text"):
        return [as_text(each) for each in value]
    return [as_text(value)]


def as_settings(keywords: Mapping[str, Any]) -> Settings:
    """None stands for an option that is not given."""
    return {
        OPTIONS[name].name: _as_texts(OPTIONS[name], value)
        for name, value in keywords.items()
        if value is not None
    }


def describe(names: Iterable[str]) -> str:
    """The library's help on these keywords, as entries of a docstring."""
    entries = []
    for name in names:
        option = OPTIONS[name]
        kind: str = option.kind if option.placeholder != "COL" else "column"
        kind = "bool" if kind == "flag" else kind + (", or several" if option.repeated else "")
        default = f", default {option.default[0]}" if option.default else ""
        explained = textwrap.indent(textwrap.fill(option.help, 84), "    ")
        entries.append(f"{name} : {kind}{default}\n{explained}")
    return "\n".join(entries)


def takes_options(command: str) -> Callable[[Function], Function]:
    """Lists a command's keywords in a function's docstring and signature."""

    def document(function: Function) -> Function:
        signature = inspect.signature(function)
        own = list(signature.parameters.values())[:-1]
        names = [name for name in options_of(command) if name != "model"]
        more = [inspect.Parameter(n, inspect.Parameter.KEYWORD_ONLY, default=None) for n in names]
        vars(function)["__signature__"] = signature.replace(parameters=own + more)
        summary = inspect.cleandoc(function.__doc__ or "")
        function.__doc__ = f"{summary}\n\nOther Parameters\n----------------\n{describe(names)}"
        return function

    return document
