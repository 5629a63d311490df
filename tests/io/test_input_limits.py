"""Past a limit the program refuses, within a cap on its memory and processor time."""

import io
import os
import resource
import subprocess
import zipfile

import pandas as pd
import pyarrow as pa
import pytest
from program import PROGRAM
from pyarrow import feather
from staff import save

MIB = 2**20
SECONDS = 20
# Reports the peak from a small parent, since a child's figure starts at its parent's.
MEASURE = ["/usr/bin/time", "--quiet", "--format=%M"]


def capped(path, command="audit", *more):
    """The exit status, the message and the peak memory in bytes."""
    roles = ["--group=g", "--prediction=p" if command == "audit" else "--label=p"]
    done = subprocess.run(
        [*MEASURE, PROGRAM, command, path, "--threads=2", *roles, *more],
        capture_output=True,
        text=True,
        check=False,
        env=os.environ | {"ASAN_OPTIONS": "quarantine_size_mb=16"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS)),
    )
    message, _, peak = done.stderr.strip().rpartition("\n")
    return done.returncode, message, int(peak) * 1024


def packed_rows():
    frame = pa.compress(b"a,1\n" * MIB, "zstd", asbytes=True)
    return pa.compress(b"g,p\n", "zstd", asbytes=True) + frame * 1000


def workbook(rows, strings=""):
    """A real workbook, with its sheet and texts replaced."""
    real, out = io.BytesIO(), io.BytesIO()
    pd.DataFrame({"g": ["a"], "p": [1]}).to_excel(real, index=False, engine="xlsxwriter")
    swapped = {
        "xl/worksheets/sheet1.xml": f"<w><sheetData>{rows}</sheetData></w>",
        "xl/sharedStrings.xml": f"<sst><si><t>{strings}</t></si></sst>",
    }
    with zipfile.ZipFile(real) as old, zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, swapped.get(name) or old.read(name))
    return out.getvalue()


def packed_feather():
    out = io.BytesIO()
    zeros = pa.Array.from_buffers(pa.int64(), 40 * MIB, [None, pa.py_buffer(bytes(320 * MIB))])
    feather.write_feather(
        pa.table({"g": zeros}).append_column("p", pa.nulls(len(zeros))),
        out,
        "zstd",
        chunksize=len(zeros),
    )
    return out.getvalue()


def numbered(line, count):
    return "".join(line.format(n) for n in range(count))


TOO_MUCH = {
    "cell": (lambda: f"g,p\na,1\n{'x' * (MIB + 1)},0\n", "line 3: a cell in column 'g'"),
    "row": (lambda: "g,p\na,1\n" + "x" * 40 * MIB, "line 3: the row is longer"),
    "open quote": (lambda: 'g,p\na,1\n"' + "a,1\n" * 6 * MIB, "line 3: the row is longer"),
    "columns": (lambda: "g,p" + numbered(",c{}", 100_000) + "\n", "limit of 20,000"),
    "cells in a row": (lambda: "g,p\na,1\n" + "," * MIB + "\n", "line 3: the row has more cells"),
    "keys": (lambda: numbered('{{"k{}": 1}}\n', 100_000), "limit of 20,000"),
    "nesting": (lambda: '{"g": ' + "[" * MIB + "\n", "line 1"),
    "compressed": (packed_rows, "unpacks to more"),
    "Feather": (packed_feather, "unpacks to more"),
    "shared text": (
        lambda: workbook('<row><c t="s"><v>0</v></c></row>' * 5000, "x" * MIB),
        "unpacks to more",
    ),
    "groups": (lambda: "g,p\n" + numbered("g{},1\n", 500_000), "10,000"),
}


@pytest.mark.parametrize("kind", TOO_MUCH)
def test_past_a_limit(kind, tmp_path):
    content, reason = TOO_MUCH[kind]
    status, message, peak = capped(save(tmp_path, content()))
    assert status == 2, message
    assert reason in message
    assert peak < 600 * MIB


def test_too_many_categories(tmp_path):
    rows = numbered("a,1,c{0}\nb,0,c{0}\n", 25_000) * 8
    status, message, peak = capped(save(tmp_path, "g,p,c\n" + rows), "fit", "--categorical=c")
    assert status == 2, message
    assert "20,000" in message
    assert peak < 600 * MIB


@pytest.mark.parametrize(
    "content",
    [
        lambda: "g,p" + numbered(",c{}", 19_998) + "\n" + ("a,1" + ",0" * 19_998 + "\n") * 50,
        lambda: f"g,p\n{'x' * MIB},1\n",
        lambda: "g,p\n" + "a,1\n" * 200_000 + "b,0" + "," * 19_000 + "\n" + "a,1\n" * 200_000,
    ],
    ids=["columns", "cell", "one long run of separators"],
)
def test_up_to_a_limit(content, tmp_path):
    status, message, peak = capped(save(tmp_path, content()))
    assert status == 0, message
    assert peak < 600 * MIB


def test_memory_does_not_follow_the_length_of_a_file(tmp_path):
    row = "a,1," + "x" * 95 + "\n"
    peaks = [capped(save(tmp_path, "g,p,note\n" + row * rows)) for rows in (200_000, 1_200_000)]
    assert [status for status, _, _ in peaks] == [0, 0]
    assert peaks[1][2] - peaks[0][2] < 40 * MIB
