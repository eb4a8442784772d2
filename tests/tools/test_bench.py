"""The benchmark's workers, on small models."""

import dataclasses

import pytest

from tools import llama
from tools.bench import machine, simulation
from tools.bench.cost import cost_of
from tools.bench.measure import Meter
from tools.bench.peers import BASELINE, OURS, llama_benches
from tools.bench.rows import Workload
from tools.errors import ToolError

pytestmark = pytest.mark.full

WORK = Workload("throughput", "llama-q4_k_m", prompt=32, generate=8)


@pytest.fixture
def meter(tmp_path):
    return Meter(threads=2, scratch=tmp_path)


@pytest.mark.parametrize("change", [{}, {"sequences": 4}, {"depth": 1024}], ids=str)
def test_worker_measures_the_plugin(meter, change):
    sample = meter.measure(dataclasses.replace(WORK, **change), OURS, OURS.modes[0])
    assert sample["prompt"] > 0
    assert 0 < sample["dispatch"] < 100


def test_a_saved_sequence_has_its_whole_depth_in_both_layouts(meter):
    for mode in BASELINE.modes:
        meter.measure(dataclasses.replace(WORK, depth=1024), BASELINE, mode)
    sizes = [state.stat().st_size for state in meter.scratch.iterdir()]
    assert sizes == pytest.approx([1024 * 2048] * 2, rel=0.01)


def test_worker_refuses_to_measure_an_absent_device(meter):
    with pytest.raises(ToolError, match="no device OPENVINO0"):
        meter.measure(WORK, dataclasses.replace(BASELINE, device=OURS.device), BASELINE.modes[0])


def test_any_llama_bench_is_a_peer(meter):
    [peer] = llama_benches([("stock", [str(llama.program("llama-bench")), "-fa", "1"])])
    sample = meter.measure(WORK, peer, peer.modes[0])
    assert min(sample["prompt"], sample["generation"]) > 0

    [other] = llama_benches([("other", ["true"])])
    with pytest.raises(ToolError, match="does not print what llama-bench does"):
        meter.measure(WORK, other, other.modes[0])


def test_a_recording_has_the_tasks_for_as_many_threads_as_were_asked():
    prompt, token = simulation.record(Workload("throughput", "llama-q4_k_m", prompt=512, warm_up=8), 16)
    assert max(fork.threads for fork in prompt) == 16
    assert simulation.total(prompt) > simulation.total(token) > 0


def test_cost_counts_only_the_experts_in_use():
    cost = cost_of(Workload("throughput", "qwen3moe-f32", prompt=10, context=100))
    attention, experts, output = 384 * 512, 2 * 3 * 256 * 256, 512 * 256
    assert cost.multiply_adds == pytest.approx(4 * attention + 3 * experts, rel=0.01)
    assert cost.read_bytes == pytest.approx(4 * (4 * (attention + experts) + output), rel=0.01)


def test_probe_finds_plausible_limits():
    limits = machine.limits(avx2=False)
    assert 1e8 < limits["bandwidth"] < 1e13
    assert 1e9 < limits["multiply_adds"] < 1e15
