"""The library's errors as Python exceptions."""

import re

from evenhand import _native


class Error(RuntimeError):
    """A failure that is not the caller's mistake, such as a full disk."""


class InputError(ValueError):
    """Bad options or input. The message names the cause and what settles it."""


class Refusal(InputError):
    """Sound input on which a method cannot do what was asked."""


class Note(UserWarning):
    """What a result would list under `notes`, from a call that returns no result."""


def keyword(option: str) -> str:
    """The Python spelling of an option's long name."""
    return "lambda_" if option == "lambda" else option.replace("-", "_")


def in_keywords(message: str) -> str:
    """The message with `--test-size F` and the like written as keywords."""
    placeholders = {option.name: option.placeholder for option in _native.options()}

    def respell(found: re.Match[str]) -> str:
        name, after = found[1], found[2] or ""
        if name not in placeholders:
            return found[0]
        return f"`{keyword(name)}`" + ("" if after.strip() == placeholders[name] else after)

    return re.sub(r"(?<![\w-])--([a-z][a-z0-9-]*)( [A-Z]+\b)?", respell, message)


def from_library(kind: str, message: bytes) -> Exception:
    kinds = {each.__name__: each for each in (Error, InputError, Refusal)}
    return kinds[kind](in_keywords(message.decode(errors="replace")))
