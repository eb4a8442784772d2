"""Runs `generate_in_llama_cpp_python.py` in one of the builds of llama-cpp-python."""

import shutil
import sys
from pathlib import Path

import numpy as np

from tests.e2e.harness.command import COMMAND
from tools import deps, models
from tools.paths import PLUGIN, ROOT

RUN = (COMMAND, "run", "--")


def in_tree_libraries():
    """What the in-tree backend's users put on the loader's path."""
    folders = (("in-tree", "lib"), ("openvino", "openvino/libs"), ("opencl", "lib"))
    return {"LD_LIBRARY_PATH": ":".join(str(deps.require(name) / folder) for name, folder in folders)}


def generate(host, build, model, *options, wrapper=(), variables=None):
    """Returns log-probabilities, and the `Run`."""
    deps.require("llama-cpp-python-imports")
    package = host.folder / "ggml_openvino"
    if not package.exists():
        shutil.copytree(ROOT / "python/ggml_openvino", package)
        (package / PLUGIN.name).symlink_to(PLUGIN)
    output = host.folder / "logits.npy"
    script = Path(__file__).parents[1] / "generate_in_llama_cpp_python.py"
    words = [*wrapper, sys.executable, script, models.get(model), output, *options]
    run = host.spawn(
        words, {"PYTHONPATH": f"{deps.require(build)}:{host.folder}"} | (variables or {})
    ).finish()
    return np.load(output), run
