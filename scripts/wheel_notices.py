"""Writes the notices of other people's code into an unpacked wheel, or fails if one is missing.

Usage: wheel_notices.py WHEEL_FOLDER BUILD_FOLDER BINARY...

Each BINARY is a path within BUILD_FOLDER. No library is listed here: the bundled ones are those
in the wheel, and the ones compiled in are those whose files Ninja saw the compiler read.
"""

import importlib.metadata
import re
import shutil
import subprocess
import sys
import textwrap
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
OWN_FOLDERS = [ROOT / name for name in ("include", "python", "src")]
GENERATED = re.compile(r"unity_\w+\.cxx|report_assets\.cpp")
REPORT_NOTICES = ROOT / "src/evenhand/report/assets/notices.txt"
DEBIAN_DOCS = Path("/usr/share/doc")
COMMON_LICENCES = Path("/usr/share/common-licenses")
NOTICE_NAME = re.compile(r"(LICEN[CS]E|COPYING|NOTICE)([.-].*)?")
COMMENT = re.compile(r"/\*.*?\*/|(?:^[ \t]*//[^\n]*\n)+", re.DOTALL | re.MULTILINE)

INTRODUCTION = """\
Evenhand's own licence is ../LICENSE. The wheel also holds code from the projects below, each under
its own licence, and each has a folder here. headers.txt has the notices in the files compiled in.
The texts that a notice cites from /usr/share/common-licenses are in common-licenses/.
report.txt covers the scripts that go into an HTML report.

The bundled libraries are Debian's builds, changed only in their names, the names of the libraries
that they load, and their run paths. To use another build of one, put it in place of that file.
"""

# Section 3(b) of the Eclipse Public License 1.0 asks for these four statements.
ECLIPSE_TERMS = """\
This library is under the Eclipse Public License. On behalf of all its Contributors, all warranties
and conditions, express and implied, are disclaimed, including those of title, non-infringement,
merchantability and fitness for a particular purpose, and all liability for damages is excluded,
including direct, indirect, special, incidental and consequential damages, such as lost profits.
Any provision that differs from that licence is offered by the distributor of this wheel alone, and
by no other party. The source code is available from that distributor under the same licence, and
can be obtained as the line "Source" says.
"""


class MissingNotice(Exception):
    pass


@dataclass
class Project:
    name: str
    version: str
    source: str
    notices: set[Path] = field(default_factory=set)
    bundled: set[str] = field(default_factory=set)
    compiled_in: set[Path] = field(default_factory=set)


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def bundled_files(wheel: Path, binaries: list[Path]) -> dict[Path, str]:
    """The original of each shared library in the wheel, with its path there."""
    loaded = [
        Path(path).resolve() for path in re.findall(r"=> (/.*) \(0x", output("ldd", *binaries))
    ]
    originals = {path.name: path for path in loaded}
    own = {binary.name for binary in binaries}
    found = {}
    for path in sorted(wheel.rglob("*")):
        if re.search(r"\.so(\.|$)", path.name) and path.name not in own:
            # auditwheel adds a hash to the name.
            name = re.sub(r"-[0-9a-f]{8}(?=\.)", "", path.name, count=1)
            found[originals.get(name, path)] = str(path.relative_to(wheel))
    return found


def compiled_files(build: Path, binaries: list[str]) -> set[Path]:
    """The sources, headers and static libraries of other projects that went into the binaries."""
    inputs = output("ninja", "-C", build, "-t", "inputs", *binaries).splitlines()
    objects = [name for name in inputs if name.endswith(".o")]
    record = output("ninja", "-C", build, "-t", "deps", *objects)
    if not objects or record.count("(VALID)") != len(objects):
        raise MissingNotice(f"Ninja has no current record of what was compiled in {build}")
    read = {line.strip() for line in record.splitlines() if line.startswith(" ")}
    archives = {(build / name).resolve() for name in inputs if name.endswith(".a")}
    return {path for path in archives if not path.is_relative_to(build)} | {
        path
        for path in ((build / name).resolve() for name in read)
        if not any(path.is_relative_to(folder) for folder in OWN_FOLDERS)
        and not (path.is_relative_to(build) and GENERATED.fullmatch(path.name))
    }


def debian_owners(files: set[Path]) -> dict[Path, Project]:
    # dpkg knows some files of /usr/lib by their old place in /lib, such as bzip2's library.
    names = {name: path for path in files for name in (str(path), str(path).removeprefix("/usr"))}
    search = subprocess.run(["dpkg-query", "-S", *names], capture_output=True, text=True).stdout
    packages: dict[str, list[Path]] = {}
    for package, name in re.findall(r"^([^\s,]+)(?:, \S+)*: (/.*)$", search, re.MULTILINE):
        packages.setdefault(package, []).append(names[name])

    projects: dict[str, Project] = {}
    owners = {}
    for package, paths in packages.items():
        fields = "-f=${source:Package} ${source:Version}"
        name, version = output("dpkg-query", "-W", fields, package).split()
        project = projects.setdefault(
            name, Project(name, version, f"apt-get source {name}={version}")
        )
        project.notices.add(DEBIAN_DOCS / package.partition(":")[0] / "copyright")
        # A package's own file can say more than Debian's summary, as ICU's does.
        listed = map(Path, output("dpkg-query", "-L", package).splitlines())
        project.notices.update(path for path in listed if NOTICE_NAME.fullmatch(path.name))
        owners.update(dict.fromkeys(paths, project))
    return owners


