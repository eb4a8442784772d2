import gguf
import numpy as np
import pytest

from tools import models
from tools.errors import ToolError
from tools.models import blocks, formats, seeded
from tools.models.large_designs import LLAMA_1B

Type = gguf.GGMLQuantizationType


def test_a_misspelt_name_gets_the_nearest():
    with pytest.raises(ToolError, match="nearest are smollm2-q4_0"):
        models.get("smolm2-q4_0")


def test_seeded_models_are_reproducible(tmp_path):
    seeded.write_f32(models.SMALL["qwen35"], tmp_path / "again.gguf")
    assert (tmp_path / "again.gguf").read_bytes() == models.get("qwen35-f32").read_bytes()


@pytest.mark.parametrize(("draw", "kind"), [(blocks.random_q4_k, Type.Q4_K), (blocks.random_q6_k, Type.Q6_K)])
def test_random_blocks_have_the_chosen_deviation(draw, kind):
    values = gguf.dequantize(draw(np.random.default_rng(0), (128, 2048), 0.02), kind)
    assert values.shape == (128, 2048)
    assert values.std() == pytest.approx(0.02, rel=0.02)
    assert values.mean() == pytest.approx(0, abs=2e-4)


def test_e4m3_codes_are_the_nearest_under_each_matrix_s_scale():
    matrix = np.array([[448, -1, 1.1], [0, 2**-9, 2**-6]], np.float32)
    codes, scales = formats.round_to_e4m3(np.stack([matrix, matrix / 4]))
    assert codes.tolist() == 2 * [[[0x7E, 0xB8, 0x39], [0x00, 0x01, 0x08]]]
    assert scales.tolist() == [1, 0.25]


def test_hash_routing_gives_each_token_distinct_experts():
    tensors = gguf.GGUFReader(models.get("deepseek4-f32")).tensors
    [table] = (tensor for tensor in tensors if "tid2eid" in tensor.name)
    assert table.tensor_type == Type.I32
    assert {len(set(row)) for row in table.data} == {4}
    assert set(table.data.flat) == set(range(8))


def test_the_newer_host_quantizes_its_own_architectures():
    types = {t.name: t.tensor_type for t in gguf.GGUFReader(models.get("deepseek4-q8_0")).tensors}
    assert types["blk.1.ffn_up_exps.weight"] == Type.Q8_0


def test_experts_can_stay_unquantized():
    types = {
        t.name: t.tensor_type for t in gguf.GGUFReader(models.get("qwen3moe-q4_k_m-f16-experts")).tensors
    }
    assert {kind for name, kind in types.items() if "_exps" in name} == {Type.F16}
    assert types["blk.0.attn_q.weight"] == Type.Q4_K


def test_the_large_model_has_its_stated_size():
    assert sum(np.prod(shape) for shape in LLAMA_1B.shapes().values()) == pytest.approx(1.07e9, rel=0.005)
