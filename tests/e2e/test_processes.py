"""Models and contexts that share a process share its programs, and nothing else."""

import itertools
import shutil

import gguf
import pytest

from tests.e2e.harness import kl_divergence, kl_limit
from tests.e2e.harness.answers import KINDS, each_kind
from tests.e2e.harness.library import decode, job, log_probabilities
from tests.e2e.harness.ports import ports
from tools import models

SIZES = [20, 1, 1, 33, 1, 2, 1]


def fine_tune(model, folder):
    """A file of the same size and layout, with other weights."""
    path = shutil.copy(models.get(model), folder / "tuned.gguf")
    for tensor in gguf.GGUFReader(path, "r+").tensors:
        if "ffn_down" in tensor.name or tensor.name == "output_norm.weight":
            tensor.data[...] *= -1
    return path


@pytest.fixture
def check(openvino, ggml):
    def check(*stages, threads=False, settings=None):
        _, expected = decode(ggml, *stages)
        run, actual = decode(openvino, *stages, threads=threads, settings=settings)
        run.assert_whole()
        for pair in zip(expected, actual, strict=True):
            kl = kl_divergence(*map(log_probabilities, pair))
            print(f"mean KL divergence: {kl:.6f}")
            assert kl <= kl_limit("llama-f32")
        return run

    return check


def test_different_models_take_turns(check):
    assert check([job(model, SIZES) for model in KINDS]).counters["compiles"] == len(KINDS)


@each_kind
def test_a_model_and_its_fine_tune_take_turns_in_one_program(check, model, tmp_path):
    assert check([job(model, SIZES), job(fine_tune(model, tmp_path), SIZES)]).counters["compiles"] == 1


@each_kind
def test_contexts_on_several_threads(check, model):
    jobs = [job(model, SIZES + [1] * (10 + thread)) for thread in range(4)]
    assert check(jobs, threads=True).counters["compiles"] == 1


@each_kind
def test_another_model_at_the_addresses_of_a_freed_one(check, model, tmp_path):
    stages = [[job(file, [9])] for file in [model, fine_tune(model, tmp_path)] * 4]
    run = check(*stages, settings={"DEBUG_INPUT": 1})
    assert run.counters["compiles"] == 1
    addresses = [port.address for port in ports(run) if port.name == "output_norm.weight"]
    assert any(freed == loaded for freed, loaded in itertools.pairwise(addresses))
