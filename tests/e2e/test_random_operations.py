"""Random operations on a context's sequences give the same results with the plug-in as on ggml's CPU backend.

A test's name has its setup and its seed, which decide its operations.
"""

from dataclasses import replace

import pytest

from tests.e2e.harness.library import NEWER_HOST
from tests.e2e.harness.operations import Setup, generate
from tests.e2e.harness.replay import assert_agree, replay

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


@pytest.fixture
def check(openvino, ggml):
    def check(setup, seed, least=150):
        operations = generate(setup, seed, least)
        assert_agree(setup, operations, replay(ggml, setup, operations), replay(openvino, setup, operations))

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
