"""A draft model's guesses are checked in batches, and the wrong ones leave no trace in the state."""

import numpy as np

from tests.e2e.harness import kl_limit, serve
from tests.e2e.harness.answers import ask, converse, each_kind, prompt, worst_kl
from tools import models


@each_kind
def test_speculative_decoding(openvino, ggml, model):
    # A quantized twin guesses right more often than not.
    draft = ["--spec-type", "draft-simple", "-md", models.get(model.replace("f32", "q4_k_m"))]
    with serve(openvino, model, *draft, "--spec-draft-n-max", 5, "--spec-draft-p-min", 0) as server:
        reply = server.complete(prompt(30), 40)
        history = prompt(30) + reply["tokens"]
        actual = ask(server, history + prompt(2), 1)
    server.run.assert_whole()
    assert 0 < reply["timings"]["draft_n_accepted"] < reply["timings"]["draft_n"]
    assert actual.reused >= len(history) - 1
    assert server.run.counters["compiles"] == 2

    def dialogue(server):
        steps = [ask(server, history[:length], 1) for length in range(30, len(history))]
        return [*steps, ask(server, history + prompt(2), 1)]

    (*steps, expected), _ = converse(ggml, model, dialogue)
    assert worst_kl([expected], [actual]) <= kl_limit(model)
    # The server gives no distributions for drafted tokens. Each must be ggml's best, or tie with it.
    rows = np.concatenate([step.values for step in steps])
    assert (rows.max(axis=1) - rows[np.arange(len(rows)), reply["tokens"]]).max() < 0.02
