"""What an NPU would run, on the CPU device: few programs that hold no weights, with ggml's results."""

import re
import shutil
from pathlib import Path

import gguf
import numpy as np
import pytest

from tests.e2e.harness import Host, kl_divergence, kl_limit
from tests.e2e.harness.answers import HYBRID, LLAMA, converse, mixed_requests
from tests.e2e.harness.command import command, report
from tests.e2e.harness.library import BATCHES, compare_decoding, decode, job
from tests.e2e.harness.matrix import matrix
from tools import models
from tools.models import ARCHITECTURES
from tools.npu import AS_FOR_NPU

MOE = "qwen3moe-f32"
GENERATORS = [name for name, design in ARCHITECTURES.items() if design.role in ("decoder", "encoder-decoder")]


@pytest.fixture
def npu(tmp_path):
    host = Host(tmp_path / "npu", plugin=True, target="static")
    host.settings |= AS_FOR_NPU
    return host


@matrix("family, form", GENERATORS, ["q8_0"], everyday=[(family, "q8_0") for family in ("llama3", "gptoss")])
def test_architectures(npu, ggml, family, form):
    model = f"{family}-{form}"
    kl, run = compare_decoding(npu, ggml, job(model, BATCHES, flash=True), ARCHITECTURES[family].host)
    assert run.in_f16
    assert kl <= kl_limit(model, in_f16=True)
    assert run.counters["refused_ops"] == {}
    assert run.counters["bytes_banked"] > 0


@matrix(
    "model, slots, kv",
    [LLAMA, MOE, HYBRID],
    [2, 8],
    ["--kv-unified", "--no-kv-unified"],
    everyday=[(LLAMA, 2, "--no-kv-unified")],
)
def test_after_warm_no_mix_of_requests_needs_a_program(npu, ggml, model, slots, kv):
    flags = ("-c", 1024 if slots == 2 else 4096, "-np", slots, kv)
    compiled = report(npu, "warm", models.get(model), *flags)["compiled"]
    assert model != LLAMA or compiled <= 12

    expected, _ = converse(ggml, model, mixed_requests, *flags)
    actual, run = converse(npu, model, mixed_requests, *flags, settings={"COMPILED_MODEL_CACHE_ONLY": 1})
    assert (run.counters["compiles"], run.counters["refused_ops"]) == (0, {})
    assert kl_divergence(expected, actual) <= kl_limit(model, in_f16=True)


def test_models_of_one_shape_share_their_programs_and_keep_their_own_weights(npu, ggml, tmp_path):
    twins = [models.get("llama-q4_0"), Path(shutil.copy(models.get("llama-q4_0"), tmp_path / "twin.gguf"))]
    for tensor in gguf.GGUFReader(twins[1], "r+").tensors:
        if "ffn_down" in tensor.name:
            tensor.data[:] = tensor.data[::-1].copy()
            tensor.data.flush()
    _, expected = decode(ggml, [job(model, [20, 1]) for model in twins])
    cold, [first] = decode(npu, [job(twins[0], [20, 1])])
    warm, [again, second] = decode(npu, [job(model, [20, 1]) for model in twins])
    assert (warm.counters["compiles"], warm.counters["disk_hits"]) == (0, cold.counters["compiles"])
    assert np.array_equal(again, first)
    assert np.abs(second - expected[1]).mean() < np.abs(second - expected[0]).mean() / 10


def test_all_programs_share_one_copy_of_the_weights(npu):
    model = models.get("llama-q4_0")
    run, _ = decode(npu, [job(model, [200, 1, 1200, 1])])
    matrices = [each for each in gguf.GGUFReader(model).tensors if len(each.shape) == 2]
    offloaded = sum(each.n_bytes for each in matrices if each.name != "token_embd.weight")
    assert run.counters["compiles"] >= 8
    assert offloaded <= run.counters["bytes_banked"] <= 1.3 * offloaded
    assert run.counters["bytes_hashed"] == 0


def test_the_cache_is_handed_over_in_whole_pages_where_it_lies(npu):
    run, _ = decode(npu, [job(LLAMA, [300, 1])], settings={"DEBUG_INPUT": 1})
    caches = re.findall(r"input port \d+ of \d+: state .*cache_[kv].* at (0x\w+)", run.log)
    assert caches
    assert all(int(address, 16) % 4096 == 0 for address in caches)


@pytest.mark.parametrize("cache", ["f16", "q8_0"])
def test_a_token_sends_no_more_of_the_cache_than_its_new_rows(npu, cache):
    def staged(tokens):
        run, _ = decode(npu, [job(LLAMA, [100, *tokens * [1]], flash=True, cache=(cache, cache))])
        return run.counters["bytes_staged"]

    # Each of four layers has 512 bytes of new rows, and RoPE's tables of at most as many.
    assert staged(11) - staged(1) <= 10 * 4 * 2 * 512


def test_doctor_mentions_the_weights_that_an_npu_prefers(openvino):
    def advice(**settings):
        run = command(openvino, "doctor", settings={"DEVICE": "NPU", **settings}, status=1)
        return [line for line in run.stdout.splitlines() if line.startswith("NPU:")]

    [line] = advice()
    assert "GGML_OPENVINO_REQUANTIZE" in line
    assert advice(REQUANTIZE="int4") == []
