"""A request that overflows the KV cache's f16 spoils no other request."""

import numpy as np
import pytest

from tests.e2e.harness.answers import LLAMA, ask, converse, worst_kl
from tests.e2e.harness.editing import edited
from tests.e2e.harness.logits import kl_limit
from tests.e2e.harness.matrix import every_target, matrix

pytestmark = every_target

HARMLESS = [7, 8, 9]
LOUD_TOKEN = 505


@pytest.fixture
def loud(tmp_path, part):
    """A model in which one token makes a key or a value of over 65,504."""
    with edited(LLAMA, tmp_path / "loud.gguf") as tensors:
        tensors["token_embd.weight"][:, 0] = 0
        tensors["token_embd.weight"][LOUD_TOKEN, 0] = 30
        tensors[f"blk.0.attn_{part}.weight"][3, 0] = 2e4
    return tmp_path / "loud.gguf"


@matrix("part, slots", ["v", "k"], [1, 2], everyday=[("v", 1)])
def test_the_next_request_is_answered_as_before(openvino, ggml, loud, slots):
    def dialogue(server):
        first = ask(server, HARMLESS, id_slot=0)
        server.request(
            "POST",
            "/completion",
            {"prompt": [*range(10, 22), LOUD_TOKEN], "n_predict": 1, "id_slot": slots - 1},
        )
        return first, ask(server, HARMLESS, id_slot=0, cache_prompt=False)

    flags = ("-fa", "on", "-np", slots, "-kvu", "--cache-ram", 0)
    expected, _ = converse(ggml, loud, dialogue, *flags)
    (first, third), run = converse(openvino, loud, dialogue, *flags)
    run.assert_whole()
    assert np.abs(first.values - third.values).max() <= 0.01
    assert worst_kl(expected, [first, third]) <= kl_limit(LLAMA)
