"""Weights and KV caches in every format run whole, and agree with ggml's CPU backend."""

import re
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.e2e.harness import MODES, TEXT, kl_divergence, kl_limit
from tests.e2e.harness.matrix import every_target_in_full, matrix, without_kernels
from tools import deps, models
from tools.models.formats import NEWER, STOCK, write_in_formats
from tools.paths import BUILD, PLUGIN


@pytest.fixture
def in_formats(tmp_path):
    def in_formats(family, *forms):
        path = tmp_path / f"{family}.gguf"
        write_in_formats(models.get(f"{family}-f32"), forms, path)
        return path

    return in_formats


def formats_loaded(run):
    return {name.lower() for name in re.findall(r"- type +(\w+): +\d+ tensors", run.log)} - {"f32"}


def assert_agrees(result, family, forms):
    result.run.assert_whole()
    assert formats_loaded(result.run) == set(forms)
    assert result.kl <= kl_limit(f"{family}-quantized")


@matrix("family, mode", ["llama", "qwen3moe"], MODES, everyday=[("llama", "flash"), ("llama", "single")])
def test_all_formats_in_one_model(compare, in_formats, family, mode):
    assert_agrees(compare(in_formats(family, *STOCK), *MODES[mode]), family, STOCK)


@without_kernels
@pytest.mark.parametrize("family", ["llama", pytest.param("qwen3moe", marks=pytest.mark.full)])
def test_all_formats_as_constants(compare, in_formats, family):
    assert_agrees(compare(in_formats(family, *STOCK)), family, STOCK)


@matrix("family, mode, form", ["llama", "qwen3moe"], ["flash", "single"], STOCK, everyday=[])
def test_each_format(compare, in_formats, family, mode, form):
    assert_agrees(compare(in_formats(family, form), *MODES[mode]), family, [form])


@every_target_in_full
@matrix("kv, mode", ["q4_1", "q5_0", "q5_1", "iq4_nl"], MODES, everyday=[("iq4_nl", "flash")])
def test_kv_caches(compare, kv, mode):
    # Without flash attention, llama.cpp quantizes only the keys.
    result = compare("llama-f32", *MODES[mode], "-ctk", kv, "-ctv", "f16" if mode == "plain" else kv)
    result.run.assert_whole()
    assert f"K ({kv})" in result.run.log
    assert result.kl <= kl_limit("llama-f32", kv="q4_0")


@pytest.mark.full
@pytest.mark.parametrize("forms", [NEWER, NEWER + STOCK], ids=["its own", "all"])
def test_formats_of_the_newer_host(openvino, ggml, in_formats, forms):
    deps.require("llama-cpp-python-imports")
    model = in_formats("llama", *forms)

    def score(host, *plugin):
        script = Path(__file__).with_name("score_in_llama_cpp_python.py")
        command = [sys.executable, script, model, TEXT, host.folder / "logits.npy", *plugin]
        run = host.spawn(command, {"PYTHONPATH": str(deps.require("llama-cpp-python"))}).finish()
        return np.load(host.folder / "logits.npy"), run

    (expected, _), (actual, run) = score(ggml), score(openvino, PLUGIN)
    run.assert_whole()
    assert formats_loaded(run) == set(forms)
    kl = kl_divergence(expected, actual)
    print(f"mean KL divergence: {kl:.6f}")
    assert kl <= kl_limit("llama-quantized")


@pytest.mark.full
@pytest.mark.parametrize("program", ["test-kernels", "test-kernels-emulated"])
def test_kernels_read_and_write_as_the_newer_host_does(ggml, program):
    library = deps.require("llama-cpp-python") / "llama_cpp/lib/libggml-base.so.1"
    run = ggml.spawn(
        [BUILD / program, "--gtest_filter=*AsTheHostDoes*"], {"LD_PRELOAD": str(library)}
    ).finish()
    passed = re.findall(r"OK \] .*DecodesAsTheHostDoes/(\w+)", run.stdout)
    assert {name.lower() for name in passed} == {*NEWER, *STOCK} - {"f8_e4m3"}  # It has no blocks.
