"""A server compiles a few times at most, however long and varied its work."""

import pytest

from tests.e2e.harness import kl_divergence, kl_limit
from tests.e2e.harness.answers import KINDS, converse, mixed_requests, prompts_of
from tests.e2e.harness.library import decode, job
from tests.e2e.harness.matrix import every_target_in_full, matrix

pytestmark = every_target_in_full

LENGTHS = [1, 2, 3, 5, 64, 255, 256, 257, 513, 2000]
ORDERS = {"rising": LENGTHS, "falling": LENGTHS[::-1], "mixed": [256, 1, 2000, 2, 257, 5, 513, 1, 255, 64, 3]}


@matrix(
    "model, order, warmup",
    ["llama-f32", "qwen35-f32"],
    ORDERS,
    ["--warmup", "--no-warmup"],
    everyday=[
        ("llama-f32", "rising", "--no-warmup"),
        ("llama-f32", "mixed", "--warmup"),
        ("qwen35-f32", "falling", "--no-warmup"),
        ("qwen35-f32", "rising", "--warmup"),
    ],
)
def test_one_compile_serves_one_slot(agree, openvino, model, order, warmup):
    run = agree(model, prompts_of(*ORDERS[order]), warmup)
    run.assert_whole()
    assert 1 <= run.counters["compiles"] <= openvino.programs_for(1)


@matrix(
    "model, kv",
    KINDS,
    ["--kv-unified", "--no-kv-unified"],
    everyday=[("llama-f32", "--no-kv-unified")],
)
def test_a_few_compiles_serve_four_slots_and_a_restart_needs_none(openvino, ggml, model, kv):
    expected, _ = converse(ggml, model, mixed_requests, "-np", 4, kv)
    most_compiles = openvino.programs_for(4)
    for restarted in (False, True):
        actual, run = converse(openvino, model, mixed_requests, "-np", 4, kv)
        run.assert_whole()
        assert kl_divergence(expected, actual) <= kl_limit(model)
        assert run.counters["compiles"] <= most_compiles
        assert (run.counters["disk_hits"] > 0) == restarted
        # Crowds form by chance, so a second run may meet buckets that the first did not.
        most_compiles = most_compiles - run.counters["compiles"] if openvino.target == "static" else 0


@pytest.mark.full
@pytest.mark.targets("cpu", "portable")
def test_live_programs_are_bounded(openvino):
    # The base is a parameter of an op, so each is another structure. The first comes again at the end.
    bases = [*range(1000, 1070), 1000]
    run, logits = decode(openvino, *([job("llama-f32", [4], base)] for base in bases))
    assert (run.counters["compiles"], run.counters["disk_hits"]) == (70, 1)
    assert run.counters["live_programs"] <= 64
    assert (logits[0] == logits[-1]).all()
