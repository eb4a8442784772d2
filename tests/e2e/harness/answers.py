"""Whole next-token distributions from llama-server, for the seeded models, on any backend alike."""

import random
import string
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pytest

from tests.e2e.harness.logits import kl_divergence
from tests.e2e.harness.server import serve
from tools.models import SMALL

_VOCABULARY = SMALL["llama"].vocabulary
_CONTROL_TOKENS = 3

# A dense model, one with a sliding window, and a hybrid of attention, recurrent state and experts.
KINDS = LLAMA, GEMMA, HYBRID = ("llama-f32", "gemma3-f32", "qwen35moe-f32")
each_kind = pytest.mark.parametrize("model", KINDS)


@dataclass(frozen=True)
class Answer:
    # Log-probabilities before sampling and at full precision, a row per generated token.
    values: np.ndarray
    # The prompt, and then what was generated.
    history: list[int]
    # How many of the prompt's tokens the slot had already.
    reused: int


def prompt(length, seed=0):
    return random.Random(f"{length} {seed}").choices(range(_CONTROL_TOKENS, _VOCABULARY), k=length)


def ask_at_once(server, prompts, count=4, **options):
    """Generates `count` tokens that a grammar dictates, so that rounding never sends two backends apart.

    The prompts go in one request, so they share their first batch.
    """
    # No token holds a capital and anything else, so there is one way to spell this.
    text = "".join(random.Random(len(prompts[0])).choices(string.ascii_uppercase, k=count))
    replies = server.complete(prompts, count, grammar=f'root ::= "{text}"', n_probs=_VOCABULARY, **options)
    replies = sorted(replies, key=lambda reply: reply["index"]) if len(prompts) > 1 else [replies]
    return [_answer(tokens, reply) for tokens, reply in zip(prompts, replies, strict=True)]


def _answer(tokens, reply):
    steps = [
        sorted(step["top_logprobs"], key=lambda top: top["id"]) for step in reply["completion_probabilities"]
    ]
    values = np.array([[top["logprob"] for top in step] for step in steps])
    # A prompt with a picture or a sound is a dict, whose tokens only the server knows.
    known = tokens if isinstance(tokens, list) else []
    return Answer(values, known + reply["tokens"], reply["timings"]["cache_n"])


def ask(server, tokens, count=4, **options):
    return ask_at_once(server, [tokens], count, **options)[0]


def ask_together(server, questions, clients):
    """Each question is a prompt and a count of tokens."""
    with ThreadPoolExecutor(clients) as pool:
        return list(pool.map(lambda question: ask(server, *question), questions))


def mixed_requests(server):
    """Crowds of every size, so that the busy slots and their batches keep changing."""
    rng = random.Random(0)
    questions = [
        (prompt(rng.choice([1, 2, 5, 17, 40, 300 if seed % 8 == 0 else 9]), seed), rng.randint(1, 6))
        for seed in range(200)
    ]
    answers = [
        answer
        for start, clients in zip(range(0, 200, 40), [1, 6, 2, 4, 3], strict=True)
        for answer in ask_together(server, questions[start : start + 40], clients)
    ]
    return np.concatenate([answer.values for answer in answers])


def worst_kl(reference, actual):
    """The largest of the answers' mean KL divergences, so that good answers cannot hide a bad one."""
    kl = np.max([kl_divergence(a.values, b.values) for a, b in zip(reference, actual, strict=True)])
    print(f"worst KL divergence: {kl:.6f}")
    return kl


def converse(host, model, dialogue, *flags, **options):
    """Calls `dialogue` with a server. Returns its result, which is usually answers, and the `Run`."""
    with serve(host, model, *flags, **options) as server:
        answers = dialogue(server)
    return answers, server.run


def prompts_of(*lengths, count=4):
    """A dialogue of unrelated prompts."""
    return lambda server: [ask(server, prompt(length), count) for length in lengths]
