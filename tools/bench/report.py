"""Reduces samples to medians, and lays them out."""

import dataclasses
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tools.bench.job import Sample
from tools.bench.peers import BASELINE, OURS
from tools.bench.rows import Row, Workload

# By workload and peer's name, then by flash-attention setting.
Samples = Mapping[tuple[Workload, str], Mapping[str, Sequence[Sample]]]


@dataclass(frozen=True)
class Figure:
    median: float
    values: list[float]
    flash_attention: str

    def __str__(self) -> str:
        low, high = _number(min(self.values)), _number(max(self.values))
        return _number(self.median) + ("" if low == high else f" ({low}-{high})")


@dataclass(frozen=True)
class Result:
    row: Row
    # By peer's name; a peer that has no such figure is absent.
    figures: dict[str, Figure]

    @property
    def ratio(self) -> float | None:
        ours, baseline = self.figures.get(OURS.name), self.figures.get(BASELINE.name)
        return ours.median / baseline.median if ours and baseline else None

    def as_json(self) -> dict[str, Any]:
        figures = {peer: dataclasses.asdict(figure) for peer, figure in self.figures.items()}
        return dataclasses.asdict(self.row) | {"figures": figures, "ratio": self.ratio}


def summarize(row: Row, samples: Samples) -> Result:
    best = max if row.higher_is_better else min
    figures = {}
    for (workload, peer), by_setting in samples.items():
        candidates = [
            Figure(statistics.median(values), values, setting)
            for setting, taken in by_setting.items()
            if (values := [sample[row.metric] for sample in taken if row.metric in sample])
        ]
        if workload == row.workload and candidates:
            figures[peer] = best(candidates, key=lambda figure: figure.median)
    return Result(row, figures)


def table(results: Sequence[Result], peers: Sequence[str]) -> str:
    """Markdown, padded so that a terminal shows it well too."""
    lines = [["Median (range)", *peers, f"{OURS.name} / {BASELINE.name}"]]
    for result in results:
        figures = [str(result.figures.get(peer, "")) for peer in peers]
        ratio = "" if result.ratio is None else f"{result.ratio:.2f}"
        lines.append([f"{result.row.title}, {result.row.unit}", *figures, ratio])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def _number(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"
