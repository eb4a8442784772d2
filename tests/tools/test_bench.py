import dataclasses

import pytest

from tools.bench import report
from tools.bench.measure import measure
from tools.bench.peers import BASELINE, OURS
from tools.bench.rows import Row, Workload
from tools.errors import ToolError

WORK = Workload("throughput", "llama-q4_k_m", prompt=32, generate=8)
SPEED = Row("speed", "Speed", WORK, "prompt", "t/s")
MEMORY = Row("memory", "Memory", WORK, "peak", "MB")

SAMPLES = {
    (WORK, "plug-in"): {"auto": [{"prompt": 150}, {"prompt": 900}, {"prompt": 180}]},
    (WORK, "ggml"): {"enabled": [{"prompt": 100, "peak": 5}], "disabled": [{"prompt": 120, "peak": 7}]},
    (Workload("start", "other", prompt=1), "ggml"): {"enabled": [{"prompt": 999}]},
}


def test_a_peer_gets_its_better_setting_in_each_row():
    assert report.summarize(SPEED, SAMPLES).figures["ggml"].flash_attention == "disabled"
    assert report.summarize(MEMORY, SAMPLES).figures["ggml"].flash_attention == "enabled"


def test_table_has_medians_ranges_ratios_and_gaps():
    results = [report.summarize(row, SAMPLES) for row in (SPEED, MEMORY)]
    assert report.table(results, ["plug-in", "ggml"]).splitlines()[2:] == [
        "| Speed, t/s     | 180 (150-900) | 120  | 1.50           |",
        "| Memory, MB     |               | 5.00 |                |",
    ]


@pytest.mark.full
def test_worker_measures_the_plugin():
    [(_, sample)] = measure(WORK, OURS, threads=2)
    assert sample["prompt"] > 0
    assert 0 < sample["dispatch"] < 100
    assert sample["floor"] < sample["peak"]


@pytest.mark.full
def test_worker_refuses_to_measure_an_absent_device():
    with pytest.raises(ToolError, match="no device OPENVINO0"):
        list(measure(WORK, dataclasses.replace(BASELINE, device=OURS.device), threads=2))
