"""The models and the steps of llama.cpp's report 27180, where a cached model loaded and could not compute."""

import numpy as np
import pytest

from tests.e2e.harness import MODES, kl_limit, serve
from tests.e2e.harness.library import decode, job
from tests.e2e.harness.matrix import every_target_in_full, matrix
from tests.e2e.harness.ports import ports

pytestmark = every_target_in_full

MODELS = [
    *(
        f"{family}-{form}"
        for family in ("qwen35", "qwen35moe", "qwen3moe")
        for form in ("f32", "q8_0", "q4_k_m")
    ),
    *(
        f"{family}-q4_k_m-{form}-experts"
        for family in ("qwen35moe", "qwen3moe")
        for form in ("f32", "f16", "bf16")
    ),
]


@matrix(
    "model, mode",
    MODELS,
    MODES,
    everyday=[
        ("qwen35-f32", "single"),
        ("qwen35-q4_k_m", "flash"),
        ("qwen35moe-f32", "plain"),
        ("qwen35moe-q4_k_m", "flash"),
        ("qwen35moe-q4_k_m-f16-experts", "flash"),
        ("qwen3moe-f32", "flash"),
        ("qwen3moe-q4_k_m", "plain"),
        ("qwen3moe-q4_k_m-f16-experts", "flash"),
    ],
)
def test_the_models_run_whole(compare, model, mode):
    result = compare(model, *MODES[mode])
    result.run.assert_whole()
    assert result.kl <= kl_limit(model)


def add_one_and_one(host, model, **settings):
    settings["COMPILED_MODEL_CACHE_DIR"] = host.folder / "chosen"
    with serve(host, model, "-np", -1, "-c", 16384, "-ngl", 99, "-lv", 5, settings=settings) as server:
        reply = server.complete("1+1=", n_probs=512)
    server.run.assert_whole()
    return reply["completion_probabilities"], server.run


def cache_events(run):
    return [line.split()[2] for line in run.messages if line.startswith("model cache ")]


@pytest.mark.parametrize(
    "model",
    ["qwen35-q4_k_m", "qwen35moe-q4_k_m", "qwen35moe-q4_k_m-f16-experts", "qwen3moe-q4_k_m-f32-experts"],
)
def test_later_starts_hit_and_give_the_same_bits(openvino, model):
    expected, cold = add_one_and_one(openvino, model)
    programs = cold.counters["compiles"]
    assert 1 <= programs <= openvino.programs_for(1)
    assert cache_events(cold) == ["MISS", "WROTE"] * programs
    assert len(list((openvino.folder / "chosen").glob("*.ovcache"))) == programs
    assert not openvino.cache.exists()

    addresses = set()
    for debug in (0, 1, 1):
        actual, warm = add_one_and_one(openvino, model, DEBUG_INPUT=debug, DEBUG_OUTPUT=debug)
        assert cache_events(warm) == ["HIT"] * programs
        assert warm.counters["compiles"] == 0
        assert actual == expected
        addresses.update(port.address for port in ports(warm)[:1])
    assert len(addresses) == 2, "this machine does not randomize addresses"

    for side in ("input", "output"):
        printed = ports(warm, side)
        runs = [port.count for port in printed if port.index == 0]
        assert [port.index for port in printed] == [index for count in runs for index in range(count)]
        assert len(runs) == warm.counters["memory_hits"] + programs
    assert {port.role for port in ports(warm)} == {"weight", "input", "state"}
    assert {port.role for port in ports(warm) if "_exps" in port.name} <= {"weight"}
    assert "result_output" in {port.name for port in ports(warm, "output")}


@pytest.mark.targets("cpu", "portable", everyday=["cpu"])
def test_warm_equals_cold_in_batch_sizes_that_the_writer_never_saw(openvino):
    model = "smollm2-q4_0"
    unseen = [job(model, [3, 250, 5, 7, 300, 33, 129, 2, 271])]
    writer, _ = decode(openvino, [job(model, [8])])
    warm, [actual] = decode(openvino, unseen)
    cold, [expected] = decode(openvino, unseen, settings={"COMPILED_MODEL_CACHE_DIR": "off"})
    warm.assert_whole()
    assert [run.counters["compiles"] for run in (writer, warm, cold)] == [1, 0, 1]
    assert len(actual) == 1000
    assert np.array_equal(actual, expected)
