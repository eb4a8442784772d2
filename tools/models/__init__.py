"""GGUF models for the demo, the tests and the benchmark, made on demand into `.deps/models/`."""

from tools.models.catalog import FORMATS, NAMES, get
from tools.models.designs import SMALL

__all__ = ["FORMATS", "NAMES", "SMALL", "get"]
