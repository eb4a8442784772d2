"""A graph that the device shares with ggml's CPU backend is right, and compiles each structure once."""

import os
import re

import gguf
import pytest

from tests.e2e.harness import kl_limit
from tests.e2e.harness.answers import (
    GEMMA,
    HYBRID,
    KINDS,
    LLAMA,
    ask,
    converse,
    each_kind,
    prompt,
    prompts_of,
    worst_kl,
)
from tests.e2e.harness.matrix import matrix
from tests.e2e.harness.ports import ports
from tests.e2e.harness.renaming import renaming_preload
from tools import llama, models

LAYERS = 4


def tensors(model):
    return {tensor.name for tensor in gguf.GGUFReader(models.get(model)).tensors}


def sizes_after_the_first_compile_nothing(server):
    answers = [ask(server, prompt(9))]
    compiled = server.process.log().count("ggml-openvino: compiled")
    answers += prompts_of(1, 70, 2, 260)(server)
    assert server.process.log().count("ggml-openvino: compiled") == compiled
    return answers


@pytest.fixture
def split(openvino, ggml):
    """Checks a model under some flags, and that the weights that match `off` alone stay off the device."""

    def split(model, *flags, off, file=None, limit=None):
        # The large batch takes several steps, of which all but the last ask for no outputs.
        arguments = (file or model, sizes_after_the_first_compile_nothing, "-ub", 128, *flags)
        expected, _ = converse(ggml, *arguments)
        actual, run = converse(openvino, *arguments, settings={"DEBUG_INPUT": 1})
        assert worst_kl(expected, actual) <= (limit or kl_limit(model, split=True))

        structures = {entry.name.partition("-")[0] for entry in openvino.cache.glob("*.ovcache")}
        assert run.counters["compiles"] == len(structures)

        # The scheduler names its copy of a tensor `backend#name#number`.
        seen = {part for port in ports(run) for part in port.name.split("#")}
        assert seen & tensors(model) == {
            name for name in tensors(model) if not re.search(f"token_embd|{off}", name)
        }
        return run

    return split


def layers_with_state(run):
    return {int(port.name.rpartition("_l")[2]) for port in ports(run) if port.role == "state"}


@matrix(
    "model, count", KINDS, range(1, LAYERS + 2), everyday=[(LLAMA, 1), (GEMMA, 4), (HYBRID, 2), (HYBRID, 3)]
)
def test_any_number_of_layers(split, model, count):
    # llama.cpp counts from the end, and the output as a layer.
    first = LAYERS + 1 - count
    run = split(model, "-ngl", count, off="|".join(rf"blk\.{layer}\." for layer in range(first)) or "^$")
    assert layers_with_state(run) == set(range(first, LAYERS))
    assert run.counters["refused_ops"] == {}


@each_kind
def test_no_layers_leave_the_device_idle(openvino, ggml, model):
    expected, _ = converse(ggml, model, prompts_of(1, 70), "-ngl", 0)
    actual, run = converse(openvino, model, prompts_of(1, 70), "-ngl", 0, check=False)
    assert worst_kl(expected, actual) <= kl_limit(model, split=True)
    assert (run.status, run.counters["graphs_run"]) == (0, 0)


def overrides():
    everyday = [
        (LLAMA, "attn_k"),
        (GEMMA, "post_attention_norm"),
        (HYBRID, "ssm_conv1d"),
        (HYBRID, "ffn_gate_inp"),
    ]
    for model in KINDS:
        shapes = models.SMALL[model.partition("-")[0]].shapes()
        for name in sorted({re.sub(r"^blk\.\d+\.|\.weight$", "", name) for name in shapes}):
            yield pytest.param(model, name, marks=() if (model, name) in everyday else pytest.mark.full)


@pytest.mark.parametrize(("model", "name"), list(overrides()))
def test_any_class_of_tensor_on_the_cpu(split, model, name):
    pattern = rf"(^|\.){name}(\.weight)?$"
    assert split(model, "-ot", f"{pattern}=CPU", off=pattern).counters["refused_ops"] == {}


@pytest.mark.parametrize(
    ("flags", "off"),
    [(["--cpu-moe"], "_exps"), (["--n-cpu-moe", 1], r"blk\.0\..*_exps")],
    ids=["all", "first"],
)
def test_experts_on_the_cpu(split, flags, off):
    assert split(HYBRID, *flags, off=off).counters["refused_ops"] == {}


@matrix("model, flash", KINDS, ["on", "off"], everyday=[(LLAMA, "on"), (GEMMA, "off"), (HYBRID, "on")])
def test_state_on_the_cpu(split, model, flash):
    run = split(model, "-nkvo", "-fa", flash, off="^$")
    assert layers_with_state(run) == set()
    assert run.counters["refused_ops"] == {}


@each_kind
def test_a_refused_op_in_mid_graph(split, ggml, model, tmp_path, monkeypatch):
    odd = r"blk\.1\.ffn_down(_exps)?\.weight"
    file = tmp_path / "odd.gguf"
    command = [
        llama.program("llama-quantize"),
        "--tensor-type",
        f"{odd}=q3_k",
        models.get(model),
        file,
        "q8_0",
    ]
    ggml.spawn(command, {}).finish()
    monkeypatch.setenv("LD_PRELOAD", renaming_preload(tmp_path, {"q3_K": "q3_X"}))
    run = split(model, off=odd, file=file, limit=kl_limit(model.replace("f32", "q8_0")))
    assert set(run.counters["refused_ops"]) == {"MUL_MAT_ID" if model == HYBRID else "MUL_MAT"}
    assert run.splits == 4
    assert any("q3_X" in line and "is left to the CPU backend" in line for line in run.messages)


@matrix("model, fit", KINDS, ["on", "off"], everyday=[(LLAMA, "off"), (GEMMA, "on"), (HYBRID, "on")])
def test_fit_leaves_the_model_whole(agree, model, fit):
    run = agree(model, prompts_of(1, 70), "--fit", fit)
    run.assert_whole()
    assert ("successfully fit params" in run.log) == (fit == "on")
    assert run.counters["compiles"] == 1


def test_fit_shrinks_a_context_that_is_too_large_for_memory(openvino):
    trained = 1 << 26
    run = openvino.run(
        "llama-fit-params", LLAMA, "--override-kv", f"llama.context_length=int:{trained}", check=False
    )
    context, layers = map(int, re.search(r"-c (\d+) -ngl (-?\d+)", run.stdout).groups())
    bytes_per_cell = LAYERS * 2 * 128 * 2
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    assert 4096 < context < min(trained, memory / bytes_per_cell)
    assert layers == -1
