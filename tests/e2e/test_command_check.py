"""`ggml-openvino check`."""

import shlex
from dataclasses import replace

import pytest

from tests.e2e.harness import kl_limit
from tests.e2e.harness.command import command, report
from tests.e2e.harness.editing import edited
from tests.e2e.harness.renaming import renaming_preload
from tools import llama, models
from tools.models import seeded


@pytest.mark.parametrize(
    ("model", "kv"),
    [
        ("llama-f32", "f16"),
        pytest.param("llama-f32", "q8_0", marks=pytest.mark.full),
        pytest.param("llama-q4_k_m", "f16", marks=pytest.mark.full),
        pytest.param("qwen3moe-q4_k_m", "f16", marks=pytest.mark.full),
    ],
)
def test_a_model_that_runs_whole_passes_under_the_manuals_limit(openvino, model, kv):
    found = report(openvino, "check", models.get(model), "-fa", "on", "-ctk", kv, "-ctv", kv)
    assert (found["whole"], found["graph_splits"], found["fallbacks"]) == (True, 2, [])
    # Exactly 0 would mean that one backend ran twice.
    assert 0 < found["mean_kl"] <= found["kl_limit"] == kl_limit(model, kv=kv)
    assert found["positions"] == 63
    assert not openvino.cache.exists()


def test_an_op_that_falls_back_is_named_with_its_reason(openvino, tmp_path):
    variables = {"LD_PRELOAD": renaming_preload(tmp_path, {"SWIGLU": "SWIGLX"})}
    found = report(openvino, "check", models.get("llama-f32"), variables=variables, status=1)
    assert (found["whole"], found["accurate"]) == (False, True)
    assert found["graph_splits"] > 2
    [fallback] = found["fallbacks"]
    assert fallback["op"].startswith("SWIGLX(f32")
    assert "rule" in fallback["reason"]


def skewed_host(folder, flags):
    """A llama.cpp that gives its CPU backend another model."""
    for name in ("llama-perplexity", "llama-server", "llama-quantize"):
        real = shlex.quote(str(llama.program(name)))
        (folder / name).write_text(
            f'#!/bin/sh\ncase "$*" in *"-dev none"*) set -- "$@" {flags}; esac\nexec {real} "$@"\n'
        )
        (folder / name).chmod(0o700)
    return "--llama-cpp", folder


def test_logits_that_differ_fail_it(openvino, tmp_path):
    host = skewed_host(tmp_path, "--rope-freq-base 5")
    text = command(openvino, "check", *host, models.get("llama-f32"), status=1).stdout
    assert "OVER the limit of 0.0005" in text
    assert "the plug-in is OFF" in text


def reranker(folder):
    def classifier(design):
        return {"cls.weight": (design.width, design.width), "cls.output.weight": (1, design.width)}

    bert = models.ARCHITECTURES["bert"]
    design = replace(bert, ends=(*bert.ends, classifier), extra={**bert.extra, "pooling_type": 4})
    seeded.write_f32(design, folder / "reranker.gguf")
    return folder / "reranker.gguf"


@pytest.mark.parametrize(
    ("model", "flags", "compared"),
    [
        ("bert-f32", [], "embeddings"),
        (reranker, [], "scores"),
        pytest.param(reranker, ["--pooling", "rank"], "scores", marks=pytest.mark.full),
        pytest.param("minilm-q8_0", [], "embeddings", marks=pytest.mark.full),
        pytest.param("bert-f32", ["--pooling", "none"], "embeddings", marks=pytest.mark.full),
        pytest.param(
            "llama-f32", ["--embeddings", "--pooling", "last"], "embeddings", marks=pytest.mark.full
        ),
    ],
)
def test_vectors_and_scores_are_compared(openvino, tmp_path, model, flags, compared):
    path = model(tmp_path) if callable(model) else models.get(model)
    found = report(openvino, "check", path, *flags)
    assert (found["compared"], found["whole"], found["from_f32"]) == (compared, True, None)
    assert 0 < found["mean_kl"] <= found["kl_limit"]


@pytest.mark.full
def test_vectors_and_scores_that_differ_fail_it(openvino, tmp_path):
    host = skewed_host(tmp_path, "--override-kv bert.attention.layer_norm_epsilon=float:2")
    for path in (models.get("bert-f32"), reranker(tmp_path)):
        assert not report(openvino, "check", *host, path, status=1)["accurate"]


def test_activations_that_overflow_in_ggml_are_not_held_against_the_plugin(openvino, tmp_path):
    # ggml gives an F16 matmul its activations in f16.
    with edited("llama-f16", tmp_path / "loud.gguf") as tensors:
        tensors["blk.1.ffn_gate.weight"][...] *= 400
        tensors["blk.1.ffn_up.weight"][...] *= 400
    found = report(openvino, "check", tmp_path / "loud.gguf", "-ub", 16)
    assert (found["accurate"], found["mean_kl"], found["from_f32"]["ggml"]) == (True, None, None)
    assert 0 < found["from_f32"]["plugin"] <= kl_limit("llama-f16")


def test_a_missing_model_or_program_is_an_error(openvino, tmp_path):
    assert "'x.gguf' is no GGUF file" in command(openvino, "check", "x.gguf", status=2).log
    model = models.get("llama-f32")
    assert "--llama-cpp" in command(openvino, "check", model, "--llama-cpp", tmp_path, status=2).log


def test_a_bad_model_or_flag_is_named(openvino, tmp_path):
    (tmp_path / "x.gguf").write_text("not a model, though long enough for a header")
    assert "is no GGUF file" in command(openvino, "check", tmp_path / "x.gguf", status=2).log
    assert "--no-such" in command(openvino, "check", models.get("llama-f32"), "--no-such", status=2).log


def test_flags_that_leave_the_plugin_out_are_an_error(openvino):
    run = command(openvino, "check", models.get("llama-f32"), "-dev", "none", status=2)
    assert "computed nothing" in run.log
