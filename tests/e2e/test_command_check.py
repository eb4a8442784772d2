"""`ggml-openvino check`."""

import shlex

import pytest

from tests.e2e.harness import kl_limit
from tests.e2e.harness.command import command, report
from tests.e2e.harness.renaming import renaming_preload
from tools import llama, models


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


def test_logits_that_differ_fail_it(openvino, tmp_path):
    # This host gives its CPU backend another model.
    real = shlex.quote(str(llama.program("llama-perplexity")))
    script = tmp_path / "llama-perplexity"
    script.write_text(
        f'#!/bin/sh\ncase "$*" in *"-dev none"*) set -- "$@" --rope-freq-base 5; esac\nexec {real} "$@"\n'
    )
    script.chmod(0o700)
    text = command(openvino, "check", "--llama-cpp", tmp_path, models.get("llama-f32"), status=1).stdout
    assert "OVER the limit of 0.0005" in text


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
