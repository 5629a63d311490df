"""Runs the built program, and finds the public data sets."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("EVENHAND_PROGRAM", ROOT / "build/bin/evenhand"))
#: The same, with the learner and the remedy of tests/plugins.
WITH_TOYS = PROGRAM.with_name("evenhand_with_toys")
NO_DATA = "the public data sets are absent"
DATA = Path(os.environ.get("EVENHAND_DATA", ROOT.parent / "shared/data"))


def public(name):
    """The path of a public data set. Skips the test where the whole folder is absent."""
    if not DATA.is_dir():
        pytest.skip(NO_DATA)
    return DATA / name


def help_of(command, program=PROGRAM):
    return " ".join(run(command, "--help", program=program).stdout.split())


def option_names():
    text = " ".join(map(help_of, ["audit", "compare", "frontier", "predict"]))
    return set(re.findall(r"--([a-z][\w-]*)", text))


def arguments(options):
    """Keywords as command-line options: a list repeats its option, and True is a flag."""
    words = []
    for keyword, given in options.items():
        name = "--" + keyword.rstrip("_").replace("_", "-")
        for value in given if isinstance(given, list) else [given]:
            if value is not None and value is not False:
                words.append(name if value is True else f"{name}={value}")
    return words


def run(command, data, *, status=0, program=PROGRAM, **options):
    """The finished process, which must have ended with `status`."""
    words = [str(program), command, str(data), *arguments(options)]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    return done


def result(command, data, **options):
    return json.loads(run(command, data, json=True, **options).stdout)


def refusal(command, data, **options):
    """The message with which the program exits 2."""
    done = run(command, data, status=2, **options)
    assert done.stdout == ""
    return done.stderr
