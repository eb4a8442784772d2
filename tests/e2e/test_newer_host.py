"""Whole models that use what ggml 1.0 has added agree with that host's CPU backend."""

import re
from dataclasses import replace

import pytest

from tests.e2e.harness import kl_limit
from tests.e2e.harness.library import BATCHES, NEWER_HOST, compare_decoding, job
from tests.e2e.harness.matrix import every_target_in_full, matrix
from tools import models
from tools.models import parts, seeded
from tools.models.design import Layer
from tools.models.formats import write_in_formats

pytestmark = [every_target_in_full, pytest.mark.newest]

FP8 = "f8_e4m3"
# Three sequences, whose rows interleave in a unified cache. Their lengths differ, so the shorter row lists
# are padded, and some batches leave a sequence out.
SEQUENCES = [[70, 25, 10], *16 * [[1, 1, 1]], [0, 9, 40], *8 * [[1, 0, 1]], *4 * [[0, 1, 0]]]


@pytest.fixture
def check(openvino, ggml):
    def check(task, limit, settings=None):
        kl, run = compare_decoding(openvino, ggml, task, NEWER_HOST, settings)
        run.assert_whole()
        assert kl <= limit
        return run

    return check


@pytest.mark.parametrize("family", ["llama", "qwen3moe"])
def test_fp8_weights(check, tmp_path, family):
    path = tmp_path / "fp8.gguf"
    write_in_formats(models.get(f"{family}-f32"), [FP8], path)
    run = check(job(path, BATCHES), kl_limit(f"{family}-quantized"))
    assert re.search(rf"- type +{FP8}: +\d+ tensors", run.log)


@matrix("family, flash", ["llama", "gptoss"], ["on", "off"], everyday=[("llama", "on"), ("llama", "off")])
def test_fp8_cache(check, family, flash):
    # Without flash attention, llama.cpp quantizes only the keys.
    values = FP8 if flash == "on" else "f16"
    task = job(f"{family}-f32", BATCHES, flash=flash == "on", cache=(FP8, values))
    run = check(task, kl_limit(f"{family}-f32", kv=FP8))
    assert f"K ({FP8})" in run.log
    assert f"V ({values})" in run.log


def test_fp8_cache_with_the_model_s_own_scales(check, tmp_path):
    llama = models.SMALL["llama"]
    path = tmp_path / "scaled.gguf"
    seeded.write_f32(replace(llama, kinds=(Layer(*llama.kinds[0].parts, parts.cache_scales),)), path)
    run = check(job(path, BATCHES, flash=True, cache=(FP8, FP8)), kl_limit("llama-f32", kv=FP8))
    assert f"K ({FP8})" in run.log


@pytest.mark.parametrize(
    ("family", "kv"),
    [
        ("llama", "f16"),
        # Sinks and a window.
        ("gptoss", FP8),
        pytest.param("llama", "q8_0", marks=pytest.mark.full),
        pytest.param("llama", FP8, marks=pytest.mark.full),
        # These add soft-capping, unequal key and value heads, ALiBi and recurrent layers.
        *(
            pytest.param(family, "f16", marks=pytest.mark.full)
            for family in ("gemma2", "deepseek3", "bloom", "qwen35")
        ),
    ],
)
def test_attention_over_row_lists(check, openvino, family, kv):
    task = job(f"{family}-f32", SEQUENCES, flash=True, cache=(kv, kv), unified=True)
    run = check(task, kl_limit(f"{family}-f32", kv=kv), {"DUMP_CGRAPH": 1})
    assert "Flash Attention over K/V rows enabled" in run.log
    # The row lists are the sixth source.
    graphs = "".join(path.read_text() for path in openvino.folder.glob("run-*/ggml-openvino-*.txt"))
    assert re.search(r"= FLASH_ATTN_EXT\(([^,\n]+, ){5}t\d+", graphs)
