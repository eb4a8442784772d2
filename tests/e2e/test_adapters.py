"""LoRA adapters change the model between requests, and their scales are data."""

import itertools
import re

from tests.e2e.harness import kl_divergence, kl_limit
from tests.e2e.harness.answers import HYBRID, ask, each_kind, prompt
from tools import models


def scaled(*scales):
    def dialogue(server):
        answers = [ask(server, prompt(40), lora=[{"id": 0, "scale": scale}]) for scale in scales]
        for before, after in itertools.pairwise(answers):
            assert kl_divergence(before.values, after.values) > 10 * kl_limit("llama-f32")
        return answers

    return dialogue


def adapter(model):
    return "--lora", models.get(model.replace("f32", "lora")), "--no-warmup"


@each_kind
def test_another_scale_compiles_nothing(agree, model):
    run = agree(model, scaled(1, 0.5, 2, -1, 1), *adapter(model))
    run.assert_whole()
    assert run.counters["compiles"] == 1


@each_kind
def test_an_adapter_switched_off_and_on_compiles_the_bare_model_once(agree, model):
    # At a scale of 0, llama.cpp leaves the adapter's ops out of the graph.
    run = agree(model, scaled(1, 0, 0.5, 0), *adapter(model))
    run.assert_whole()
    assert run.counters["compiles"] == 2


def test_a_warm_up_with_all_experts_costs_an_adapter_one_compile(agree):
    # The adapter's graph is first seen in the warm-up, and nothing shows that fewer experts will follow.
    run = agree(HYBRID, scaled(1, 0.5, 2), *adapter(HYBRID), "--warmup")
    run.assert_whole()
    assert run.counters["compiles"] == 2
    assert re.search(r"a guard fails, .*: ne\[0\] of t\d+ 'ffn_moe_\S+' is 2, not 8", run.log)
