"""A script that was written for the in-tree backend. `test_python_hosts.py` has the hosts that contain it."""

import re

from tests.e2e.harness.command import command, completion
from tools import models
from tools.paths import ROOT

HONOURED = {
    "DEVICE": "CPU",
    "CACHE_DIR": "cache",
    "COMPILED_MODEL_CACHE_DIR": "cache",
    "LOG_UNSUPPORTED_OPS": 2,
    **dict.fromkeys(["PROFILING", "DUMP_CGRAPH", "DUMP_IR", "DEBUG_INPUT", "DEBUG_OUTPUT"], 0),
}
ACCEPTED = {
    "PREFILL_CHUNK_SIZE": 256,
    "NPU_COMPILE_CONFIG": "optimization-level=3",
    "SPILL_DIR": "spill",
    "REQUANT_KQUANT": "native",
    "MANUAL_GQA_ATTN": 0,
    **dict.fromkeys(
        ["STATEFUL_EXECUTION", "DISABLE_CACHE", "DISABLE_KV_SLICE", "DISABLE_KV_STATE_RELAYOUT"], 1
    ),
    **dict.fromkeys(
        ["MEMORY_OPTIMIZE", "REDUCE_COMPILE_MEM", "RELEASE_WEIGHTS", "PRINT_CGRAPH_TENSOR_ADDRESS"], 1
    ),
}


def test_each_setting_is_honoured_or_gets_one_line(openvino):
    run = command(openvino, "run", "--", *completion(models.get("llama-f32")), settings=HONOURED | ACCEPTED)
    run.assert_whole()
    told = re.findall(r"GGML_OPENVINO_(\w+) is not (\w+)", run.log)
    assert sorted(name for name, _ in told) == sorted(ACCEPTED)
    assert {verdict for _, verdict in told} == {"needed", "supported"}


def test_the_manual_names_each():
    page = (ROOT / "docs/moving.md").read_text()
    assert [name for name in HONOURED | ACCEPTED if f"`{name}`" not in page] == []
