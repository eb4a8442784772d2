"""Results in f16, with state on the device and the fused ops, from kernels that really run."""

import numpy as np
import pytest

from tests.e2e.harness import kl_divergence, kl_limit
from tests.e2e.harness.answers import ask, converse, worst_kl
from tests.e2e.harness.editing import edited
from tests.e2e.harness.library import NEWER_HOST, compare_decoding, decode, job, log_probabilities
from tests.e2e.harness.matrix import matrix
from tests.e2e.harness.operations import Operation, Setup, generate
from tests.e2e.harness.replay import all_divergences, assert_agree, replay
from tests.gpu.instruments import assert_fused
from tools.models import ARCHITECTURES

DENSE = Setup("llama_micro", unified=True, flash=True)
SETUPS = [
    DENSE,
    Setup("llama_micro", unified=False, flash=False),
    Setup("llama_micro", unified=True, flash=True, cache="q8_0"),
    Setup("gemma3_micro", unified=True, flash=True),
    Setup("gemma3_micro", unified=False, flash=True, full_window=False),
    Setup("qwen3moe_micro", unified=True, flash=True),
    Setup("qwen35_micro", unified=False, flash=True),
    Setup("qwen35_micro", unified=True, flash=True, snapshots=3),
]
SHORT = [9, 1, 1, 1, 3, 1]


@pytest.mark.full
@pytest.mark.parametrize("setup", SETUPS, ids=str)
def test_slots_rollback_shifts_and_saved_state(computing, ggml, setup):
    operations = generate(setup, seed=0, least=30)
    candidate = replay(computing, setup, operations)
    assert_agree(setup, operations, replay(ggml, setup, operations), candidate)
    assert_fused(candidate.run, "attention")


@matrix(["family"], ["llama", "gemma3", "qwen3moe", "qwen35"], everyday=[("qwen35",)])
def test_a_warm_start_gives_the_bits_of_the_cold_one(computing, ggml, family):
    setup = Setup(f"{family}_micro", unified=True, flash=True)
    operations = decoding_from(0)
    expected, cold, warm = (replay(host, setup, operations) for host in (ggml, computing, computing))
    assert all_divergences(expected, cold).max() <= kl_limit(setup.model, in_f16=True)
    assert_fused(warm.run, "attention")
    assert (cold.run.counters["disk_hits"], warm.run.counters["compiles"]) == (0, 0)
    assert np.array_equal(*(np.concatenate([reply.rows for reply in done.replies]) for done in (cold, warm)))


def decoding_from(position):
    """Batches of the sizes in `SHORT`, in one sequence."""
    operations = []
    for size in SHORT:
        positions = list(range(position, position := position + size))
        arguments = ([at * 37 % 300 for at in positions], size * [0], positions, size * [True])
        operations.append(Operation("decode", arguments, [position, 0, 0], succeeds=True))
    return operations


@pytest.mark.full
def test_rope_keeps_its_angles_where_f16_cannot_count(computing, ggml):
    expected, actual = (replay(host, DENSE, decoding_from(70_001)) for host in (ggml, computing))
    kl = all_divergences(expected, actual)
    assert len(kl) == sum(SHORT)
    assert kl.max() <= kl_limit(DENSE.model, in_f16=True)
    assert_fused(actual.run, "attention")


@pytest.mark.full
@pytest.mark.parametrize(
    ("model", "fused"),
    [
        *((f"llama-{form}", "attention") for form in ("q4_0", "q4_k_m", "bf16")),
        *(
            (f"{family}-f32", "attention")
            for family in ("gptoss", "deepseek2", "gemma2", "gemma4", "qwen2moe")
        ),
        *((f"{family}-f32", "the selective scan") for family in ("mamba", "mamba2")),
    ],
)
def test_formats_and_architectures(computing, ggml, model, fused):
    kl, run = compare_decoding(computing, ggml, job(model, SHORT, flash=True), NEWER_HOST)
    assert kl <= kl_limit(model, in_f16=True)
    run.assert_whole()
    assert_fused(run, fused)


@pytest.mark.full
@pytest.mark.parametrize("cache", [("q5_1", "q4_1"), ("q5_0", "q4_0")], ids=str)
def test_quantized_caches(computing, ggml, cache):
    kl, run = compare_decoding(computing, ggml, job(DENSE.model, SHORT, flash=True, cache=cache), NEWER_HOST)
    assert kl <= kl_limit(DENSE.model, kv="q4_0", in_f16=True)
    assert_fused(run, "attention")


