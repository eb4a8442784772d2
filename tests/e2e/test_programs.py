"""llama.cpp's programs run whole models on the plug-in, with one compile."""

import json

import pytest

from tests.e2e.harness import serve
from tools.llama import DEVICE

QUESTION = "What is the capital of France?"

each_format = pytest.mark.parametrize(
    "model",
    [
        "smollm2-q4_k_m",
        *(pytest.param(f"smollm2-{form}", marks=pytest.mark.full) for form in ("f16", "q8_0", "q4_0")),
    ],
)


@each_format
def test_completion_answers_with_one_compile(openvino, model):
    run = openvino.run("llama-completion", model, "-cnv", "-st", "-p", QUESTION, "--temp", 0, "-n", 24)
    run.assert_whole()
    assert "Paris" in run.stdout
    assert run.counters["compiles"] == 1


@each_format
def test_server_answers_with_one_compile(openvino, model):
    with serve(openvino, model) as server:
        messages = [{"role": "user", "content": QUESTION}]
        answer = server.post("/v1/chat/completions", messages=messages, temperature=0, max_tokens=24)
    server.run.assert_whole()
    assert "Paris" in answer["choices"][0]["message"]["content"]
    assert server.run.counters["compiles"] == 1


@each_format
def test_bench_measures_the_device(openvino, model):
    run = openvino.run("llama-bench", model, "-dev", DEVICE, "-p", 32, "-n", 8, "-r", 1, "-o", "json")
    run.assert_whole()
    assert [(row["devices"], row["avg_ts"] > 0) for row in json.loads(run.stdout)] == [(DEVICE, True)] * 2


@each_format
def test_simple_compiles_once_without_a_warm_up(openvino, model):
    run = openvino.run("llama-simple", model, "-n", 50, "1, 2, 3, 4, 5, 6, 7,")
    run.assert_whole()
    assert "8, 9, 10" in run.stdout
    assert run.counters["graphs_run"] == 50
    assert run.counters["compiles"] == 1


@pytest.mark.parametrize("flash_attention", ["on", "off"])
def test_one_compile_lasts_while_the_attended_cache_grows(openvino, flash_attention):
    run = openvino.complete("llama-f32", "-fa", flash_attention, tokens=300)
    run.assert_whole()
    assert run.counters["graphs_run"] >= 300
    assert run.counters["compiles"] == 1


@pytest.mark.parametrize(("threads", "batch_threads"), [(1, 2), (2, 1)])
def test_differing_thread_counts_compile_once(openvino, ggml, threads, batch_threads):
    flags = ["-t", threads, "-tb", batch_threads]
    run = openvino.complete("llama-f32", *flags)
    run.assert_whole()
    assert run.stdout == ggml.complete("llama-f32", *flags).stdout
    assert run.counters["compiles"] == 1