def python_owners(files: set[Path]) -> dict[Path, Project]:
    owners = {}
    for package in importlib.metadata.distributions():
        paths = {Path(str(file.locate())).resolve() for file in package.files or []}
        if owned := paths & files:
            name, version = package.name, package.version
            project = Project(name, version, f"the source distribution of {name} {version}")
            project.notices = {path for path in paths if NOTICE_NAME.fullmatch(path.name)}
            owners.update(dict.fromkeys(owned, project))
    return owners


def source_owners(files: set[Path]) -> dict[Path, Project]:
    """For the files of an unpacked source distribution, with the libraries that it has taken in."""
    projects: dict[Path, Project] = {}
    owners = {}
    for path in files:
        folder = next((each for each in path.parents if (each / "PKG-INFO").is_file()), None)
        if folder is None or ROOT.is_relative_to(folder):
            continue
        if folder not in projects:
            name, _, version = folder.name.rpartition("-")
            source = f"the source distribution of {name} {version}"
            notices = {each for each in folder.rglob("*") if NOTICE_NAME.fullmatch(each.name)}
            projects[folder] = Project(name, version, source, notices)
        owners[path] = projects[folder]
        # Eigen comes without the text that its headers cite.
        if "Mozilla" in read(path):
            projects[folder].notices.add(COMMON_LICENCES / "MPL-2.0")
    return owners


def find_projects(bundled: dict[Path, str], compiled: set[Path]) -> list[Project]:
    files = compiled | bundled.keys()
    owners = debian_owners(files) | python_owners(files) | source_owners(files)
    faults = [f"{path} belongs to no Debian or Python package" for path in files - owners.keys()]
    for path, project in owners.items():
        if path in bundled:
            project.bundled.add(bundled[path])
        else:
            project.compiled_in.add(path)
    projects = list({id(project): project for project in owners.values()}.values())
    for project in projects:
        if not project.notices:
            faults.append(f"{project.name} has no licence file")
        faults += [
            f"{project.name} has no text in {path}"
            for path in project.notices
            if not path.is_file() or not read(path).strip()
        ]
    if faults:
        raise MissingNotice("\n".join(sorted(faults)))
    return sorted(projects, key=lambda project: project.name)


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def header_notices(files: set[Path]) -> str:
    """A package's licence file can omit code that it has taken in, as nanobind's does robin-map."""
    comments = (
        comment.strip()
        for path in sorted(files)
        if path.suffix != ".a"
        for comment in COMMENT.findall(read(path))
        if "copyright" in comment.lower()
    )
    return "".join(f"{comment}\n\n" for comment in dict.fromkeys(comments))


def write_project(project: Project, folder: Path) -> str:
    """Writes the project's texts, and returns its entry in the index."""
    own = folder / project.name
    own.mkdir(exist_ok=True)
    texts: dict[str, list[str]] = {}
    for path in sorted(project.notices):
        texts.setdefault(path.name, []).append(read(path))
    whole = "\n".join(text for same_name in texts.values() for text in same_name)
    if headers := header_notices(project.compiled_in):
        texts["headers.txt"] = [headers]
    for name, same_name in texts.items():
        (own / name).write_text("\n".join(dict.fromkeys(same_name)), encoding="utf-8")

    for name in sorted(set(re.findall(r"common-licenses/([\w.-]*\w)", whole))):
        if not (COMMON_LICENCES / name).is_file():
            raise MissingNotice(f"{project.name} cites {COMMON_LICENCES / name}, which is missing")
        shutil.copyfile(COMMON_LICENCES / name, folder / "common-licenses" / name)

    lines = [f"Bundled: {name}" for name in sorted(project.bundled)]
    if project.compiled_in:
        lines.append("Compiled in: headers or static code")
    lines.append(f"Source: {project.source}")
    if "Eclipse Public License" in whole:
        lines += ECLIPSE_TERMS.splitlines()
    return f"{project.name} {project.version}\n" + textwrap.indent("\n".join(lines), "  ") + "\n"


def write_notices(wheel: Path, build: Path, binaries: list[str]) -> None:
    projects = find_projects(
        bundled_files(wheel, [build / name for name in binaries]), compiled_files(build, binaries)
    )
    (info,) = wheel.glob("*.dist-info")
    folder = info / "licenses/third-party"
    (folder / "common-licenses").mkdir(parents=True, exist_ok=True)
    entries = [write_project(project, folder) for project in projects]
    (folder / "README.txt").write_text("\n".join([INTRODUCTION, *entries]), encoding="utf-8")
    shutil.copyfile(REPORT_NOTICES, folder / "report.txt")


def main(wheel: str, build: str, *binaries: str) -> None:
    try:
        write_notices(Path(wheel).resolve(), Path(build).resolve(), list(binaries))
    except MissingNotice as error:
        sys.exit(f"The wheel would lack a licence notice:\n{error}")


if __name__ == "__main__":
    main(*sys.argv[1:])
