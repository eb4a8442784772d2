"""Models for the demo, the tests and the benchmark, made on demand into `.deps/models/`."""

from tools.models.catalog import FORMATS, NAMES, get
from tools.models.designs import ARCHITECTURES, MICRO, SMALL
from tools.models.large_designs import LARGE

DESIGNS = ARCHITECTURES | SMALL | LARGE | MICRO

__all__ = ["ARCHITECTURES", "DESIGNS", "FORMATS", "NAMES", "SMALL", "get"]
