"""What a token and a prompt ask of the device. docs/gpu.md has these counts, and they are not speeds."""

import pytest

from tests.e2e.harness.matrix import matrix
from tests.gpu.instruments import GPUS, MIB, assert_fused, trace
from tools import models
from tools.models import DESIGNS

# The first batch also has the trials and the loading.
PROMPT_THEN_TOKENS = [200, 200, 1, 1, 1, 1]


def assert_steady(token, design, gpu):
    """Nothing is allocated, and little but the logits crosses the bus."""
    assert token.allocations == 0
    assert len(token.copies["device", "host"]) <= 2
    assert token.bus_bytes <= 4 * design.vocabulary + 32 * 1024
    # Without XMX the plugin's queue is out of order, and it waits for each output by itself.
    assert token.stalls <= 6 if gpu == "mtl" else token.waits <= 3


@matrix("gpu, form", GPUS, ["q4_0", "q4_k_m"], everyday=[("b580", "q4_0")])
def test_a_dense_model(mock, gpu, form):
    design, model = DESIGNS["llama-1b"], f"llama-1b-{form}"
    run, (_, prompt, *_, token) = trace(mock, model, PROMPT_THEN_TOKENS)
    assert_fused(run, "attention")
    assert prompt.reference_kernels == token.reference_kernels == {}
    assert token.launches <= {"q4_0": 13, "q4_k_m": 21}[form] * design.layers + 12
    assert token.named("sdpa") >= design.layers
    assert_steady(token, design, gpu)


@pytest.mark.full
@pytest.mark.parametrize("form", ["q4_0", "q8_0"])
def test_prompts_round_activations_for_xmx(mock, form):
    _, [prompt] = trace(mock, f"llama-{form}", [200])
    assert prompt.named("dynamic_quantize") >= 3 * DESIGNS["llama"].layers
    assert prompt.reference_kernels == {}


@pytest.mark.full
@pytest.mark.parametrize(("form", "ratio"), [("q4_0", 1.06), ("q4_k_m", 1.25)])
def test_weights_take_little_more_than_in_the_file(mock, form, ratio):
    design, model = DESIGNS["llama-1b"], models.get(f"llama-1b-{form}")
    _, [token] = trace(mock, model, [1], context=256)
    cache = 2 * design.layers * 256 * design.kv_heads * design.head * 2
    assert token.held - cache <= ratio * model.stat().st_size


@pytest.mark.full
def test_a_deep_context_costs_no_traffic_and_little_scratch(mock):
    design = DESIGNS["llama-1b"]
    _, (first, *_, prompt, _, _, token) = trace(mock, "llama-1b-q4_0", [1, *9 * [512], 1, 1, 1])
    assert prompt.peak - first.held <= 100 * MIB
    assert_steady(token, design, "b580")


@pytest.mark.full
@pytest.mark.parametrize("flash", [0, 1])
def test_the_scratch_of_soft_capping_does_not_grow_with_the_heads(mock, flash):
    def scratch(family):
        _, (first, *_, prompt) = trace(mock, f"{family}-f32", [1, *8 * [512]], flash=flash)
        assert prompt.reference_kernels == {}
        return prompt.peak - first.held

    assert DESIGNS["gemma2_micro"].heads == 5 * DESIGNS["gemma2"].heads
    assert scratch("gemma2_micro") <= 1.2 * scratch("gemma2")


@pytest.mark.full
@pytest.mark.parametrize(
    "context",
    [
        {"flash": 0},
        {"sequences": 2},
        {"sequences": 2, "unified": True},
        {"cache": ("q8_0", "q8_0")},
        {"cache": ("q5_1", "q5_1")},
    ],
    ids=str,
)
@pytest.mark.parametrize("family", ["llama", "gemma2", "gemma3", "gptoss", "deepseek2"])
def test_no_kind_of_cache_crosses_the_bus(mock, family, context):
    """Only masks and indices go in, however much is attended, and only the outputs come out."""
    run, (*_, token) = trace(mock, f"{family}-f16", [500, 400, 1, 1, 1], **context)
    assert_fused(run, "attention")
    row = 4 * (DESIGNS[family].vocabulary + 2 * DESIGNS[family].width)
    assert sum(token.copies["device", "host"]) <= context.get("sequences", 1) * row
    assert len(token.copies["device", "host"]) <= 3
    assert max(token.copies["host", "device"]) <= 64 * 1024
    assert token.reference_kernels == {}


@matrix(["gpu"], ["b580", "lnl"], everyday=[])
def test_experts_are_one_op(mock, gpu):
    design = DESIGNS["qwen3moe-1300m"]
    run, (_, prompt, *_, token) = trace(mock, "qwen3moe-1300m-q4_0", PROMPT_THEN_TOKENS)
    assert_fused(run, "attention", "experts")
    assert prompt.reference_kernels == token.reference_kernels == {}
    # The rest of a layer is attention with its norms, and the residual's sums.
    rest = 12 * design.layers + 12
    assert token.launches - rest <= 10 * design.layers
    assert prompt.launches - rest <= 18 * design.layers
    assert_steady(token, design, gpu)


@matrix(["gpu"], ["b580", "mtl"], everyday=[])
def test_a_delta_net_is_one_op_whatever_the_batch(mock, gpu):
    run, (_, short, prompt, *_, token) = trace(mock, "qwen35-550m-q4_0", [64, 64, 512, 1, 1, 1, 1])
    assert_fused(run, "attention", "the gated delta net")
    assert short.named("delta") == prompt.named("delta") == token.named("delta") == 18
    assert prompt.launches <= 2 * token.launches
    assert_steady(token, DESIGNS["qwen35-550m"], gpu)


@pytest.mark.full
@pytest.mark.parametrize("family", ["mamba", "mamba2"])
def test_mambas_scan_is_one_op_whatever_the_batch(mock, family):
    run, (_, prompt, *_, token) = trace(mock, f"{family}-f16", PROMPT_THEN_TOKENS)
    assert_fused(run, "the selective scan")
    assert prompt.launches <= 2 * token.launches
