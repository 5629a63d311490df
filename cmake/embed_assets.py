"""Writes the report's assets, and the Vega-Lite bundle, as C++ string literals.

Usage: embed_assets.py OUTPUT.cpp ASSET...

A literal compiles in an instant, where a list of a million numbers would take many seconds, and
it costs nothing when the program starts.
"""

import re
import sys
from pathlib import Path

import vl_convert

VEGA_LITE = "6.1"
PLAIN = frozenset(range(0x20, 0x7F)) - frozenset(b'"\\?')


def definition(file_name: str, text: str) -> str:
    """The constant for one file: `charts.js` becomes `kChartsJs`."""
    if any(mark in text.lower() for mark in ("</script", "</style", "<!--")):
        raise ValueError(f"{file_name} cannot stand inside an HTML element")
    name = "k" + file_name.title().replace(".", "")
    data = text.encode()
    literal = "".join(chr(byte) if byte in PLAIN else f"\\{byte:03o}" for byte in data)
    return f'constinit const std::string_view {name}{{"{literal}", {len(data)}}};\n'


def check_notices(notices: str) -> None:
    """The bundle has no notices of its own, and another version may hold other people's code."""
    for library in (
        f"Vega {vl_convert.get_vega_version()}",
        f"Vega-Lite {VEGA_LITE}",
        f"Vega-Embed {vl_convert.get_vega_embed_version()}",
    ):
        if not re.search(rf"{re.escape(library)}\b", notices):
            sys.exit(f"notices.txt does not cover {library}. Check what it bundles, and name it.")


def main(output: str, *assets: str) -> None:
    texts = {Path(path).name: Path(path).read_text(encoding="utf-8") for path in assets}
    check_notices(texts["notices.txt"])
    texts["vega.js"] = vl_convert.javascript_bundle(vl_version=VEGA_LITE)  # type: ignore[call-arg]
    Path(output).write_text(
        '#include "evenhand/report/assets.hpp"\n\nnamespace evenhand::report::assets {\n'
        + "".join(definition(name, text) for name, text in texts.items())
        + "}\n"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
