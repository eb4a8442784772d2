"""Does with libllama what none of its programs does. `decode_in_libllama.py` is the process."""

import json
import sys
from pathlib import Path

import numpy as np

from tests.e2e.harness.logits import kl_divergence
from tools import deps, llama, models
from tools.paths import PLUGIN

STOCK_HOST, NEWER_HOST = "llama.cpp", "llama-cpp-python"
# Where each host keeps libllama.
_HOSTS = {STOCK_HOST: "lib/libllama.so.0", NEWER_HOST: "llama_cpp/lib/libllama.so"}

# A prompt that outgrows every window and every indexer's choice, single tokens, a second prompt and single
# tokens again.
BATCHES = [75, *32 * [1], 21, *32 * [1]]


def job(model, sizes, rope_base=0, flash=None, *, cache=("f16", "f16"), unified=False, embeddings=False):
    """One context, which decodes made-up tokens in batches of these sizes.

    A size may be a list, with a count for each sequence. A model with an encoder first encodes as many tokens
    as the first batch has. `cache` has the types of keys and values, and `unified` puts all sequences into
    one. With `embeddings`, those take the place of the logits.
    """
    path = models.get(model) if isinstance(model, str) else model
    return {
        "model": str(path),
        "batches": [size if isinstance(size, list) else [size] for size in sizes],
        "rope_base": rope_base,
        "flash": flash,
        "cache": cache,
        "unified": unified,
        "embeddings": embeddings,
    }


def start_driver(host, script, package=STOCK_HOST, settings=None, **plan):
    """Starts a script that is built on `libllama.py`, and returns the `Process`.

    Its one argument is JSON: the plan, and the `library`, `newer`, `plugin` and `device` to open.
    """
    plan |= {
        "library": str(deps.require(package) / _HOSTS[package]),
        "newer": package == NEWER_HOST,
        "plugin": str(PLUGIN) if host.plugin else None,
        "device": llama.DEVICE,
    }
    command = [sys.executable, Path(__file__).parents[1] / script, json.dumps(plan)]
    return host.spawn(command, llama.plugin_variables(settings or {}))


def decode(host, *stages, threads=False, settings=None, package=STOCK_HOST):
    """Returns the `Run`, and each job's raw logits with a row per token.

    A stage is a list of jobs that live together and take turns, or with `threads` run at once. Its jobs
    share their models, which are freed before the next stage.
    """
    process = start_driver(host, "decode_in_libllama.py", package, settings, stages=stages, threads=threads)
    run = process.finish()
    logits = []
    for stage_index, stage in enumerate(stages):
        for index, done in enumerate(stage):
            path = process.folder / f"logits-{stage_index}-{index}"
            logits.append(np.fromfile(path, np.float32).reshape(sum(map(sum, done["batches"])), -1))
            path.unlink()
    return run, logits


def log_probabilities(logits):
    return logits - np.logaddexp.reduce(logits.astype(np.float64), axis=1, keepdims=True)


def compare_decoding(openvino, ggml, task, package, settings=None):
    """Does a job with the plug-in and without. Returns the KL divergence and the plug-in's `Run`.

    It is the worse of that over prompts and that over single tokens, so that neither hides the other.
    """
    _, [expected] = decode(ggml, [task], package=package)
    run, [actual] = decode(openvino, [task], package=package, settings=settings)
    expected, actual = log_probabilities(expected), log_probabilities(actual)
    # A model that says little, or always the same, would agree with anything.
    assert kl_divergence(expected[1:], expected[:-1]) > 0.3

    single = np.array([max(counts) == 1 for counts in task["batches"] for _ in range(sum(counts))])
    kl = np.max([kl_divergence(expected[rows], actual[rows]) for rows in (single, ~single)])
    print(f"worst KL divergence: {kl:.6f}")
    return kl, run
