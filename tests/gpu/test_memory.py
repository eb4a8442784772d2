"""The device's memory is told truthfully, charged for what is put there, and given back."""

import json
import os

import pytest

from tests.e2e.harness import serve
from tests.e2e.harness.answers import prompt
from tests.e2e.harness.library import NEWER_HOST, start_driver
from tests.gpu.instruments import MIB, Counts, mock_gpu
from tools import models

DENSE, EXPERTS = "llama-1b-q4_0", "qwen3moe-900m-q4_0"
SMALL_CARD = 400


@pytest.fixture
def small_card(tmp_path):
    return mock_gpu(tmp_path, "b580", MOCK_GPU_MIB=str(SMALL_CARD), MOCK_GPU_TRACE=str(tmp_path / "trace"))


def peak_of(host):
    return Counts.of((host.folder / "trace").read_text().splitlines()).peak


@pytest.mark.parametrize(
    ("model", "flags"),
    [
        (DENSE, ("-ngl", 2)),
        pytest.param(DENSE, ("-fit", "on", "-fitt", 64), marks=pytest.mark.full),
        pytest.param(EXPERTS, ("-ngl", 99, "--cpu-moe"), marks=pytest.mark.full),
    ],
)
def test_part_of_a_model_that_is_larger_than_the_card_runs(small_card, model, flags):
    assert models.get(model).stat().st_size > SMALL_CARD * MIB
    small_card.complete(model, *flags, "--no-warmup", prompt="a", tokens=2)
    assert 30 * MIB < peak_of(small_card) <= SMALL_CARD * MIB


def test_all_of_it_is_refused_with_the_remedy(small_card):
    run = small_card.complete(DENSE, "-ngl", 99, "-fit", "off", check=False)
    assert run.status == 1
    assert any("lower -ngl" in message for message in run.messages)


def described(host):
    run = start_driver(host, "describe_in_libllama.py", NEWER_HOST).finish(check=False)
    return json.loads(run.stdout)


@pytest.mark.parametrize(
    ("gpu", "kind", "pci_id"), [("b580", "GPU", "0000:03:00.0"), ("lnl", "IGPU", "0000:00:02.0")]
)
def test_a_gpu_has_its_kind_and_pci_id(mock, kind, pci_id):
    device = described(mock)
    assert (device["kind"], device["pci_id"]) == (kind, pci_id)


@pytest.mark.parametrize(("gpu", "capped"), [("b580", False), ("lnl", True)])
def test_an_integrated_gpu_has_no_more_than_free_ram(tmp_path, gpu, capped):
    device = described(mock_gpu(tmp_path, gpu, MOCK_GPU_MIB=str(1 << 24)))
    ram = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    assert (0 < device["free"] <= ram) == capped


def test_a_freed_model_gives_all_back_while_another_lives(mock):
    mock.folder.mkdir()
    mock.environment["MOCK_GPU_TRACE"] = str(path := mock.folder / "trace")
    plan = {"kept": str(models.get("llama_micro-f32")), "freed": str(models.get(DENSE))}
    run = start_driver(
        mock, "free_in_libllama.py", NEWER_HOST, {"COMPILED_MODEL_CACHE_DIR": "off"}, **plan
    ).finish()
    before, during, after = (
        (Counts.of(path.read_text()[:end].splitlines()).held, files) for end, files in json.loads(run.stdout)
    )
    assert during[0] > before[0] + MIB
    assert during[1] > before[1]
    assert after == before


@pytest.mark.full
def test_a_warm_start_holds_the_weights_once(tmp_path):
    """The mock keeps the device's memory in the process, as an integrated GPU has it in RAM."""
    host, model = mock_gpu(tmp_path, "lnl"), models.get("llama-1b-q4_k_m")
    for _ in range(2):
        with serve(host, model, "-c", 512) as server:
            server.complete(prompt(20), 4)
            peak = server.process.peak_mib()
    assert server.run.counters["compiles"] == 0
    print(f"peak: {peak:.0f} MiB")
    assert peak * MIB <= 1.5 * model.stat().st_size
