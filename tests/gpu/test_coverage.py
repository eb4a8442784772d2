"""Every weight format and every architecture compiles for Intel's GPUs, and reaches tuned kernels there."""

import pytest

from tests.e2e.harness.matrix import matrix
from tests.gpu.instruments import GPUS, assert_fused, trace
from tools import models
from tools.models import ARCHITECTURES
from tools.models.formats import NEWER, STOCK, write_in_formats

BATCHES = [100, 1, 1]


def assert_tuned(run, steps):
    assert_fused(run)
    assert run.counters["refused_ops"] == {}
    assert [step.reference_kernels for step in steps] == len(steps) * [{}]


@matrix(
    "gpu, family, forms",
    GPUS,
    ["llama", "qwen3moe"],
    ["stock", "newer"],
    everyday=[("lnl", "llama", "stock")],
)
def test_weight_formats(mock, tmp_path, family, forms):
    write_in_formats(
        models.get(f"{family}-f32"), STOCK if forms == "stock" else NEWER, model := tmp_path / "model.gguf"
    )
    assert_tuned(*trace(mock, model, BATCHES))


@pytest.mark.full
@pytest.mark.parametrize(
    "family", [name for name, design in ARCHITECTURES.items() if design.role == "decoder"]
)
def test_architectures(mock, family):
    assert_tuned(*trace(mock, f"{family}-q8_0", BATCHES))


@matrix(
    "gpu, family",
    ["a770", "mtl"],
    ["llama3", "gemma4", "deepseek2", "gptoss", "granitehybrid", "qwen35moe_top4"],
    everyday=[],
)
def test_architectures_before_xe2(mock, family):
    assert_tuned(*trace(mock, f"{family}-q8_0", BATCHES))


@pytest.mark.full
def test_bf16_takes_what_f16_takes(mock):
    (_, [half]), (_, [brain]) = (trace(mock, f"llama-{form}", [1]) for form in ("f16", "bf16"))
    assert brain.held <= half.held


@matrix("gpu, form", ["b580", "mtl"], ["int4", "int8"], everyday=[])
def test_requantized_weights_have_genais_size(mock, form):
    model = models.get("llama-1b-q4_k_m")
    run, steps = trace(mock, model, [1, 1, 100], {"REQUANTIZE": form}, context=256)
    assert_tuned(run, steps)
    assert steps[1].launches <= 227  # As many as GenAI's form.
    # The output layer stays at 8 bits.
    assert 0.9 < steps[0].held / model.stat().st_size / {"int4": 1, "int8": 1.65}[form] < 1.1
