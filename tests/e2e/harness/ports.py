"""Reads what `DEBUG_INPUT` and `DEBUG_OUTPUT` log."""

import re
from dataclasses import dataclass

_LINE = re.compile(r"port (\d+) of (\d+): (\w+) t\d+ '(.*)' .* at (\w+)")


@dataclass(frozen=True)
class Port:
    index: int
    count: int
    role: str
    name: str
    address: str


def ports(run, side="input"):
    """Those of every graph that ran, in order."""
    lines = (_LINE.search(line) for line in run.messages if line.startswith(f"{side} port "))
    return [Port(int(line[1]), int(line[2]), *line.group(3, 4, 5)) for line in lines]
