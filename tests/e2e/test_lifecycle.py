"""A host that forks, aborts a batch or frees its backend late gets an answer, and never a hang or a crash."""

import json

from tests.e2e.harness.library import start_driver
from tests.e2e.harness.matrix import every_target_in_full
from tools import models
from tools.paths import BUILD

pytestmark = every_target_in_full

# What llama_decode returns.
ABORTED, FAILED = 2, -3


def play(host, scene, model):
    run = start_driver(host, "live_in_libllama.py", scene=scene, model=str(models.get(model))).finish()
    run.assert_whole()
    return json.loads(run.stdout), run


def test_a_forked_child_works_or_is_told_why_not(openvino):
    seen, run = play(openvino, "fork", "llama-f32")
    assert seen == {"before": 0, "first": 0, "after": abs(FAILED), "idle": 0, "parent": 0}
    assert any("was forked after" in line and "spawn" in line for line in run.messages)
    assert run.counters["graphs_run"] == 2


def test_the_abort_callback_ends_a_batch_midway(openvino):
    seen, run = play(openvino, "abort", "smollm2-q4_0")
    assert seen == {"whole": 0, "aborted": ABORTED, "next": 0}
    assert run.counters["graphs_run"] == 3
    assert not any(line.startswith("cannot") for line in run.messages)


def test_a_backend_that_is_freed_at_exit_leaves_its_counters(openvino):
    # With this, glibc spoils all memory that is freed.
    run = openvino.spawn([BUILD / "late-free"], {"MALLOC_PERTURB_": "85"}).finish()
    assert run.counters["graphs_run"] == 1
