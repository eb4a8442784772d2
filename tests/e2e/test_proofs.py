"""On a ggml that we have not tested, each op is proved against the host's CPU backend before it is used."""

import pytest

from tests.e2e.harness import kl_divergence, kl_limit, score
from tests.e2e.harness.command import report
from tests.e2e.harness.library import decode, job
from tests.e2e.harness.renaming import RenamingHost
from tools.models import ARCHITECTURES

MODEL = "gpt2-f32"
# Under the name of an op that we have a rule for, the host now computes another function.
NEW_MEANING = {"GELU": "TANH", "TANH": "GELU"}


def disagreements(run):
    return [line for line in run.messages if "computes it otherwise than we do" in line]


def test_a_tested_host_needs_none(openvino):
    assert openvino.complete(MODEL).counters["ops_proved"] == 0


def test_an_untested_host_pays_once_and_runs_whole(reference, tmp_path):
    host = RenamingHost(tmp_path, {}, untested=True)
    cold, warm = score(host, MODEL), score(host, MODEL)
    assert cold.run.counters["ops_proved"] >= 8
    assert warm.run.counters["ops_proved"] == 0
    for result in (cold, warm):
        result.run.assert_whole()
        assert kl_divergence(reference(MODEL).values, result.values) <= kl_limit(MODEL)
    # Proofs are no part of the model's own work.
    assert "model cache MISS the cache is empty" in cold.run.messages
    assert cold.run.counters["compiles"] == warm.run.counters["disk_hits"] > 0
    assert "the proofs of ops on ggml 0.12.0" in str(report(host, "cache", "list"))


def test_an_op_with_a_new_meaning_goes_to_the_cpu_backend(reference, tmp_path, target):
    # The same version with other code has just passed the same proofs, in the same cache.
    score(RenamingHost(tmp_path, {}, target, untested=True), MODEL)
    host = RenamingHost(tmp_path, NEW_MEANING, target, untested=True)
    for is_cold in (True, False):
        result = score(host, MODEL, "-lv", 2)
        assert (result.run.counters["ops_proved"] > 0) == is_cold
        [warning] = disagreements(result.run)
        assert warning.startswith("TANH(f32) -> f32 is left to the CPU backend")
        assert set(result.run.counters["refused_ops"]) == {"TANH"}
        assert kl_divergence(reference(MODEL).values, result.values) <= kl_limit(MODEL, split=True)


def test_without_proofs_that_host_would_be_served_wrongly(reference, tmp_path):
    result = score(RenamingHost(tmp_path, NEW_MEANING), MODEL)
    assert kl_divergence(reference(MODEL).values, result.values) > 0.1


@pytest.mark.full
@pytest.mark.parametrize(
    "family", [name for name, design in ARCHITECTURES.items() if design.role != "encoder"]
)
def test_no_architecture_loses_an_op_to_its_proofs(tmp_path_factory, family):
    # All share their verdicts, so that each kind of op is proved once.
    host = RenamingHost(
        tmp_path_factory.getbasetemp() / "untested", {}, package="llama-cpp-python", untested=True
    )
    run, _ = decode(host, [job(f"{family}-f32", [9, 1])], package="llama-cpp-python")
    assert any("we have not tested this build" in line for line in run.messages)
    assert run.counters["refused_ops"] == {}
