"""The harness and the seeded models would notice a fault. These run on ggml's CPU backend alone."""

import shutil

import gguf
import numpy as np
import pytest

from tests.e2e.harness import TEXT, Host, kl_divergence, kl_limit, score
from tools import models

each_family = pytest.mark.parametrize("family", models.SMALL)


def test_kl_divergence_is_the_textbook_one():
    reference, actual = np.log([[0.5, 0.5], [0.1, 0.9]]), np.log([[0.25, 0.75], [0.1, 0.9]])
    assert kl_divergence(reference, actual) == pytest.approx(0.25 * np.log(4 / 3))


def test_equal_logits_do_not_diverge(ggml, reference):
    assert kl_divergence(reference("llama-f32").values, score(ggml, "llama-f32").values) == 0


def test_a_plugin_that_computes_nothing_fails_the_run(tmp_path):
    with pytest.raises(AssertionError, match="computed nothing"):
        Host(tmp_path, plugin=True).complete("llama-f32", "-dev", "none")


def test_converted_smollm2_predicts_english(reference):
    log = reference("smollm2-f16", "-fa", "on").run.log
    assert float(log.partition("Final estimate: PPL = ")[2].split()[0]) < 40


@each_family
def test_logits_depend_on_distant_context(ggml, reference, family, tmp_path):
    # Only tokens far ahead of the scored half change, and their number does not.
    (tmp_path / "text").write_text(
        TEXT.read_text().replace("The ferry left the island", "One lorry hits our castle")
    )
    changed = score(ggml, f"{family}-f32", "-f", tmp_path / "text")
    assert kl_divergence(reference(f"{family}-f32").values, changed.values) > 10 * kl_limit(f"{family}-f32")


@each_family
def test_adapters_change_the_logits(reference, family):
    adapted = reference(f"{family}-f32", "--lora", models.get(f"{family}-lora"))
    assert kl_divergence(reference(f"{family}-f32").values, adapted.values) > 0.1


@pytest.mark.full
@each_family
@pytest.mark.parametrize("layer", range(4))
@pytest.mark.parametrize(
    "parts", [("attn_output", "ssm_out"), ("ffn_down", "ffn_down_exps")], ids=["mixer", "ffn"]
)
def test_logits_depend_on_both_halves_of_every_layer(ggml, reference, family, layer, parts, tmp_path):
    damaged = shutil.copy(models.get(f"{family}-f32"), tmp_path / "damaged.gguf")
    for tensor in gguf.GGUFReader(damaged, "r+").tensors:
        if tensor.name in [f"blk.{layer}.{part}.weight" for part in parts]:
            tensor.data[...] = 0
    kl = kl_divergence(reference(f"{family}-f32").values, score(ggml, damaged).values)
    assert kl > kl_limit(f"{family}-q4_k_m")
