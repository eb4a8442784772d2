"""Replays the operations of `operations.py` in libllama, and finds the first on which two replays differ."""

import json
import math
from dataclasses import dataclass

import numpy as np
import pytest

from tests.e2e.harness.host import Run
from tests.e2e.harness.library import log_probabilities, start_driver
from tests.e2e.harness.logits import kl_divergence, kl_limit
from tools import models

_CALLS = {"decode", "seq_rm", "seq_cp", "seq_get_data", "seq_set_data", "get_data", "set_data", "clear"}


@dataclass(frozen=True)
class Reply:
    """What came of one operation."""

    result: int | bool | None
    lengths: list
    # Log-probabilities, a row per output.
    rows: np.ndarray


@dataclass(frozen=True)
class Replay:
    run: Run
    # Fewer than the operations if the process died.
    replies: list


def replay(host, setup, operations):
    process = start_driver(
        host,
        "operate_in_libllama.py",
        setup.package,
        model=str(models.get(setup.model)),
        parameters=setup.parameters(),
        calls=[(operation.call, operation.arguments) for operation in operations],
    )
    run = process.finish(check=False)
    assert (process.folder / "replies").exists(), f"the model was not loaded; see {process.folder}"
    logits = np.fromfile(process.folder / "logits", np.float32)
    rows = log_probabilities(logits.reshape(-1, setup.design.vocabulary))
    replies = []
    lines = (process.folder / "replies").read_text().splitlines()
    for operation, line in zip(operations, lines, strict=False):
        result, lengths = json.loads(line)
        own, rows = np.split(rows, [0 if result else operation.outputs])
        replies.append(Reply(result, lengths, own))
    return Replay(run, replies)


def succeeded(operation, result):
    """A decode returns a status. The other calls return nothing, a truth value or a count of bytes."""
    return result == 0 if operation.call == "decode" else result is None or result > 0


def divergences(expected, actual):
    """The KL divergence of each output of one operation. A decode that failed has none."""
    return [kl_divergence(a[None], b[None]) for a, b in zip(expected.rows, actual.rows, strict=False)]


def all_divergences(reference, candidate):
    pairs = zip(reference.replies, candidate.replies, strict=False)
    return np.array([kl for expected, actual in pairs for kl in divergences(expected, actual)])


def fault_at(index, operation, reference, candidate, limit):
    if index >= len(reference.replies):
        return f"without the plug-in, the process ended with status {reference.run.status}"
    expected = reference.replies[index]
    if (succeeded(operation, expected.result), expected.lengths) != (operation.succeeds, operation.lengths):
        return (
            f"the generator is wrong about llama.cpp: without the plug-in, the call returned "
            f"{expected.result} and left lengths of {expected.lengths}"
        )
    if index >= len(candidate.replies):
        return f"with the plug-in, the process ended with status {candidate.run.status}"
    actual = candidate.replies[index]
    if (actual.result, actual.lengths) != (expected.result, expected.lengths):
        return (
            f"with the plug-in, the call returned {actual.result} and left lengths of {actual.lengths}; "
            f"without, {expected.result} and {expected.lengths}"
        )
    for output, kl in enumerate(divergences(expected, actual)):
        # NaN must fail too.
        if not kl <= limit:
            return f"output {output} is at a KL divergence of {kl:.6f}, and the limit is {limit}"
    return None


def first_disagreement(operations, reference, candidate, limit):
    """The operations up to the first that went wrong and what was wrong with it, as text; or None."""
    lines = []
    for index, operation in enumerate(operations):
        lines.append(f"{index:4} {operation} -> lengths {operation.lengths}")
        if fault := fault_at(index, operation, reference, candidate, limit):
            return "\n".join([*lines, f"At operation {index}, {fault}."])
    return None


def _may_flip_experts(setup):
    """Keys and values pass through f16, whose rounding now and then decides a router's near tie."""
    return setup.design.experts and (setup.flash or setup.cache != "f32")


def assert_agree(setup, operations, reference, candidate):
    """Judges two replays of what `operations.generate` has drawn, the second with the plug-in."""
    # The limit holds for each output. One with another expert is rightly far off, so there it holds for
    # the mean.
    limit = kl_limit(setup.model, kv=setup.cache, in_f16=candidate.run.in_f16)
    kl = all_divergences(reference, candidate)
    if _may_flip_experts(setup) and kl.size and kl.mean() <= limit:
        limit = math.inf
    if story := first_disagreement(operations, reference, candidate, limit):
        pytest.fail(f"{setup}:\n{story}", pytrace=False)
    print(f"KL divergence of {kl.size} outputs: worst {kl.max():.1e}, mean {kl.mean():.1e}")
    assert (reference.run.status, candidate.run.status) == (0, 0)

    # A model that says little, or always the same, would agree with anything.
    rows = np.concatenate([reply.rows for reply in reference.replies])
    assert kl_divergence(rows[1:], rows[:-1]) > 0.3

    calls = [operation.call for operation in operations]
    assert set(calls) == _CALLS | ({"seq_add"} if setup.shifts else set())
    # A shift of keys is a graph of its own.
    shifts = candidate.run.log.count("applying K-shift")
    assert bool(shifts) == bool(setup.shifts and setup.design.kv_heads)
    assert candidate.run.counters["graphs_run"] >= calls.count("decode") + shifts
    candidate.run.assert_whole()
