"""Where things are in the work tree."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DEPS = (ROOT / ".deps").resolve()  # A link lets work trees share one.
VENV = DEPS / "venv"
BUILD = ROOT / "build"
PLUGIN = BUILD / "libggml-openvino.so"
