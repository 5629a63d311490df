"""Each folder of the library includes only those before it, and only io sees Arrow."""

import re

from program import ROOT

LAYERS = ["base", "stats", "data", "metrics", "models", "remedies", "io", "study", "report"]
LIBRARY = ROOT / "src/evenhand"


def includes():
    for path in LIBRARY.rglob("*.?pp"):
        for name in re.findall(r'^#include ["<](.*)[">]', path.read_text(), re.MULTILINE):
            yield path, path.relative_to(LIBRARY).parts[0], name.split("/")


def test_includes_point_one_way():
    assert {folder.name for folder in LIBRARY.iterdir()} == set(LAYERS)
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
