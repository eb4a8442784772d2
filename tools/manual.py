"""Rewrites the tables in docs/support.md from the code and from the table of seeded models.

A table stands between `<!-- generated: NAME -->` and `<!-- end -->`. The rest of the page is left alone.
"""

import json
import re
import subprocess
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from tools.errors import ToolError, exit_on_error
from tools.limits import CASES
from tools.models import ARCHITECTURES
from tools.paths import BUILD, ROOT

PAGE = ROOT / "docs/support.md"

_SECTION = re.compile(r"(<!-- generated: (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)
_VIEWS = {"NONE", "VIEW", "RESHAPE", "PERMUTE", "TRANSPOSE"}
_UNIONS = {"f32/half/quantized": "decodable", "f32/half": "float"}


def refreshed(page: str) -> str:
    inventory = _inventory()
    sections = {
        "architectures": _architectures(),
        "formats": _formats(inventory["formats"]),
        "ops": _ops(inventory["rules"]),
        "refused ops": _refused(inventory["rules"], inventory["host_ops"]),
        "limits": _table(("Case", "Limit"), CASES.items()),
    }
    marked = [section[2] for section in _SECTION.finditer(page)]
    if sorted(marked) != sorted(sections):
        raise ToolError(f"{PAGE.name} must mark each of {list(sections)} once, but it marks {marked}")
    return _SECTION.sub(lambda section: f"{section[1]}\n{sections[section[2]]}\n\n{section[3]}", page)


def _inventory() -> dict[str, Any]:
    program = BUILD / "inventory"
    if not program.exists():
        raise ToolError(f"{program} is not built; `make docs` builds it")
    return dict(json.loads(subprocess.run([program], capture_output=True, check=True).stdout))


def _architectures() -> str:
    count = len({design.architecture for design in ARCHITECTURES.values()})
    rows = (
        (d.title + "\\*" * (d.host != "llama.cpp"), f"`{d.architecture}`", d.traits)
        for d in ARCHITECTURES.values()
    )
    table = _table(("Model", "Architecture", "What it tests"), rows)
    return f"{len(ARCHITECTURES)} models cover {count} of llama.cpp's architectures:\n\n{table}"


def _formats(formats: list[dict[str, Any]]) -> str:
    rows = (
        (
            f"`{f['name']}`",
            f["elements"],
            f"{8 * f['bytes'] / f['elements']:g}",
            "yes" if f["writable"] else "",
        )
        for f in sorted(formats, key=lambda f: (-f["bytes"] / f["elements"], f["name"]))
    )
    return _table(("Format", "Block", "Bits per value", "Also written"), rows)


def _ops(rules: list[dict[str, Any]]) -> str:
    """Ops that take the same types share a row."""
    groups = defaultdict(list)
    for rule in rules:
        types = ", ".join(map(_types, rule["sources"])) or "none", _types(rule["result"])
        groups[types].append(f"`{rule['op']}`" + "\\*" * rule["conditional"])
    table = _table(("Ops", "Sources", "Result"), ((", ".join(ops), *types) for types, ops in groups.items()))
    return f"{len(rules)} ops have a rule:\n\n{table}"


def _types(names: list[str]) -> str:
    text = "/".join(name for name in names if name != "optional")
    for union, name in _UNIONS.items():
        text = text.replace(union, name)
    return f"({text})" if "optional" in names else text


def _refused(rules: list[dict[str, Any]], host_ops: list[str]) -> str:
    names = sorted(set(host_ops) - _VIEWS - {rule["op"] for rule in rules})
    return textwrap.fill(", ".join(f"`{name}`" for name in names) + ".", 120)


def _table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [f"| {' | '.join(map(str, row))} |" for row in (head, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(head), *lines[1:]])


def main() -> None:
    PAGE.write_text(refreshed(PAGE.read_text()))


if __name__ == "__main__":
    exit_on_error(main)
