"""A fused op is tried once on each device and driver, and one that fails gives way to its plain form."""

import pytest

from tests.e2e.harness import kl_limit
from tests.e2e.harness.command import command, report
from tests.gpu.instruments import assert_fused, trace, trials
from tools import models

MODEL = "llama_micro-f32"


def was_tried(run):
    return any("differs from its plain form" in message for message in run.messages)


def test_a_verdict_lasts_until_the_driver_changes(mock):
    (first, _), (second, _) = trace(mock, MODEL, [1]), trace(mock, MODEL, [1])
    mock.environment["MOCK_GPU_DRIVER"] = "99.1.1"
    third, _ = trace(mock, MODEL, [1])
    assert [was_tried(run) for run in (first, second, third)] == [True, False, True]
    assert [run.counters["compiles"] for run in (first, second, third)] == [1, 0, 1]
    assert "model cache MISS the cache is empty" in first.messages
    assert trials(second) == ({"attention"}, set())


@pytest.mark.parametrize(
    ("model", "op", "kernel"),
    [
        (MODEL, "attention", "sdpa"),
        pytest.param("qwen3moe-q4_0", "experts", "gather_matmul", marks=pytest.mark.full),
        pytest.param("qwen35_micro-f32", "the gated delta net", "delta", marks=pytest.mark.full),
        pytest.param("mamba2-f16", "the selective scan", "ssm", marks=pytest.mark.full),
    ],
)
def test_an_op_that_computes_wrongly_is_not_used(mock, model, op, kernel):
    mock.environment["MOCK_GPU_FAULT"] = kernel
    for is_first in (True, False):
        run, (_, token) = trace(mock, model, [3, 1])
        assert was_tried(run) == is_first
        assert trials(run)[1] == {op}
        assert token.named(kernel) == 0


@pytest.mark.full
def test_warm_settles_the_verdicts(mock):
    flags = ("-c", 256, "-np", 1)
    command(mock, "warm", models.get(MODEL), *flags)
    run = mock.complete(MODEL, *flags, settings={"COMPILED_MODEL_CACHE_ONLY": 1})
    assert not was_tried(run)
    assert_fused(run, "attention")


@pytest.mark.full
def test_check_tells_that_all_is_well(computing):
    found = report(computing, "check", models.get(MODEL))
    assert found["arithmetic"] == ["GPU computes in f16, on exact weights"]
    assert (found["trials_passed"], found["warnings"], found["accurate"]) == (["attention"], [], True)
    for scored in (found, found["generation"]):
        assert 0 < scored["mean_kl"] <= scored["kl_limit"] == kl_limit(MODEL, in_f16=True)
