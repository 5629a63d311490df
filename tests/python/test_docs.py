"""Runs the examples of README.md and docs/*.md.

A page's blocks tagged `sh` or `python` run in order, in a scratch folder that holds the synthetic
students.csv and examples/. Its `python` blocks share their variables, and each command of an `sh`
block must exit 0. Blocks with any other tag, such as `console`, `text` or `py`, do not run.
"""

import shutil
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt
from program import ROOT

PAGES = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    """One Python program that runs the page's blocks, or the empty text."""
    lines = []
    for token in MarkdownIt().parse(page.read_text()):
        tag = token.info.strip() if token.type == "fence" else ""
        if tag == "python":
            in_place = "\n" * (token.map[0] + 1) + token.content  # tracebacks give the page's lines
            lines.append(f"exec(compile({in_place!r}, {str(page)!r}, 'exec'))")
        elif tag == "sh":
            words = ["bash", "-euxo", "pipefail", "-c", token.content]
            lines.append(f"__import__('subprocess').run({words!r}, check=True)")
    return "\n".join(lines)


@pytest.fixture
def run_page(students, child_environment, tmp_path):
    shutil.copy(students, tmp_path)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")

    def run(page):
        return subprocess.run(
            [sys.executable, "-c", examples(page)],
            cwd=tmp_path,
            env=child_environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )

    return run


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(run_page, page):
    done = run_page(page)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("block", ["sh\nevenhand audit students.csv | cat\ntrue", "python\n1 / 0"])
def test_a_broken_example_fails(run_page, tmp_path, block):
    (tmp_path / "page.md").write_text(f"```{block}\n```\n")
    assert run_page(tmp_path / "page.md").returncode != 0
