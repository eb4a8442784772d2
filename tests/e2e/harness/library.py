"""Does with libllama what none of its programs does. `decode_in_libllama.py` is the process."""

import json
import sys
from pathlib import Path

import numpy as np

from tools import deps, llama, models
from tools.paths import PLUGIN

# Where each host keeps its libraries.
_HOSTS = {"llama.cpp": "lib", "llama-cpp-python": "llama_cpp/lib"}


def job(model, sizes, rope_base=0, flash=None):
    """One context, which decodes made-up tokens in batches of these sizes.

    A model with an encoder first encodes as many as the first batch has.
    """
    path = models.get(model) if isinstance(model, str) else model
    return {"model": str(path), "sizes": sizes, "rope_base": rope_base, "flash": flash}


def decode(host, *stages, threads=False, settings=None, package="llama.cpp"):
    """Returns the `Run`, and each job's raw logits with a row per token.

    A stage is a list of jobs that live together and take turns, or with `threads` run at once. Its jobs
    share their models, which are freed before the next stage.
    """
    plan = {
        "libraries": str(deps.require(package) / _HOSTS[package]),
        "newer": package != "llama.cpp",
        "plugin": str(PLUGIN) if host.plugin else None,
        "device": llama.DEVICE,
        "stages": stages,
        "threads": threads,
    }
    command = [sys.executable, Path(__file__).parents[1] / "decode_in_libllama.py", json.dumps(plan)]
    process = host.spawn(command, llama.plugin_variables(settings or {}))
    run = process.finish()
    logits = []
    for stage_index, stage in enumerate(stages):
        for index, done in enumerate(stage):
            path = process.folder / f"logits-{stage_index}-{index}"
            logits.append(np.fromfile(path, np.float32).reshape(sum(done["sizes"]), -1))
            path.unlink()
    return run, logits


def log_probabilities(logits):
    return logits - np.logaddexp.reduce(logits.astype(np.float64), axis=1, keepdims=True)
