"""`ggml-openvino bench`. `tests/unit/cli/bench_test.cpp` has its arithmetic and its advice."""

import re
import shlex
from statistics import median

import pytest

from tests.e2e.harness.command import COMMAND, command, report
from tools import llama, models
from tools.paths import ROOT

MODEL = "llama-f32"
SHORT = ("--prompt-tokens", 32, "--answer-tokens", 4)


def test_both_sides_take_turns_even_in_a_shell_under_run(openvino):
    words = ("bench", "--rounds", 2, *SHORT, models.get(MODEL), "-dev", "OPENVINO0", "-t", 1)
    found = report(openvino, "run", "--", COMMAND, *words)
    [ours] = [each for each in found["with"] if each["device"] == "CPU"]
    assert (found["prompt_tokens"], found["answer_tokens"], found["threads"]) == (32, 4, 1)
    pairs = zip(
        *(side["prompt_tokens_per_second"]["samples"] for side in (ours, found["without"])), strict=True
    )
    assert ours["ratios"]["prompt"] == pytest.approx(median(a / b for a, b in pairs))
    assert (ours["error"], ours["refused_ops"]) == (None, [])
    # The stock build has no SIMD.
    assert found["host_lacks_simd"]
    assert "flatter" in found["warnings"][0]
    stats = report(openvino, "cache", "stats")
    assert stats["hits"] >= 2 * stats["misses"] > 0


def test_a_report_is_markdown_with_no_personal_path(openvino, tmp_path):
    folder = tmp_path / "Jo O'Private" / "secret plans"
    folder.mkdir(parents=True)
    model = folder / "a ``` b.gguf"
    model.symlink_to(models.get(MODEL))
    words = (
        "bench",
        "--device",
        "CPU",
        "--cache-dir",
        folder / "jo",
        model,
        "--report",
        "--rounds",
        1,
        *SHORT,
    )
    run = command(
        openvino, *words, "--api-key", "secret", "--llama-cpp", llama.program("llama-server").parent
    )
    assert re.findall(r"^### (\w+)$", run.stdout, re.MULTILINE) == ["bench", "doctor", "check"]
    assert "````text\nModel:      .../a ``` b.gguf\n" in run.stdout
    assert re.search(r"^Plug-in on CPU( +[\d.]+ +[\d.]+x){3}$", run.stdout, re.MULTILINE)
    assert "Runs whole:     yes" in run.stdout
    assert "can load the plug-in" in run.stdout
    assert not re.search(rf"Private|secret|/jo|{re.escape(str(ROOT))}|\s/\w", run.stdout)
    assert "[4/4] round 1, with the plug-in on CPU" in run.messages


def test_a_device_that_fails_is_reported_and_not_recommended(openvino):
    words = ("bench", "--device", "GPU.99", "--rounds", 1, *SHORT, models.get(MODEL))
    found = report(openvino, *words, status=1)
    assert "no such device" in found["with"][0]["error"]
    assert found["recommendation"]["device"] is None


def test_a_host_that_always_has_the_plugin_is_no_baseline(openvino, tmp_path):
    script = tmp_path / "llama-server"
    script.write_text(f'#!/bin/sh\nexec {shlex.quote(str(COMMAND))} run -- llama-server "$@"\n')
    script.chmod(0o700)
    run = command(openvino, "bench", "--llama-cpp", tmp_path, models.get(MODEL), status=2)
    assert "nothing to compare with" in run.log
