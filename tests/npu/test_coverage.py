"""Intel's compiler takes every program of every architecture and weight format."""

import pytest

from tests.e2e.harness.library import NEWER_HOST, job
from tests.e2e.harness.matrix import matrix
from tools import models
from tools.models import ARCHITECTURES
from tools.models.formats import NEWER, STOCK, write_in_formats
from tools.npu import PLATFORMS

BATCHES = [20, 1]


@matrix(
    "platform, family",
    PLATFORMS,
    ARCHITECTURES,
    everyday=[(platform, family) for platform in PLATFORMS for family in ("llama3", "gptoss", "qwen35")],
)
def test_architectures(lowered, rejections, platform, family):
    design = ARCHITECTURES[family]
    task = job(f"{family}-f32", BATCHES, flash=True, embeddings=design.role == "encoder")
    assert rejections(lowered(task, design.host), platform) == {}


@pytest.mark.parametrize("platform", PLATFORMS)
def test_without_flash_attention(lowered, rejections, platform):
    assert rejections(lowered(job("llama-q4_k_m", BATCHES, flash=False)), platform) == {}


@matrix("platform, forms", PLATFORMS, ["stock", "newer"], everyday=[])
def test_weight_formats(lowered, rejections, tmp_path, platform, forms):
    model = tmp_path / "model.gguf"
    write_in_formats(models.get("llama-f32"), STOCK if forms == "stock" else NEWER, model)
    assert rejections(lowered(job(model, BATCHES, flash=True), NEWER_HOST), platform) == {}
