"""The library's errors as Python exceptions."""

from evenhand import _native


class _Described:
    #: What went wrong, for programs, such as "unknown_column".
    code: str = "other"
    #: The keywords that the message refers to.
    options: tuple[str, ...] = ()


class Error(_Described, RuntimeError):
    """A failure that is not the caller's mistake, such as a full disk."""


class InputError(_Described, ValueError):
    """Bad options or input. The message names the cause and what settles it."""


class Refusal(InputError):
    """Sound input on which a method cannot do what was asked."""


class Note(UserWarning):
    """What a result would list under `notes`, from a call that returns no result."""


def from_library(kind: str, message: bytes, code: str, options: list[str]) -> Exception:
    kinds: dict[str, type[Error | InputError]] = {
        each.__name__: each for each in (Error, InputError, Refusal)
    }
    error = kinds[kind](message.decode(errors="replace"))
    error.code = code
    error.options = tuple(map(_native.keyword, options))
    return error
