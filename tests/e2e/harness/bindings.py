"""Runs scripts in the Python packages that hold a ggml."""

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


def start_script(host, packages, script, *arguments, wrapper=(), variables=None):
    """Starts one of the tests' scripts, where it can import these packages and the plug-in's module."""
    deps.require("llama-cpp-python-imports")
    module = host.folder / "ggml_openvino"
    if not module.exists():
        shutil.copytree(ROOT / "python/ggml_openvino", module)
        for binary in (PLUGIN, COMMAND):
            (module / binary.name).symlink_to(binary)
    path = ":".join(map(str, [*map(deps.require, packages), host.folder]))
    words = [*wrapper, sys.executable, Path(__file__).parents[1] / script, *arguments]
    return host.spawn(words, {"PYTHONPATH": path} | (variables or {}))


def generate(host, build, model, *options, **how):
    """Returns log-probabilities, and the `Run`."""
    output = host.folder / "logits.npy"
    process = start_script(
        host, [build], "generate_in_llama_cpp_python.py", models.get(model), output, *options, **how
    )
    run = process.finish()
    return np.load(output), run
