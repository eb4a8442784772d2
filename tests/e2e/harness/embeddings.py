"""Embeddings of texts of mixed lengths, and how well two sets of them agree."""

import contextlib
import json
import tempfile

import numpy as np

from tests.e2e.harness.logits import TEXT

_ATTEMPTS = 4


def texts(*lengths):
    """Different stretches of the fixed text, of so many words each."""
    words = TEXT.read_text().split()
    return [" ".join(words[7 * index :][:length]) for index, length in enumerate(lengths)]


def embed(host, model, prompts, *flags):
    """Runs llama-embedding, which packs the prompts into batches. Returns the vectors and the `Run`."""
    with tempfile.NamedTemporaryFile("w") as file:
        file.write("\n".join(prompts))
        file.flush()
        # It prints through its logger, which on a busy machine can repeat a number in place of a comma.
        for _ in range(_ATTEMPTS):
            run = host.run("llama-embedding", model, "-f", file.name, "--embd-output-format", "array", *flags)
            with contextlib.suppress(json.JSONDecodeError):
                return np.array(json.loads(run.stdout)), run
    raise AssertionError(f"llama-embedding printed no JSON: {run.stdout[:200]}")


def cosines(reference, actual):
    """One for each row."""
    assert reference.shape == actual.shape
    lengths = np.linalg.norm(reference, axis=1) * np.linalg.norm(actual, axis=1)
    return (reference * actual).sum(axis=1) / lengths


def worst_cosine(reference, actual):
    cosine = cosines(reference, actual).min()
    print(f"worst cosine: {cosine:.7f}")
    return cosine