@pytest.mark.full
@pytest.mark.parametrize("flash", [True, False])
def test_soft_capped_heads_in_batches(computing, ggml, flash):
    model = "gemma2_micro-f32"
    kl, run = compare_decoding(computing, ggml, job(model, SHORT, flash=flash), NEWER_HOST)
    assert kl <= kl_limit(model, in_f16=True)
    assert_fused(run, "attention")


@pytest.mark.full
def test_the_hint_for_f32_gives_the_limits_of_f32(computing, ggml):
    settings = {"PROPERTIES": "INFERENCE_PRECISION_HINT=f32"}
    kl, run = compare_decoding(computing, ggml, job(DENSE.model, SHORT, flash=True), NEWER_HOST, settings)
    assert not run.in_f16
    assert kl <= kl_limit(DENSE.model)


@pytest.mark.full
def test_an_activation_is_not_lost_where_shapes_are_static(computing, ggml):
    """llama.cpp has not shown the graph of this model's first batch before, so its sizes are fixed."""
    model, settings = "deepseek41-f32", {"PROPERTIES": "INFERENCE_PRECISION_HINT=f32"}
    kl, _ = compare_decoding(computing, ggml, job(model, [5, 1], flash=True), NEWER_HOST, settings)
    assert kl <= kl_limit(model)


@matrix("part, flash", ["embedding", "v", "k"], ["on", "off"], everyday=[("embedding", "on")])
def test_an_overflow_spoils_no_later_request(computing, ggml, tmp_path, part, flash):
    harmless, loud_token = [7, 8, 9], 305
    with edited(DENSE.model, loud := tmp_path / "loud.gguf") as tensors:
        tensors["token_embd.weight"][:, 0] = 0
        tensors["token_embd.weight"][loud_token, 0] = 1e6 if part == "embedding" else 30
        if part != "embedding":
            tensors[f"blk.0.attn_{part}.weight"][3, 0] = 4e4

    def overflow(server):
        for _ in range(2):
            body = {"prompt": [*range(10, 15), loud_token], "n_predict": 1, "cache_prompt": False}
            server.request("POST", "/completion", body)
        return [ask(server, harmless, cache_prompt=False)]

    flags = ("-fa", flash, "-c", 256, "--cache-ram", 0, "--no-warmup")
    expected, _ = converse(ggml, loud, lambda server: [ask(server, harmless)], *flags)
    actual, run = converse(computing, loud, overflow, *flags)
    assert worst_kl(expected, actual) <= kl_limit(DENSE.model, in_f16=True)
    # Keys and values saturate, so only the other overflow reaches the results.
    warnings = [message for message in run.messages if "not finite" in message]
    assert ["INFERENCE_PRECISION_HINT=f32" in each for each in warnings] == [True] * (part == "embedding")
    assert_fused(run, "attention")


@matrix(["family"], ["llama", "qwen35"], everyday=[])
def test_contexts_that_take_turns_at_a_program_keep_their_own_state(computing, ggml, family):
    """Their batches have other tokens in the same shapes, so only the addresses of their state change."""
    model = f"{family}_micro-f32"
    jobs = [job(model, [3, *count * [1]], flash=True) for count in (4, 5)]
    _, expected = decode(ggml, jobs, package=NEWER_HOST)
    run, actual = decode(computing, jobs, package=NEWER_HOST)
    for pair in zip(expected, actual, strict=True):
        assert kl_divergence(*map(log_probabilities, pair)) <= kl_limit(model, in_f16=True)
    assert_fused(run, "attention")


# docs/gpu.md lists these.
BEYOND_THE_LIMIT = {
    "rwkv6": "its last layer magnifies f16's rounding",
    "beam": "f16 cannot tell two experts' scores apart",
}


@pytest.mark.full
@pytest.mark.parametrize(
    "family", [name for name, design in ARCHITECTURES.items() if design.role == "decoder"]
)
def test_architectures(computing, ggml, family):
    model = f"{family}-f32"
    kl, run = compare_decoding(computing, ggml, job(model, [5, 1, 1, 2], flash=True), NEWER_HOST)
    assert run.counters["refused_ops"] == {}
    assert_fused(run)
    if family in BEYOND_THE_LIMIT and kl > kl_limit(model, in_f16=True):
        pytest.xfail(f"{BEYOND_THE_LIMIT[family]}: {kl:.4f}")
    assert kl <= kl_limit(model, in_f16=True)
