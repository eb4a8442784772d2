"""From the benchmark's samples to its table and chart."""

import json
from xml.etree import ElementTree

import pytest

from tools.bench import chart, schedule, simulation, table
from tools.bench.cost import Cost
from tools.bench.goals import AtMost, NoLater, TimesAsFast
from tools.bench.peers import PEERS
from tools.bench.report import Report, fault, summarize
from tools.bench.rows import DEFAULT_ROWS, Row, Workload, rows_named
from tools.errors import ToolError

WORK = Workload("throughput", "model", prompt=32, generate=8)
COST = Cost(read_bytes=10, multiply_adds=2)
LIMITS = {"bandwidth": 1000, "multiply_adds": 4000}


def result(metric, goal=None, *, ours, failures=None, **others):
    """Each of `others` is named `peer_mode`."""
    series = {("plug-in", "default"): ours} | {tuple(name.split("_")): v for name, v in others.items()}
    taken = {key: [{metric: value} for value in values] for key, values in series.items()}
    samples = schedule.Samples(taken, failures or {}, [LIMITS] * len(ours))
    return summarize(Row("row", "A & B", WORK, metric, goal), samples, COST)


def report(*rows, **changes):
    made = Report(
        machine="CPU (avx2)",
        threads=2,
        avx2=True,
        instruction_set="avx2",
        expected_instruction_set="avx2",
        repeats=3,
        slow_repeats=1,
        slow_shortening=4,
        peers=["plug-in", "ggml", "GenAI"],
        slow_peers=["GenAI"],
        bandwidth=[30e9],
        multiply_adds=[400e9],
        rows=list(rows),
    )
    return json.loads(json.dumps(made | changes))


def test_a_peer_gets_its_better_mode_in_each_row():
    assert result("prompt", ours=[1], ggml_on=[5], ggml_off=[7])["figures"]["ggml"]["mode"] == "off"
    assert result("peak", ours=[1], ggml_on=[5], ggml_off=[7])["figures"]["ggml"]["mode"] == "on"


def test_a_ratio_comes_from_neighbouring_samples():
    ratios = result("prompt", ours=[20, 30, 80], ggml_on=[10, 50, 40], GenAI_default=[5])["ratios"]
    assert ratios == {"ggml": 2, "GenAI": 4}


def test_less_time_is_a_higher_ratio():
    assert result("warm", ours=[0.5], ggml_on=[1.5])["ratios"] == {"ggml": 3}


def test_each_kind_of_row_has_its_own_limit():
    shares = [result(metric, ours=[50])["share"] for metric in ("prompt", "generation", "peak")]
    assert shares == [0.025, 0.5, None]


@pytest.mark.parametrize(
    ("metric", "goal", "ours", "ggml", "met"),
    [
        ("prompt", TimesAsFast(1.5), 150, 100, True),
        ("prompt", TimesAsFast(1.5), 149, 100, False),
        ("generation", TimesAsFast(1.25, or_share=0.8), 80, 79, True),
        ("generation", TimesAsFast(1.25, or_share=0.8), 79, 79, False),
        ("generation", TimesAsFast(1.25, or_share=0.8), 50, 40, True),
        ("warm", NoLater(), 1.1, 1, False),
        ("cold", NoLater(grace=2), 3, 1, True),
        ("cold", NoLater(grace=2), 3.1, 1, False),
        ("peak", AtMost(250, above_rival=True), 350, 100, True),
        ("peak", AtMost(250, above_rival=True), 351, 100, False),
        ("cache", AtMost(5), 6, 999, False),
    ],
)
def test_goals(metric, goal, ours, ggml, met):
    assert result(metric, goal, ours=[ours], ggml_on=[ggml])["met"] is met


@pytest.mark.parametrize("goal", [TimesAsFast(1.5), TimesAsFast(1.5, or_share=0.8), NoLater()])
def test_without_ggml_a_relative_goal_has_no_verdict(goal):
    assert result("generation", goal, ours=[1])["met"] is None


def test_a_goal_may_also_ask_for_a_lead_over_any_llama_bench():
    goal = TimesAsFast(2, lead=1.25)
    verdicts = [
        result("prompt", goal, ours=[250], ggml_on=[100], other_on=[rate])["met"] for rate in (200, 201)
    ]
    assert verdicts == [True, False]


def test_formats_get_a_table_of_their_own():
    rows = [
        result("prompt", ours=[ours], ggml_on=[100]) | {"name": "formats-x", "title": title}
        for title, ours in (("Q4_0: 1 token", 120), ("Q4_0: 4 tokens", 150), ("F16: 1 token", 110))
    ]
    cells = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.formats(rows).splitlines()]
    assert cells[0] == ["Times as fast as", "1 token: ggml", "4 tokens: ggml"]
    assert cells[2:] == [["Q4_0", "1.20", "1.50"], ["F16", "1.10", ""]]


@pytest.mark.parametrize(
    ("tasks", "threads", "seconds"),
    [([1] * 8, 4, 2), ([1] * 3, 64, 1), ([5, 1, 1, 1], 2, 5), ([2, 2, 2, 0, 0, 0], 2, 4)],
)
def test_simulated_workers_steal_from_the_slowest(tasks, threads, seconds):
    assert simulation.makespan(tasks, threads) == seconds


def test_a_simulation_pays_for_forks_and_for_bandwidth():
    forks = [simulation.Fork(serial=1, threads=4, tasks=[2] * 4)] * 3
    assert simulation.replay(forks, per_thread=0.5, reading=0) == 3 * (1 + 4 * 0.5 + 2)
    assert simulation.replay(forks, per_thread=0, reading=10) == 3 + 10


def test_table_needs_only_the_json():
    failures = {("GenAI", "default"): "no such architecture"}
    row = result("prompt", TimesAsFast(1.5), ours=[150, 900, 160], ggml_on=[120] * 3, failures=failures)
    lines = table.render(report(row)).splitlines()
    assert "| A & B, t/s     | 160 (150-900) | 120  | cannot run |" in lines
    assert "| A & B            | 1.33 (1.25-7.50) | 1.50 | NO  | 8%    |       |" in lines
    assert row["failures"] == {"GenAI": {"default": "no such architecture"}}


def test_figures_from_other_kernels_are_disowned():
    assert fault(report()) is None
    assert "Do not use" in table.render(report(instruction_set="avx512_vnni"))


def test_chart_is_well_formed_and_shows_the_ratio():
    row = result("prompt", TimesAsFast(1.5), ours=[175], ggml_on=[100])
    assert {"A & B", "1.75"} <= set(ElementTree.fromstring(chart.render(report(row))).itertext())
    with pytest.raises(ToolError, match="needs figures"):
        chart.render(report(result("prompt", ours=[1])))


def test_the_plugin_runs_between_the_modes_of_ggml():
    first, second = (schedule.turns(list(PEERS.values()), repeat)[:3] for repeat in (0, 1))
    assert [peer.name for peer, _ in first] == ["ggml", "plug-in", "ggml"]
    assert second == first[::-1]


def test_scaling_rows_run_only_when_named():
    assert set(rows_named("prompt")) <= set(DEFAULT_ROWS)
    assert {row.workload.model for row in rows_named("8b")} == {"llama-8b-q4_k_m"}
