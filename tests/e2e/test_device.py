"""What a device must do on the targets without kernels. `make test DEVICE=GPU` runs this on that one."""

import pytest

from tests.e2e.harness import Host, kl_limit, serve
from tests.e2e.harness.answers import GEMMA, HYBRID, LLAMA, ask, ask_at_once, converse, prompt, worst_kl
from tests.e2e.harness.matrix import without_kernels

pytestmark = without_kernels

QUANTIZED = ["llama-q4_k_m", "qwen3moe-q4_k_m", "qwen35-q4_k_m"]


@pytest.fixture
def openvino(tmp_path, target, request):
    device = request.config.getoption("--device")
    if device.startswith("NPU") and target != "static":
        pytest.skip("an NPU takes only static shapes")
    return Host(tmp_path / "openvino", plugin=True, target=target, device=device)


def cache_events(run):
    return {line.split()[2] for line in run.messages if line.startswith("model cache ")}


@pytest.mark.parametrize("model", QUANTIZED)
def test_a_restarted_server_hits_and_gives_the_same_answer(openvino, ggml, model):
    """The steps of llama.cpp's report 27180."""

    def question(server):
        return [ask(server, server.post("/tokenize", content="1+1=")["tokens"], 12)]

    flags = ["-np", -1, "-c", 16384, "-ngl", 99]
    expected, _ = converse(ggml, model, question, *flags)
    first, cold = converse(openvino, model, question, *flags)
    second, warm = converse(openvino, model, question, *flags)
    cold.assert_whole()
    assert worst_kl(expected, first) <= kl_limit(model, in_f16=cold.in_f16)
    assert (cache_events(cold), cache_events(warm)) == ({"MISS", "WROTE"}, {"HIT"})
    assert warm.counters["compiles"] == 0
    assert (first[0].values == second[0].values).all()


@pytest.mark.parametrize(("model", "flash"), [*((model, "on") for model in QUANTIZED), (LLAMA, "off")])
def test_a_prompt_agrees_with_ggml(compare, model, flash):
    result = compare(model, "-fa", flash, "-ub", 50, context=100)
    result.run.assert_whole()
    assert result.kl <= kl_limit(model, in_f16=result.run.in_f16)


@pytest.mark.parametrize(("model", "flash"), [(LLAMA, "off"), (GEMMA, "on"), (HYBRID, "on")])
def test_state_survives_slots_rollback_and_restoring(agree, model, flash, tmp_path):
    def dialogue(server):
        first = ask(server, prompt(12), id_slot=0)
        server.post("/slots/0?action=save", filename="slot")
        others = ask_at_once(server, [prompt(5), prompt(7)])
        server.post("/slots/0?action=restore", filename="slot")
        resumed = ask(server, first.history + prompt(6), id_slot=0)
        assert resumed.reused == len(first.history) - 1
        return [first, *others, resumed, ask(server, first.history[:9] + prompt(4), id_slot=0)]

    agree(model, dialogue, "-np", 2, "-fa", flash, "--slot-save-path", tmp_path).assert_whole()


def test_the_context_shifts(agree):
    def dialogue(server):
        return [ask(server, prompt(250), 30, n_keep=8, n_discard=20)]

    run = agree(LLAMA, dialogue, "-c", 256, "--context-shift")
    run.assert_whole()
    assert run.log.count("slot context shift") == 2


def bytes_moved(host, tokens, *flags):
    with serve(host, LLAMA, *flags) as server:
        ask(server, prompt(9), tokens)
    return server.run.counters["bytes_staged"]


@pytest.mark.parametrize("flash", ["on", "off"])
def test_a_token_moves_only_its_rows_whatever_the_context(openvino, flash):
    # No device reads a bf16 cache where it lies, so even the CPU has a copy to keep up.
    flags = ["-fa", flash, "-ctk", "bf16", "-ctv", "bf16"]
    few, many = (bytes_moved(openvino, tokens, *flags, "-c", 1024) for tokens in (4, 44))
    assert bytes_moved(openvino, 44, *flags, "-c", 65536) == many
    # The first run sends all of the 256 cells that are attended.
    assert 0 < (many - few) / 40 < few / 100
