"""scripts/wheel_notices.py, on a small program and a folder that stands for its wheel."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts/wheel_notices.py"
NOTICES = "wheel/toy-1.dist-info/licenses/third-party"
NINJA = """\
rule compile
  command = c++ -MD -MF $out.d -I../site -c $in -o $out
  depfile = $out.d
  deps = gcc
rule link
  command = c++ $in -Wl,--no-as-needed -lCoinUtils -o $out
build toy.o: compile unity_0_cxx.cxx
build toy: link toy.o {archive}
"""


def put(path: Path, text: str = "") -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def build(folder: Path, header: str = "rapidjson/rapidjson.h", archive: str = "") -> None:
    put(folder / "build/unity_0_cxx.cxx", f"#include <{header}>\nint main() {{}}\n")
    put(folder / "build/build.ninja", NINJA.format(archive=archive))
    put(folder / "wheel/toy-1.dist-info/METADATA")
    subprocess.run(["ninja", "-C", folder / "build"], check=True, capture_output=True)


def run(folder: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [sys.executable, SCRIPT, folder / "wheel", folder / "build", "toy"],
        env=os.environ | {"PYTHONPATH": str(folder / "site")},
        capture_output=True,
        text=True,
    )


def refusal(folder: Path) -> str:
    result = run(folder)
    assert result.returncode == 1
    assert result.stderr.startswith("The wheel would lack a licence notice")
    return result.stderr


def test_libraries_are_found_without_a_list(tmp_path: Path) -> None:
    build(tmp_path)
    for name in ("libbz2.so", "libCoinUtils.so"):
        path = subprocess.check_output(["c++", f"-print-file-name={name}"], text=True)
        renamed = Path(path.strip()).resolve().name.replace(".so", "-0123abcd.so")
        put(tmp_path / "wheel/toy.libs" / renamed)
    assert run(tmp_path).stderr == ""
    notices = tmp_path / NOTICES
    assert "Seward" in (notices / "bzip2/copyright").read_text()
    assert "THL A29" in (notices / "rapidjson/headers.txt").read_text()
    assert "GNU GENERAL PUBLIC LICENSE" in (notices / "common-licenses/GPL-3").read_text()
    assert "The source code is available" in (notices / "README.txt").read_text()


def test_a_bundled_library_without_a_notice_is_refused(tmp_path: Path) -> None:
    build(tmp_path)
    put(tmp_path / "wheel/toy.libs/libstray-0123abcd.so.1")
    assert "libstray-0123abcd.so.1 belongs to no" in refusal(tmp_path)


def test_a_header_without_a_notice_is_refused(tmp_path: Path) -> None:
    put(tmp_path / "site/stray.h")
    build(tmp_path, "stray.h")
    assert "stray.h belongs to no" in refusal(tmp_path)


def test_a_static_library_without_a_notice_is_refused(tmp_path: Path) -> None:
    put(tmp_path / "libstray.a", "!<arch>\n")
    build(tmp_path, archive="../libstray.a")
    assert "libstray.a belongs to no" in refusal(tmp_path)


@pytest.mark.parametrize(
    ("listed", "fault"),
    [("", "stray has no licence file"), ("LICENSE,,\n", "stray has no text in")],
)
def test_a_package_without_a_licence_is_refused(tmp_path: Path, listed: str, fault: str) -> None:
    put(tmp_path / "site/stray.h")
    put(tmp_path / "site/LICENSE")
    put(tmp_path / "site/stray-1.dist-info/METADATA", "Name: stray\nVersion: 1\n")
    put(tmp_path / "site/stray-1.dist-info/RECORD", f"stray.h,,\n{listed}")
    build(tmp_path, "stray.h")
    assert fault in refusal(tmp_path)


def test_a_build_without_its_record_is_refused(tmp_path: Path) -> None:
    build(tmp_path)
    (tmp_path / "build/.ninja_deps").unlink()
    assert "no current record" in refusal(tmp_path)
