"""An op or a type that this build has never heard of runs on ggml's CPU backend, and is named once."""

import pytest

from tests.e2e.harness import kl_limit
from tests.e2e.harness.answers import converse, prompts_of, worst_kl
from tests.e2e.harness.renaming import RenamingHost


@pytest.fixture
def refusals(ggml, target, tmp_path):
    """Checks the answers of a host that has `old` under another name.

    Returns that name, the lines that tell of refusals, and the `Run`.
    """

    def refusals(model, old):
        new = f"{old[:-1]}X"
        # Later prompts find the state of earlier ones, which must be cleared.
        dialogue = prompts_of(9, 70, 1)
        expected, _ = converse(ggml, model, dialogue)
        actual, run = converse(RenamingHost(tmp_path, {old: new}, target), model, dialogue)
        assert worst_kl(expected, actual) <= kl_limit(model, split=True)

        lines = [line for line in run.messages if "is left to the CPU backend" in line]
        assert lines
        assert all(new in line for line in lines)
        assert len(lines) == len(set(lines))
        return new, lines, run

    return refusals


def full(*values):
    return pytest.param(*values, marks=pytest.mark.full)


@pytest.mark.parametrize(
    ("model", "op"),
    [
        ("llama-f32", "ROPE"),
        # These two are told apart from their kin by a parameter.
        full("gpt2-f32", "GELU"),
        full("llama-f32", "SWIGLU"),
        full("qwen3moe-f32", "MUL_MAT_ID"),
    ],
)
def test_an_unknown_op(refusals, model, op):
    new, lines, run = refusals(model, op)
    assert len(lines) == 1
    assert lines[0].endswith("there is no rule for this op")
    assert set(run.counters["refused_ops"]) == {new}
    assert run.splits > 2


@pytest.mark.parametrize(
    ("model", "op"),
    [
        ("mamba2-f32", "SSM_SCAN"),
        # It writes the new state.
        ("qwen35-f32", "CPY"),
        # It clears a sequence's state, in place.
        full("qwen35-f32", "SCALE"),
        full("qwen35-f32", "GET_ROWS"),
        full("qwen35-f32", "SSM_CONV"),
        # llama.cpp answers by spelling it out in other ops.
        full("qwen35-f32", "GATED_DELTA_NET"),
        full("rwkv7-f32", "RWKV_WKV7"),
        full("llama-f32", "SET_ROWS"),
    ],
)
def test_an_unknown_op_on_state(refusals, model, op):
    new, _, run = refusals(model, op)
    assert set(run.counters["refused_ops"]) == {new}


@pytest.mark.parametrize("model", ["llama-q4_k_m", full("qwen35moe-q4_k_m")])
def test_an_unknown_type(refusals, model):
    new, lines, run = refusals(model, "q6_K")
    assert all(line.endswith(f"source 0 may not be {new}") for line in lines)
    assert set(run.counters["refused_ops"]) <= {"MUL_MAT", "MUL_MAT_ID"}
    assert run.splits > 2
