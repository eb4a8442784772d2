"""Random operations on a context's sequences give the same results with the plug-in as on ggml's CPU backend.

A test's name has its setup and its seed, which decide its operations.
"""

import math
from dataclasses import replace

import numpy as np
import pytest

from tests.e2e.harness import kl_divergence, kl_limit
from tests.e2e.harness.library import NEWER_HOST
from tests.e2e.harness.operations import Setup, generate
from tests.e2e.harness.replay import all_divergences, first_disagreement, replay

DENSE = Setup("llama", unified=True, flash=True)
WINDOW = Setup("gemma3", unified=False, flash=False)
EXPERTS = Setup("qwen3moe", unified=True, flash=False, cache="f32")
HYBRID = Setup("qwen35", unified=False, flash=True, snapshots=3)
EVERYDAY = [DENSE, WINDOW, EXPERTS, HYBRID]

SETUPS = [
    *EVERYDAY,
    Setup("llama", unified=False, flash=False),
    Setup("gemma3", unified=True, flash=True),
    Setup("gemma3", unified=False, flash=True, full_window=False),
    Setup("qwen3moe_top4", unified=False, flash=True),
    Setup("qwen35", unified=True, flash=False),
    # Unlike Qwen3.5, this hybrid can shift.
    Setup("lfm2", unified=True, flash=True),
    Setup("mamba2", unified=False, flash=False),
]

CALLS = {"decode", "seq_rm", "seq_cp", "seq_get_data", "seq_set_data", "get_data", "set_data", "clear"}


def may_flip_experts(setup):
    """Keys and values pass through f16, whose rounding now and then decides a router's near tie."""
    return setup.design.experts and (setup.flash or setup.cache != "f32")


@pytest.fixture
def check(openvino, ggml):
    def check(setup, seed, least=150):
        operations = generate(setup, seed, least)
        reference, candidate = replay(ggml, setup, operations), replay(openvino, setup, operations)

        # The limit holds for each output. One with another expert is rightly far off, so there it holds for
        # the mean.
        limit, kl = kl_limit(setup.model, kv=setup.cache), all_divergences(reference, candidate)
        if may_flip_experts(setup) and kl.size and kl.mean() <= limit:
            limit = math.inf
        if story := first_disagreement(operations, reference, candidate, limit):
            pytest.fail(f"Seed {seed} of {setup}:\n{story}", pytrace=False)
        print(f"KL divergence of {kl.size} outputs: worst {kl.max():.1e}, mean {kl.mean():.1e}")
        assert (reference.run.status, candidate.run.status) == (0, 0)

        # A model that says little, or always the same, would agree with anything.
        rows = np.concatenate([reply.rows for reply in reference.replies])
        assert kl_divergence(rows[1:], rows[:-1]) > 0.3

        calls = [operation.call for operation in operations]
        assert set(calls) == CALLS | ({"seq_add"} if setup.shifts else set())
        # A shift of keys is a graph of its own.
        shifts = candidate.run.log.count("applying K-shift")
        assert bool(shifts) == bool(setup.shifts and setup.design.kv_heads)
        assert candidate.run.counters["graphs_run"] >= calls.count("decode") + shifts
        candidate.run.assert_whole()

    return check


@pytest.mark.targets("cpu")
@pytest.mark.parametrize(
    ("setup", "seed"),
    [
        pytest.param(setup, seed, marks=() if setup in EVERYDAY and seed == 0 else pytest.mark.full)
        for setup in SETUPS
        for seed in range(2 if setup in EVERYDAY else 1)
    ],
    ids=str,
)
def test_the_stock_host(check, setup, seed):
    check(setup, seed)


@pytest.mark.full
@pytest.mark.newest
@pytest.mark.targets("cpu")
@pytest.mark.parametrize("setup", [replace(setup, package=NEWER_HOST) for setup in SETUPS], ids=str)
def test_the_newer_host(check, setup):
    check(setup, seed=2)


@pytest.mark.targets("portable")
@pytest.mark.parametrize(
    "setup",
    [pytest.param(setup, marks=() if setup == DENSE else pytest.mark.full) for setup in EVERYDAY],
    ids=str,
)
def test_without_kernels(check, setup):
    check(setup, seed=3, least=50)


@pytest.mark.full
@pytest.mark.targets("static")
@pytest.mark.parametrize("setup", [WINDOW, HYBRID], ids=str)
def test_static_shapes(check, setup):
    check(setup, seed=4, least=50)
