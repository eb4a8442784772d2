"""Every row of the table of seeded models runs whole, and agrees with ggml's CPU backend.

Each runs in the oldest host that knows its architecture.
"""

import numpy as np
import pytest

from tests.e2e.harness import kl_limit, serve
from tests.e2e.harness.embeddings import cosines, texts, worst_cosine
from tests.e2e.harness.library import BATCHES, NEWER_HOST, STOCK_HOST, compare_decoding, decode, job
from tests.e2e.harness.matrix import matrix
from tools.models import ARCHITECTURES


def having(*roles, hosts=(STOCK_HOST, NEWER_HOST)):
    return [name for name, design in ARCHITECTURES.items() if design.role in roles and design.host in hosts]


GENERATORS = having("decoder", "encoder-decoder")
FLASH = ["on", "off"]
# llama.cpp keeps embedding tables on its CPU backend. These graphs read one midway, which adds splits.
SPLITS = {"graniteswitch": 3, "limite": 4}


@pytest.fixture
def check(openvino, ggml):
    def check(model, sizes=BATCHES, flash=None, package=None):
        task = job(model, sizes, flash=None if flash is None else flash == "on")
        family = model.partition("-")[0]
        kl, run = compare_decoding(openvino, ggml, task, package or ARCHITECTURES[family].host)
        assert kl <= kl_limit(model)
        if family in SPLITS:
            assert (run.counters["refused_ops"], run.splits) == ({}, SPLITS[family])
        else:
            run.assert_whole()

    return check


@matrix(
    "family, flash",
    GENERATORS,
    FLASH,
    everyday=[
        *((family, "on") for family in ("gemma4", "deepseek2", "gptoss", "granitehybrid", "rwkv7")),
        *((family, "off") for family in ("gemma2", "t5")),
        *((family, "on") for family in ("deepseek4", "qwen4exp")),
        ("deepseek32", "off"),
    ],
)
def test_prompts_and_single_tokens(check, family, flash):
    check(f"{family}-f32", flash=flash)


@pytest.mark.full
@pytest.mark.newest
@pytest.mark.parametrize("family", having("decoder", "encoder-decoder", hosts=[STOCK_HOST]))
def test_the_newer_host(check, family):
    check(f"{family}-f32", package=NEWER_HOST)


@pytest.mark.full
@pytest.mark.parametrize("model", [*(f"{family}-q8_0" for family in GENERATORS), "gptoss-mxfp4_moe"])
def test_quantized(check, model):
    check(model)


@pytest.mark.full
@pytest.mark.parametrize("family", having("decoder", hosts=[STOCK_HOST]))
def test_two_sequences_in_a_batch(compare, family):
    result = compare(f"{family}-f32", "-b", 128, context=64, chunks=2)
    assert "n_seq=2" in result.run.log
    assert result.kl <= kl_limit(f"{family}-f32")
    result.run.assert_whole()


@pytest.mark.full
@pytest.mark.newest
@pytest.mark.parametrize("family", having("decoder", hosts=[NEWER_HOST]))
def test_two_sequences_in_the_newer_host(check, family):
    check(f"{family}-f32", [[70, 70], *16 * [[1, 1]], [5, 12], *8 * [[1, 1]]])


@pytest.mark.full
@pytest.mark.parametrize("flash", FLASH)
@pytest.mark.parametrize("family", ["gemma4", "gemma4moe", "gptoss", "deepseek32", "deepseek4", "qwen4exp"])
def test_windows_and_indexers_far_into_the_context(check, family, flash):
    check(f"{family}-f32", [500, 500, *32 * [1], 260, *32 * [1]], flash)


def assert_same_embeddings(expected, actual):
    assert cosines(expected[1:], expected[:-1]).mean() < 0.95
    assert worst_cosine(expected, actual) >= 0.9999


@matrix("family, flash", having("encoder", hosts=[STOCK_HOST]), FLASH, everyday=[("modernbert", "off")])
def test_encoders(openvino, ggml, family, flash):
    def embed_each_token(host):
        with serve(
            host, f"{family}-f32", "--embeddings", "--pooling", "none", "-np", 3, "-fa", flash
        ) as server:
            replies = server.post("/embeddings", input=texts(1, 30, 4, 50, 9))
        return np.concatenate([reply["embedding"] for reply in replies]), server.run

    expected, _ = embed_each_token(ggml)
    actual, run = embed_each_token(openvino)
    assert_same_embeddings(expected, actual)
    run.assert_whole()


@matrix("family, flash", having("encoder", hosts=[NEWER_HOST]), FLASH, everyday=[])
def test_encoders_in_the_newer_host(openvino, ggml, family, flash):
    task = job(f"{family}-f32", [1, [75, 4, 20], 50], flash=flash == "on", unified=True, embeddings=True)
    _, [expected] = decode(ggml, [task], package=NEWER_HOST)
    run, [actual] = decode(openvino, [task], package=NEWER_HOST)
    assert_same_embeddings(expected, actual)
    run.assert_whole()
