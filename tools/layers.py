"""Holds each folder of src/ to the includes that the architecture allows."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from tools.paths import ROOT

# Beside its own headers, the system's, fmt and `base`. The table in docs/ARCHITECTURE.md says the same.
ALLOWED = {
    "base": {"xxhash.h"},
    "host": set(),
    "graph": {"host"},
    "kernels": set(),
    "lower": {"graph", "kernels", "openvino", "nlohmann"},
    "store": set(),
    "runtime": {"host", "graph", "kernels", "lower", "store", "openvino", "nlohmann"},
    "backend": {"host", "runtime"},
    "preload": set(),
    "cli": {"store", "nlohmann", "CLI"},
}

_LIBRARIES = {name for names in ALLOWED.values() for name in names}
_INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)')


def _is_allowed(folder: str, bracket: str, header: str) -> bool:
    first = header.partition("/")[0]
    if ".." in header or header.startswith(("ggml", "llama")):
        return False
    if bracket == "<" and first not in _LIBRARIES | ALLOWED.keys():
        return True
    return first in {folder, "base", *ALLOWED[folder]}


def violations(source: Path) -> Iterator[str]:
    for file in sorted(path for path in source.rglob("*") if path.suffix in (".h", ".cpp")):
        name = file.relative_to(source)
        folder = name.parts[0]
        if folder not in ALLOWED:
            yield f"src/{name}: {folder} has no row in tools/layers.py"
            continue
        for number, line in enumerate(file.read_text().splitlines(), 1):
            if (include := _INCLUDE.match(line)) and not _is_allowed(folder, include[1], include[2]):
                yield f"src/{name}:{number}: {folder}/ may not include {include[2]}"


if __name__ == "__main__":
    sys.exit("\n".join(violations(ROOT / "src")) or None)
