"""Lays a report out as Markdown, padded so that a terminal shows it well too."""

from collections.abc import Sequence
from statistics import median

from tools.bench.peers import OURS, PORTABLE
from tools.bench.report import Report, Result, fault, ratios_to
from tools.bench.rows import FORMATS

_VERDICTS = {True: "yes", False: "NO", None: ""}


def render(report: Report) -> str:
    """A pair of tables for each of our targets."""
    parts = [_setup(report)]
    by_format = [row for row in report["rows"] if row["name"].startswith(FORMATS)]
    others = [row for row in report["rows"] if row not in by_format]
    for subject in dict.fromkeys(row["subject"] for row in others):
        rows = [row for row in others if row["subject"] == subject]
        peers = [peer for peer in report["peers"] if peer != PORTABLE.name or peer == subject]
        parts.append(figures(rows, peers))
        if subject in peers:
            parts.append(standings(rows, peers))
    if by_format:
        parts.append(formats(by_format))
    return "\n\n".join([*parts, _notes(report)])


def figures(results: Sequence[Result], peers: Sequence[str]) -> str:
    lines = [["Median (range)", *peers]]
    for result in results:
        lines.append([f"{result['title']}, {result['unit']}", *(_figure(result, peer) for peer in peers)])
    return grid(lines)


def standings(results: Sequence[Result], peers: Sequence[str]) -> str:
    subject, rival = results[0]["subject"], results[0]["rival"]
    others = [peer for peer in peers if peer not in (subject, rival)]
    lines = [["Times as good as", rival, "Goal", "Met", "Share", *others]]
    for result in results:
        if result["ratios"] or result["goal"] or result["share"]:
            first, *rest = (
                _spread(ratios_to(result, peer)) if peer in result["ratios"] else ""
                for peer in (rival, *others)
            )
            share = "" if result["share"] is None else f"{result['share']:.0%}"
            verdict = _VERDICTS[result["met"]]
            lines.append([result["title"], first, result["goal"] or "", verdict, share, *rest])
    return grid(lines)


def formats(results: Sequence[Result]) -> str:
    """A line for each format, and a column for each size of batch and each peer."""
    cells: dict[str, dict[str, str]] = {}
    for result in results:
        form, _, size = result["title"].partition(": ")
        cells.setdefault(form, {}).update(
            {f"{size}: {peer}": _number(ratio) for peer, ratio in sorted(result["ratios"].items())}
        )
    columns = list(dict.fromkeys(column for line in cells.values() for column in line))
    lines = [[form, *(line.get(column, "") for column in columns)] for form, line in cells.items()]
    return grid([["Times as fast as", *columns], *lines])


def _setup(report: Report) -> str:
    bandwidth, peak = (
        _spread([rate / 1e9 for rate in rates]) for rates in (report["bandwidth"], report["multiply_adds"])
    )
    lines = [
        f"{report['machine']}, {report['threads']} threads" + (", held to AVX2." if report["avx2"] else "."),
        f"They read {bandwidth} GB/s from memory, and peak at {peak} G 8-bit multiply-adds a second.",
    ]
    if OURS.name in report["peers"]:
        lines.append(f"The plug-in's instruction set: {report['instruction_set']}.")
    if problem := fault(report):
        lines.append(f"**Do not use these figures: {problem}.**")
    return "\n".join(lines)


def _notes(report: Report) -> str:
    notes = [
        f"Repeats: {report['repeats']}, and {report.get('bursts', report['repeats'])} for generation.",
        "Each peer has its best mode in each row.",
        "A ratio is the median of those between samples taken next to each other.",
        "Share: of the multiply-add peak in a prompt, of the memory bandwidth in generation.",
    ]
    if slow := report["slow_peers"]:
        notes.append(
            f"Repeats for {', '.join(slow)}: {report['slow_repeats']}, "
            f"generating 1/{report['slow_shortening']} as many tokens."
        )
    if any(peer not in row["figures"] for row in report["rows"] for peer in row["failures"]):
        notes.append("Where a peer cannot run, the JSON has the reason.")
    return "\n".join(f"- {note}" for note in notes)


def _figure(result: Result, peer: str) -> str:
    if peer in result["figures"]:
        return _spread(result["figures"][peer]["values"])
    return "cannot run" if peer in result["failures"] else ""


def _spread(values: Sequence[float]) -> str:
    low, high = _number(min(values)), _number(max(values))
    return _number(median(values)) + ("" if low == high else f" ({low}-{high})")


def _number(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def grid(lines: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    ruled = [lines[0], ["-" * width for width in widths], *lines[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in ruled)
