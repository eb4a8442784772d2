"""Published weights, which have the outliers that seeded ones lack."""

import math
import re

import numpy as np
import pytest

from tests.e2e.harness import MODES, kl_limit, serve
from tests.e2e.harness.command import report
from tests.e2e.harness.embeddings import cosines, embed, texts, worst_cosine
from tests.e2e.harness.matrix import matrix
from tools import models

# From one word to most of MiniLM's context, in no order.
PROMPTS = texts(12, 1, 170, 3, 40, 2, 330, 75, 5, 21)
FORMS = ["f16", "q8_0"]


def perplexity(run):
    return float(re.search(r"\[1\]([\d.]+),", run.stdout)[1])


@pytest.mark.full
@pytest.mark.parametrize(
    ("model", "mode"),
    [
        ("smollm2-360m-f16", "plain"),
        ("smollm2-360m-q8_0", "single"),
        ("smollm2-360m-q4_k_m", "flash"),
        ("gpt2-124m-f16", "plain"),
        ("gpt2-124m-q8_0", "single"),
    ],
)
def test_language_models(compare, reference, model, mode):
    result = compare(model, *MODES[mode])
    expected, actual = perplexity(reference(model, *MODES[mode]).run), perplexity(result.run)
    print(f"perplexity: {actual} against {expected}")
    # A model that is converted wrongly predicts no English.
    assert expected < 100
    assert result.kl <= kl_limit(model)
    # At a divergence D, a token's log-probability is off by about sqrt(2 D). This is 3 standard errors of 63.
    assert abs(math.log(actual / expected)) <= 3 * math.sqrt(2 * kl_limit(model) / 63)
    result.run.assert_whole()


@pytest.mark.full
def test_outliers_cost_no_more_than_in_ggml(openvino):
    """A few huge activations enter GPT-2's output product, and a Q6_K product rounds 256 under one scale.

    That is so coarse that both backends are far from the same weights in F32.
    """
    found = report(openvino, "check", models.get("gpt2-124m-q4_k_m"))
    print(found)
    assert found["whole"]
    assert found["mean_kl"] > found["kl_limit"]
    assert found["from_f32"]["plugin"] <= found["from_f32"]["ggml"] + kl_limit("gpt2-124m-f32")


@matrix("form, flash", FORMS, ["on", "off"], everyday=[])
def test_minilm_in_llama_embedding(openvino, ggml, form, flash):
    arguments = (f"minilm-{form}", PROMPTS, "-fa", flash, "-b", 512)
    expected, _ = embed(ggml, *arguments)
    actual, run = embed(openvino, *arguments)
    assert len(actual) == len(PROMPTS)
    assert worst_cosine(expected, actual) >= 0.999
    run.assert_whole()


@matrix("form", FORMS, everyday=[("f16",)])
def test_minilm_in_the_servers_embeddings_route(openvino, ggml, form):
    def ask(host):
        with serve(host, f"minilm-{form}", "--embeddings", "-np", 4) as server:
            replies = [server.post("/v1/embeddings", input=asked) for asked in (PROMPTS, *PROMPTS[:2])]
        return np.array([item["embedding"] for reply in replies for item in reply["data"]]), server.run

    expected, _ = ask(ggml)
    actual, run = ask(openvino)
    assert len(actual) == len(PROMPTS) + 2
    assert worst_cosine(expected, actual) >= 0.999
    run.assert_whole()


def test_converted_minilm_knows_meanings(ggml):
    sentences = ["A man is eating food.", "Someone has a meal.", "The stock market fell sharply."]
    vectors, _ = embed(ggml, "minilm-f16", sentences)
    alike, unlike = cosines(vectors[[0, 0]], vectors[1:])
    assert alike > 0.4 > 0.15 > unlike
