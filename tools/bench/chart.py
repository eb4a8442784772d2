"""Draws a report's ratios to ggml as an SVG."""

import math
from html import escape

from tools.bench.peers import BASELINE
from tools.bench.report import Report
from tools.errors import ToolError

# An image cannot know its page's theme, so these mid tones stand out from both white and near-black.
_INK = "#767e89"
_BAR = "#2f81f7"

_WIDTH = 720
_LEFT, _RIGHT = 280, 650
_TOP = 52
_PITCH = 22


def render(report: Report) -> str:
    rows = [row for row in report["rows"] if row["rival"] == BASELINE.name and BASELINE.name in row["ratios"]]
    rows = [row for row in rows if row["metric"] != "peak"]
    if not rows:
        raise ToolError("a chart needs figures of both the plug-in and ggml")
    top = math.ceil(max(1, *(row["ratios"][BASELINE.name] for row in rows)))
    bottom = _TOP + _PITCH * len(rows)

    def x(ratio: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * ratio / top, 1)

    cpu = report["machine"].partition(" (")[0]
    title = "How many times as good as ggml's CPU backend"
    shapes = [
        _text(8, 18, title, 'font-size="15" font-weight="600"'),
        _text(8, 36, f"{cpu}, {report['threads']} threads, {report['instruction_set']}"),
    ]
    for tick in range(0, top + 1, math.ceil(top / 8)):
        shapes.append(_line(x(tick), _TOP, bottom, 'opacity=".3"'))
        shapes.append(_text(x(tick), bottom + 15, str(tick), 'text-anchor="middle"'))
    shapes.append(_line(x(1), _TOP, bottom, 'stroke-dasharray="3 3"'))
    for index, row in enumerate(rows):
        y, ratio = _TOP + _PITCH * index, row["ratios"][BASELINE.name]
        shapes.append(_text(_LEFT - 8, y + 15, row["title"], 'text-anchor="end"'))
        shapes.append(_bar(_LEFT, y + 5, x(ratio) - _LEFT))
        shapes.append(_text(_RIGHT + 14, y + 15, f"{ratio:.2f}", f'fill="{_BAR}" font-weight="600"'))

    height = bottom + 26
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}" '
        f'viewBox="0 0 {_WIDTH} {height}" font-family="sans-serif" font-size="12" fill="{_INK}" role="img">'
    )
    return "\n".join([head, f"<title>{title}</title>", *shapes, "</svg>\n"])


def _text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" {style}>{escape(words, quote=False)}</text>'


def _line(x: float, top: float, bottom: float, style: str) -> str:
    return f'<path d="M{x} {top}V{bottom}" stroke="{_INK}" {style}/>'


def _bar(x: float, y: float, width: float) -> str:
    return f'<rect x="{x}" y="{y}" width="{width:.1f}" height="12" rx="2" fill="{_BAR}"/>'
