"""The same binary serves today's ggml, loaded through `ggml_backend_load`."""

import sys
from pathlib import Path

import numpy as np
import pytest

from tests.e2e.harness import TEXT, kl_divergence, kl_limit
from tools import deps, models
from tools.paths import PLUGIN

pytestmark = pytest.mark.newest


def score(host, model):
    deps.require("llama-cpp-python-imports")
    output = host.folder / "logits.npy"
    script = Path(__file__).with_name("score_in_llama_cpp_python.py")
    command = [sys.executable, script, models.get(model), TEXT, output, *([PLUGIN] if host.plugin else [])]
    run = host.spawn(command, {"PYTHONPATH": str(deps.require("llama-cpp-python"))}).finish()
    return np.load(output), run


@pytest.mark.parametrize(
    "model",
    ["smollm2-q8_0", *(pytest.param(f"{family}-f32", marks=pytest.mark.full) for family in models.SMALL)],
)
def test_runs_whole_and_agrees_with_the_cpu_backend(openvino, ggml, model):
    reference, _ = score(ggml, model)
    actual, run = score(openvino, model)
    run.assert_whole()
    assert kl_divergence(reference, actual) <= kl_limit(model)
