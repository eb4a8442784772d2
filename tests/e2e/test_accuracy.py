"""Logits stay within the project's limits of those of ggml's CPU backend."""

import pytest

from tests.e2e.harness import MODES, kl_limit
from tools.models import FORMATS

# Between them, every format and every mode.
EVERYDAY = {("f16", "flash"), ("q8_0", "single"), ("q4_0", "plain"), ("q4_k_m", "flash")}


@pytest.mark.parametrize(
    ("form", "mode"),
    [
        pytest.param(form, mode, marks=() if (form, mode) in EVERYDAY else pytest.mark.full)
        for form in ("f16", "q8_0", "q4_0", "q4_k_m")
        for mode in MODES
    ],
)
def test_smollm2(compare, form, mode):
    model = f"smollm2-{form}"
    result = compare(model, *MODES[mode])
    result.run.assert_whole()
    assert result.kl <= kl_limit(model)
    assert result.run.counters["compiles"] == 1


@pytest.mark.parametrize(
    "mode", [pytest.param(mode, marks=() if mode == "flash" else pytest.mark.full) for mode in MODES]
)
@pytest.mark.parametrize("form", ["f32", *FORMATS])
def test_every_weight_format(compare, form, mode):
    model = f"llama-{form}"
    result = compare(model, *MODES[mode])
    result.run.assert_whole()
    assert result.kl <= kl_limit(model)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("model", ["llama-f32", "gemma3-f32", "qwen3-f32"])
def test_dense_architectures(compare, model, mode):
    result = compare(model, *MODES[mode], context=320)
    result.run.assert_whole()
    assert result.kl <= kl_limit(model)


def test_weights_need_not_be_mapped(compare):
    result = compare("llama-q4_k_m", "--no-mmap")
    result.run.assert_whole()
    assert result.kl <= kl_limit("llama-q4_k_m")
