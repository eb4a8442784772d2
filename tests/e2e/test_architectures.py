"""Every row of the table of seeded models runs whole, and agrees with ggml's CPU backend."""

import numpy as np
import pytest

from tests.e2e.harness import kl_divergence, kl_limit, serve
from tests.e2e.harness.embeddings import cosines, texts, worst_cosine
from tests.e2e.harness.library import decode, job, log_probabilities
from tests.e2e.harness.matrix import matrix
from tools.models import ARCHITECTURES


def having(*roles):
    return [family for family, design in ARCHITECTURES.items() if design.role in roles]


GENERATORS = having("decoder", "encoder-decoder")
ENCODERS = having("encoder")
FLASH = ["on", "off"]

# A prompt that outgrows every window, single tokens, a second prompt and single tokens again.
BATCHES = [75, *32 * [1], 21, *32 * [1]]


def predict(host, model, sizes, flash=None, **options):
    setting = None if flash is None else flash == "on"
    run, [logits] = decode(host, [job(model, sizes, flash=setting)], **options)
    return log_probabilities(logits), run


@pytest.fixture
def check(openvino, ggml):
    """Holds the tokens of prompts and the single ones to the limit apart, so that neither hides the other."""

    def check(model, sizes=BATCHES, flash=None, **options):
        expected, _ = predict(ggml, model, sizes, flash, **options)
        actual, run = predict(openvino, model, sizes, flash, **options)
        # A model that says little, or always the same, would agree with anything.
        assert kl_divergence(expected[1:], expected[:-1]) > 0.3

        single = np.repeat(sizes, sizes) == 1
        kl = np.max([kl_divergence(expected[rows], actual[rows]) for rows in (single, ~single)])
        print(f"worst KL divergence: {kl:.6f}")
        assert kl <= kl_limit(model)
        run.assert_whole()

    return check


@matrix(
    "family, flash",
    GENERATORS,
    FLASH,
    everyday=[
        *((family, "on") for family in ("gemma4", "deepseek2", "gptoss", "granitehybrid", "rwkv7")),
        *((family, "off") for family in ("gemma2", "t5")),
    ],
)
def test_prompts_and_single_tokens(check, family, flash):
    check(f"{family}-f32", flash=flash)


@pytest.mark.full
@pytest.mark.parametrize("family", GENERATORS)
def test_the_newer_host(check, family):
    check(f"{family}-f32", package="llama-cpp-python")


@pytest.mark.full
@pytest.mark.parametrize("model", [*(f"{family}-q8_0" for family in GENERATORS), "gptoss-mxfp4_moe"])
def test_quantized(check, model):
    check(model)


@pytest.mark.full
@pytest.mark.parametrize("family", having("decoder"))
def test_two_sequences_in_a_batch(compare, family):
    result = compare(f"{family}-f32", "-b", 128, context=64, chunks=2)
    assert "n_seq=2" in result.run.log
    assert result.kl <= kl_limit(f"{family}-f32")
    result.run.assert_whole()


@pytest.mark.full
@pytest.mark.parametrize("flash", FLASH)
@pytest.mark.parametrize("family", ["gemma4", "gemma4moe", "gptoss"])
def test_windows_far_into_the_context(check, family, flash):
    check(f"{family}-f32", [500, 500, *32 * [1], 260, *32 * [1]], flash)


@matrix("family, flash", ENCODERS, FLASH, everyday=[("modernbert", "off")])
def test_encoders(openvino, ggml, family, flash):
    def embed_each_token(host):
        with serve(
            host, f"{family}-f32", "--embeddings", "--pooling", "none", "-np", 3, "-fa", flash
        ) as server:
            replies = server.post("/embeddings", input=texts(1, 30, 4, 50, 9))
        return np.concatenate([reply["embedding"] for reply in replies]), server.run

    expected, _ = embed_each_token(ggml)
    actual, run = embed_each_token(openvino)
    assert cosines(expected[1:], expected[:-1]).mean() < 0.95
    assert worst_cosine(expected, actual) >= 0.9999
    run.assert_whole()
