"""The rules that tests/unit/lower cannot reach, since it links the stock ggml."""

import sys
from pathlib import Path

import numpy as np
import pytest

from tests.e2e.harness import Host, Run
from tests.e2e.harness.renaming import RenamingHost
from tools import deps, llama
from tools.paths import PLUGIN

pytestmark = pytest.mark.newest


def compute(host: Host, target: str = "cpu") -> tuple[dict[str, np.ndarray], Run]:
    output = host.folder / "results.npz"
    script = Path(__file__).with_name("compute_in_newer_ggml.py")
    libraries = deps.require("llama-cpp-python") / "llama_cpp" / "lib"
    command = [sys.executable, script, libraries, output, *([PLUGIN] if host.plugin else [])]
    run = host.spawn(command, llama.plugin_variables({"TARGET": target})).finish()
    return dict(np.load(output)), run


@pytest.mark.parametrize("target", ["cpu", "portable", "static"])
def test_agree_with_the_cpu_backend(openvino: Host, ggml: Host, target: str) -> None:
    expected, _ = compute(ggml)
    actual, run = compute(openvino, target)
    assert run.counters["graphs_run"] == len(expected) > 0
    for case, values in expected.items():
        np.testing.assert_allclose(actual[case], values, rtol=1e-5, atol=1e-5, err_msg=case)


def test_all_pass_their_proofs(tmp_path: Path) -> None:
    results, run = compute(RenamingHost(tmp_path, {}, package="llama-cpp-python", untested=True))
    assert run.counters["graphs_run"] == len(results) > run.counters["ops_proved"] >= 20
