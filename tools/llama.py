"""Runs the stock llama.cpp's programs, with or without the plug-in."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tools import deps

DEVICE = "OPENVINO0"

Counters = dict[str, Any]

# What could make a host load a backend, or take options, that its caller did not ask for.
_AMBIENT = ("GGML_", "LLAMA_", "LD_LIBRARY_PATH")


def program(name: str) -> Path:
    return deps.require("llama.cpp") / "bin" / name


def clean_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not name.startswith(_AMBIENT)}


def plugin_variables(settings: Mapping[str, object]) -> dict[str, str]:
    """Spells out the plug-in's settings: `{"DEVICE": "GPU"}` is `GGML_OPENVINO_DEVICE=GPU`."""
    return {f"GGML_OPENVINO_{name}": str(value) for name, value in settings.items()}


def read_counters(stats: Path) -> Counters:
    """The contents of a `GGML_OPENVINO_STATS` file; empty if the plug-in wrote none."""
    text = stats.read_text() if stats.exists() else ""
    return dict(json.loads(text)) if text else {}
