"""Holds the files of src/ to the architecture: what each folder may include, and what it may name."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from tools.paths import ROOT

_CORE = {"base", "os", "host", "graph", "formats", "kernels", "lower", "store", "runtime", "openvino"}

# Beside its own headers, the C++ standard library's and fmt.
ALLOWED = {
    "os": {"cpuinfo_x86.h", "boost"},
    "base": {"os", "xxhash.h"},
    "host": {"base", "os"},
    "graph": {"base", "host"},
    "formats": {"base"},
    "kernels": {"base", "os", "formats", "immintrin.h", "boost"},
    "lower": {"base", "graph", "formats", "openvino"},
    "store": {"base", "os"},
    "runtime": _CORE | {"nlohmann"},
    "targets/cpu": _CORE | {"nlohmann"},
    "targets/device": _CORE,
    "backend": {"base", "os", "host", "formats", "runtime"},
    "preload": {"base", "os"},
    "cli": {"base", "os", "store", "nlohmann", "CLI"},
}

# The one place that picks a target, and all that it may see of each.
_CHOOSER = "backend/targets.cpp"
_TARGET_HEADER = re.compile(r"targets/\w+/target\.h")

_KNOWN = {name.partition("/")[0] for names in (ALLOWED, *ALLOWED.values()) for name in names}
_INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)')
_TARGET_NAME = re.compile(r"\b(TargetKind|target_for|dynamic_cast|dynamic_pointer_cast)\b|\b(cpu|device)::")
_TYPE = re.compile(r"(?:struct|class|enum class) ([A-Z]\w*) (?::.*)?\{")


def _layer_of(name: str) -> str:
    return "/".join(name.split("/")[: 2 if name.startswith("targets/") else 1])


def _may_include(file: str, bracket: str, header: str) -> bool:
    layer, other = _layer_of(file), _layer_of(header)
    if ".." in header or header.startswith(("ggml", "llama")):
        return False
    if bracket == "<" and header.partition("/")[0] not in _KNOWN:
        is_standard = "." not in header and header != "csignal"
        return is_standard or other == "fmt" or layer == "os"
    if header == "os/posix.h":
        return layer == "os"
    return other in {layer, *ALLOWED[layer]} or (file == _CHOOSER and bool(_TARGET_HEADER.fullmatch(header)))


def _faults(file: str, lines: list[str]) -> Iterator[str]:
    layer = _layer_of(file)
    if layer not in ALLOWED:
        yield f"src/{file}: {layer} has no row in tools/layers.py"
        return
    if not next((line for line in lines if line not in ("", "#pragma once")), "").startswith("// "):
        yield f"src/{file}: it must open with a comment on its job"
    for number, line in enumerate(lines, 1):
        if (include := _INCLUDE.match(line)) and not _may_include(file, include[1], include[2]):
            yield f"src/{file}:{number}: {layer}/ may not include {include[2]}"
        if layer in ("lower", "runtime") and (named := _TARGET_NAME.search(line.replace("ov::device::", ""))):
            yield f"src/{file}:{number}: {layer}/ knows no target, so it may not use {named[0]}"


def violations(source: Path) -> Iterator[str]:
    definers = defaultdict(set)
    for path in sorted(path for path in source.rglob("*") if path.suffix in (".h", ".cpp")):
        file, lines = path.relative_to(source).as_posix(), path.read_text().splitlines()
        yield from _faults(file, lines)
        for definition in filter(None, map(_TYPE.match, lines)):
            definers[definition[1]].add(f"src/{file}")
    for name, files in definers.items():
        if len(files) > 1:
            yield f"{' and '.join(sorted(files))}: the name {name} may mean only one type"


if __name__ == "__main__":
    sys.exit("\n".join(violations(ROOT / "src")) or None)
