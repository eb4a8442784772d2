"""The accuracy limits, from the header in which they stand."""

import re

from tools.paths import ROOT

_ROWS = re.findall(
    r"/// (.+)\ninline constexpr double (\w+) = ([\d.]+);", (ROOT / "src/cli/accuracy_limits.h").read_text()
)

# By their names there, and by the cases that they are for.
LIMITS: dict[str, float] = {name: float(value) for _, name, value in _ROWS}
CASES: dict[str, str] = {case: value for case, _, value in _ROWS}
