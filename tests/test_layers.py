"""The shape of the library: which folder may know of which, and of what."""

import re

from program import ROOT, option_names
from tables import listed_methods

LAYERS = "base stats data metrics models remedies results analyses io study report".split()  # noqa: SIM905
PUBLIC = ROOT / "include/evenhand"
PRIVATE = ROOT / "src/evenhand"
FRONT_ENDS = [*(ROOT / "src/cli").glob("*.?pp"), *(ROOT / "python/native").glob("*.?pp")]


def files():
    """Each file of the library, with its folders below `evenhand` and its text."""
    for root in PUBLIC, PRIVATE:
        for path in root.rglob("*.?pp"):
            yield path, path.relative_to(root).parts[:-1], path.read_text()


def includes():
    for path, folders, text in files():
        for name in re.findall(r'^#include ["<](.*)[">]', text, re.MULTILINE):
            yield path, folders[0], name.split("/")


def code_of(text):
    return re.sub(r"^\s*//.*$", "", text, flags=re.MULTILINE)


def test_includes_point_one_way():
    assert {folder.name for folder in PRIVATE.iterdir()} == set(LAYERS)
    for path, layer, name in includes():
        if name[0] == "evenhand":
            assert LAYERS.index(name[1]) <= LAYERS.index(layer), path
        assert name[0] != "cli", path
        assert layer == "io" or name[0] not in ("arrow", "parquet"), path


def test_headers_outside_io_stay_light():
    heavy = {"boost", "hwy", "unicode", "CLI", "toml++"}
    for path, layer, name in includes():
        if path.suffix == ".hpp" and layer != "io":
            assert name[0] not in heavy, path


def test_public_headers_need_no_private_one():
    for path, _, name in includes():
        if path.is_relative_to(PUBLIC) and name[0] == "evenhand":
            assert PUBLIC.joinpath(*name[1:]).exists(), path


def test_a_scorer_is_cast_to_only_in_its_own_folder():
    paths = [*(path for path, _, _ in files()), *FRONT_ENDS]
    homes = {
        scorer: path.parent
        for path in paths
        for scorer in re.findall(r"class (\w+) : public Scorer", path.read_text())
    }
    assert "LinearScorer" in homes
    for path in paths:
        for scorer in re.findall(r"_cast<(?:const )?(\w+)", path.read_text()):
            assert homes.get(scorer, path.parent) == path.parent, path


def test_no_method_is_known_by_name_outside_remedies():
    names = "|".join(listed_methods())
    tested = re.compile(rf'(==|!=|find_method\(|\.is\(|_with\()\s*"({names})"|"({names})"\s*[=!]=')
    assert tested.search('if (options.method == "convex")')
    for path in [*(path for path, folders, _ in files() if folders[0] != "remedies"), *FRONT_ENDS]:
        assert not tested.search(path.read_text()), path


def test_messages_refer_to_options_that_exist_and_do_not_spell_them():
    known = option_names()
    for path, folders, text in files():
        assert set(re.findall(r"\{@([\w-]+)", code_of(text))) <= known, path
        # A report, and the examples in the table of commands, are about the program.
        if folders[0] != "report" and path.name != "option_table.cpp":
            assert not re.search(r'".*--[a-z].*"', code_of(text)), path


def test_only_the_edge_sees_a_result_as_json():
    for path, folders, text in files():
        if {"analyses", "pages", "commands", "shareable"} & set(folders):
            assert "nlohmann" not in text, path


def test_no_two_headers_define_one_type():
    """The linker would keep one type's functions for both, and say nothing."""
    homes = {}
    for path, folders, text in files():
        if path.suffix != ".hpp":
            continue
        for name in re.findall(r"^(?:struct|class) (\w+) [{:]", text, re.MULTILINE):
            # A report has a namespace of its own.
            assert homes.setdefault((folders[0] == "report", name), path) == path
