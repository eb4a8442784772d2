"""Next-token distributions over a fixed text, and how far two sets of them lie apart.

llama-perplexity's own comparison holds fresh logits against a base file that is rounded to 16 bits and cut
off 16 below each maximum, which gives it a noise floor. Here both sides pass through such a file, so equal
logits give exactly 0.
"""

import struct
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tests.e2e.harness.host import Run
from tools.limits import LIMITS
from tools.models import DESIGNS

TEXT = Path(__file__).with_name("text.txt")

# The ways in which llama.cpp builds a graph: with flash attention, without, and a token at a time.
MODES = {"flash": ("-fa", "on"), "plain": ("-fa", "off"), "single": ("-ub", 1)}

_HEADER = struct.Struct("<8s3i")


@dataclass(frozen=True)
class Logits:
    # Log-probabilities, a row per scored token.
    values: np.ndarray
    run: Run


def score(host, model, *flags, context=128, chunks=1, settings=None):
    """Feeds `chunks` stretches of `context` tokens, one batch each, and scores the second half of each.

    The text must hold two stretches: it has 577 tokens for SmolLM2, and 1788 for the seeded models.
    """
    with tempfile.NamedTemporaryFile() as file:
        fixed = ["-f", TEXT, "-c", context, "-b", context, "--chunks", chunks]
        run = host.run(
            "llama-perplexity", model, *fixed, "--kl-divergence-base", file.name, *flags, settings=settings
        )
        return Logits(read_log_probabilities(file.read()), run)


def read_log_probabilities(content):
    """file = "_logits_" context vocabulary chunks token* row*; row = f32:scale f32:minimum u16* padding."""
    _, context, vocabulary, chunks = _HEADER.unpack_from(content)
    row = np.dtype([("scale", "<f4"), ("minimum", "<f4"), ("steps", "<u2", vocabulary + vocabulary % 2)])
    rows = np.frombuffer(content, row, offset=_HEADER.size + 4 * context * chunks)
    # Rounding turns NaN into ordinary steps, but a row's minimum keeps it. The log is no witness:
    # on a busy machine llama.cpp can exit before its logger has written the last lines.
    assert len(rows) > 0, "the text is too short"
    assert np.isfinite(rows["minimum"]).all(), "the logits are not finite"
    values = rows["steps"][:, :vocabulary] * rows["scale"][:, None].astype(np.float64)
    return (values - np.log(np.exp(values).sum(axis=1, keepdims=True))).astype(np.float32)


def kl_divergence(reference, actual):
    """The mean over rows of log-probabilities."""
    assert reference.shape == actual.shape
    return float((np.exp(reference) * (reference - actual)).sum(axis=1, dtype=np.float64).mean())


def kl_limit(model, *, split=False, kv="f16", in_f16=False):
    """The project's accuracy limit for a model of `tools.models`: the largest of those that apply."""
    design = DESIGNS.get(model.partition("-")[0])
    rounded = LIMITS["rounded_experts" if design and design.experts else "rounded_weights"]
    weights = LIMITS["f32_weights"] if model.endswith(("-f32", "-f16")) else rounded
    fine, coarse = LIMITS["fine_cache"], LIMITS["coarse_cache"]
    cache = {"f32": 0, "f16": 0, "bf16": fine, "q8_0": fine, "f8_e4m3": fine, "q4_0": coarse}[kv]
    largest = max(weights, cache, LIMITS["split_graphs"] if split else 0)
    return largest + (LIMITS["f16_arithmetic"] if in_f16 else 0)
