"""Whatever llama-server does with its slots, it gets the distributions of ggml's CPU backend."""

import json
from contextlib import closing

import pytest

from tests.e2e.harness import kl_limit
from tests.e2e.harness.answers import (
    GEMMA,
    HYBRID,
    KINDS,
    LLAMA,
    ask,
    ask_together,
    converse,
    each_kind,
    prompt,
    worst_kl,
)
from tests.e2e.harness.matrix import every_target_in_full, matrix

pytestmark = every_target_in_full


@each_kind
def test_several_turns_reuse_the_prompt_cache(agree, model):
    def dialogue(server):
        answers = [ask(server, prompt(40))]
        for length in (1, 25, 200):
            history = answers[-1].history
            answers.append(ask(server, history + prompt(length)))
            assert answers[-1].reused == len(history) - 1
        # The same again, an earlier turn with another ending, another talk, and back to the first.
        again = answers[-1].history[:-4]
        later = [again, answers[1].history + prompt(7), prompt(90), again + prompt(3)]
        return answers + [ask(server, tokens) for tokens in later]

    agree(model, dialogue).assert_whole()


@each_kind
def test_a_prompt_with_its_middle_cut_out(agree, model):
    def dialogue(server):
        head, middle, tail = prompt(20), prompt(30), prompt(60)
        answers = [ask(server, head + middle + tail), ask(server, head + tail + prompt(5))]
        # The tail moves forward in the cache. llama.cpp cannot do that to recurrent state, and starts over.
        assert answers[1].reused == (0 if model == HYBRID else len(head + tail))
        return answers

    agree(model, dialogue, "--cache-reuse", 16, "--swa-full").assert_whole()


@each_kind
@pytest.mark.parametrize("kv", ["--kv-unified", "--no-kv-unified"])
def test_more_clients_than_slots(agree, model, kv):
    questions = [(prompt(length), 3 + length % 9) for length in (1, 150, 7, 33, 64, 2, 90, 20)]
    agree(model, lambda server: ask_together(server, questions, 8), "-np", 3, "-ub", 64, kv).assert_whole()


@each_kind
def test_a_cancelled_request_leaves_a_sound_slot(agree, model):
    def dialogue(server):
        endless = {"prompt": prompt(50), "stream": True, "ignore_eos": True, "n_predict": -1}
        with closing(server.connect()) as connection:
            connection.request("POST", "/completion", json.dumps(endless))
            with connection.getresponse() as response:
                assert response.readline().startswith(b"data:")
        return [ask(server, prompt(50) + prompt(9)), ask(server, prompt(12))]

    run = agree(model, dialogue, "-c", 16384)
    run.assert_whole()
    assert "cancel task" in run.log


@matrix(
    "model, kv",
    KINDS,
    ["f16", "f32", "bf16", "q8_0", "q4_0"],
    everyday=[(LLAMA, "f16"), (LLAMA, "q8_0"), (GEMMA, "f16"), (HYBRID, "f16")],
)
def test_context_shift(openvino, ggml, model, kv):
    def overflow(host, cache):
        flags = ["-c", 256, "--context-shift", "-ctk", cache, "-ctv", cache]
        return converse(
            host, model, lambda server: [ask(server, prompt(240), 60, n_keep=8, n_discard=20)], *flags
        )

    # ggml's CPU backend aborts when it shifts a bf16 cache.
    expected, _ = overflow(ggml, "f32" if kv == "bf16" else kv)
    actual, run = overflow(openvino, kv)
    run.assert_whole()
    assert worst_kl(expected, actual) <= kl_limit(model, kv=kv)
    # llama.cpp cannot shift recurrent state, and stops where the context ends.
    shifts = run.log.count("slot context shift")
    assert (shifts, len(actual[0].history)) == ((0, 256) if model == HYBRID else (3, 300))


@matrix("model, flash", KINDS, ["on", "off"], everyday=[(LLAMA, "off"), (GEMMA, "on"), (HYBRID, "on")])
def test_a_saved_slot_is_restored_with_and_without_the_plugin(openvino, ggml, model, flash, tmp_path):
    flags = ["--slot-save-path", tmp_path, "-np", 2, "-fa", flash]

    def save(server):
        answer = ask(server, prompt(100), id_slot=0)
        server.post("/slots/0?action=save", filename="slot")
        return [answer]

    def restore(server):
        server.post("/slots/1?action=restore", filename="slot")
        answer = ask(server, saved.history + prompt(6), id_slot=1)
        assert answer.reused == len(saved.history) - 1
        return [answer]

    answers = []
    for writer in (ggml, openvino):
        [saved], _ = converse(writer, model, save, *flags)
        for reader in (ggml, openvino):
            answer, run = converse(reader, model, restore, *flags)
            answers += answer
        run.assert_whole()
    assert worst_kl(answers[:1] * 3, answers[1:]) <= kl_limit(model)
