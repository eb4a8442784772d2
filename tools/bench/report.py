"""Reduces samples to a report, which is plain JSON and all that the table and the chart know."""

from collections.abc import Iterable, Sequence
from statistics import median
from typing import NotRequired, TypedDict

from tools.bench.cost import Cost
from tools.bench.goals import Standing
from tools.bench.peers import OURS, PEERS
from tools.bench.rows import Row
from tools.bench.schedule import Samples


class Figure(TypedDict):
    """A peer's samples in its best mode, and those in each."""

    median: float
    values: list[float]
    mode: str
    modes: dict[str, list[float]]


class Result(TypedDict):
    name: str
    title: str
    unit: str
    metric: str
    workload: dict[str, object]
    subject: str
    rival: str
    # By peer's name, and failures then by mode. A ratio says how many times as good the subject is.
    figures: dict[str, Figure]
    failures: dict[str, dict[str, str]]
    ratios: dict[str, float]
    # Of the memory bandwidth in generation, and of the multiply-add peak in a prompt.
    share: float | None
    goal: str | None
    goal_ratio: float | None
    met: bool | None


class Report(TypedDict):
    machine: str
    threads: int
    avx2: bool
    instruction_set: str
    expected_instruction_set: str | None
    repeats: int
    bursts: NotRequired[int]
    slow_repeats: int
    slow_shortening: int
    peers: list[str]
    slow_peers: list[str]
    # In bytes and multiply-adds a second.
    bandwidth: list[float]
    multiply_adds: list[float]
    rows: list[Result]


def summarize(row: Row, samples: Samples, cost: Cost) -> Result:
    figures = _figures(row, samples)
    failures: dict[str, dict[str, str]] = {}
    for (peer, mode), reason in samples.failures.items():
        failures.setdefault(peer, {})[mode] = reason
    result = Result(
        name=row.name,
        title=row.title,
        unit=row.unit,
        metric=row.metric,
        workload=vars(row.workload),
        subject=row.subject,
        rival=row.rival,
        figures=figures,
        failures=failures,
        ratios={},
        share=None,
        goal=None,
        goal_ratio=None,
        met=None,
    )
    if row.subject not in figures:
        return result

    ours = figures[row.subject]["values"]
    # A slow peer has fewer samples, which stand next to our first.
    pairs = {
        peer: list(zip(ours, figure["values"], strict=False))
        for peer, figure in figures.items()
        if peer != row.subject
    }
    result["ratios"] = {peer: median(ratios) for peer in pairs if (ratios := ratios_to(result, peer))}
    result["share"] = _share(row, ours, samples, cost)
    if row.goal:
        standing = Standing(
            value=median(ours),
            ratio=result["ratios"].get(row.rival),
            excess=_median_or_none(a - b for a, b in pairs.get(row.rival, ())),
            share=result["share"],
            lead=min((ratio for peer, ratio in result["ratios"].items() if peer not in PEERS), default=None),
        )
        result["goal"], result["met"] = row.goal.judge(standing)
        result["goal_ratio"] = row.goal.ratio
    return result


def ratios_to(result: Result, peer: str) -> list[float]:
    """How many times as good the subject is, in each pair of samples that were taken next to each other."""
    ours, theirs = (result["figures"][name]["values"] for name in (result["subject"], peer))
    is_rate = result["unit"] == "t/s"
    return [a / b if is_rate else b / a for a, b in zip(ours, theirs, strict=False) if a and b]


def fault(report: Report) -> str | None:
    """Why the figures are not what they claim to be, if so."""
    ran, expected = report["instruction_set"], report["expected_instruction_set"]
    if OURS.name in report["peers"] and expected and ran != expected:
        return f"the plug-in's instruction set was {ran}, not {expected}"
    return None


def _figures(row: Row, samples: Samples) -> dict[str, Figure]:
    by_peer: dict[str, dict[str, list[float]]] = {}
    for (peer, mode), taken in samples.taken.items():
        if values := [sample[row.metric] for sample in taken if row.metric in sample]:
            by_peer.setdefault(peer, {})[mode] = values
    best = max if row.higher_is_better else min
    figures = {}
    for peer, modes in by_peer.items():
        middle, mode = best((median(values), mode) for mode, values in modes.items())
        figures[peer] = Figure(median=middle, values=modes[mode], mode=mode, modes=modes)
    return figures


def _share(row: Row, rates: Sequence[float], samples: Samples, cost: Cost) -> float | None:
    needs = {"prompt": (cost.multiply_adds, "multiply_adds"), "generation": (cost.read_bytes, "bandwidth")}
    if row.metric not in needs or not needs[row.metric][0]:
        return None
    need, limit = needs[row.metric]
    return median(rate * need / limits[limit] for rate, limits in zip(rates, samples.limits, strict=True))


def _median_or_none(values: Iterable[float]) -> float | None:
    listed = list(values)
    return median(listed) if listed else None
