"""Measures the plug-in beside its peers. Peers take turns, so that a machine's moods fall on all alike."""

import argparse
import json
import os
import shlex
import shutil
import tempfile
from pathlib import Path

from tools import deps, models
from tools.bench import chart, machine, table
from tools.bench.cost import cost_of
from tools.bench.measure import ENCODER_HOSTS, SHORTENING, Meter
from tools.bench.peers import BASELINE, OURS, PEERS, llama_benches
from tools.bench.report import Report, fault, summarize
from tools.bench.rows import DEFAULT_ROWS, FORMATS, ROWS, Row, rows_named
from tools.bench.schedule import Rounds, collect
from tools.errors import ToolError, exit_on_error
from tools.paths import BUILD, DEPS

_NAMES = ", ".join(row.name for row in ROWS if not row.name.startswith(FORMATS)) + f", {FORMATS}FORMAT"


def _positive(text: str) -> int:
    if not text.isdigit() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive number")
    return int(text)


def _rows(part: str) -> list[Row]:
    if rows := rows_named(part):
        return rows
    raise argparse.ArgumentTypeError(f"no row's name holds '{part}': {_NAMES}")


def _llama_bench(text: str) -> tuple[str, list[str]]:
    name, _, command = text.partition("=")
    words = shlex.split(command)
    if not words or not name or name in PEERS:
        raise argparse.ArgumentTypeError(f"'{text}' is not a new name, '=', and a program with its flags")
    if not (program := shutil.which(Path(words[0]).expanduser())):
        raise argparse.ArgumentTypeError(f"there is no program {words[0]}")
    return name, [str(program), *words[1:]]


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m tools.bench",
        description=__doc__,
        epilog=f"rows: {_NAMES}. Those of 8b, 32k and formats run only when named, without the slow peers.",
    )
    add = parser.add_argument
    add("--rows", nargs="+", type=_rows, default=[DEFAULT_ROWS], metavar="PART", help="parts of rows' names")
    add("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    add(
        "--llama-bench",
        type=_llama_bench,
        action="append",
        default=[],
        metavar="'NAME=PATH FLAGS'",
        help="a further peer; with several of one name, each row takes the best",
    )
    add("--repeats", type=_positive, default=3, help="default: %(default)s")
    add("--bursts", type=_positive, default=11, help="repeats for generation; default: %(default)s")
    add(
        "--slow-repeats",
        type=_positive,
        default=1,
        help="for portable, in-tree and GenAI; default: %(default)s",
    )
    add("--threads", type=_positive, default=len(machine.cores()), help="a core each; default: %(default)s")
    add("--avx2", action="store_true", help="hold every peer to AVX2")
    add("--json", type=Path, default=BUILD / "bench.json", help="where the report goes; default: %(default)s")
    add("--chart", type=Path, metavar="SVG", help="draw the ratios to ggml into this file")
    add("--show", type=Path, metavar="JSON", help="measure nothing, and show an earlier report")
    return parser.parse_args()


def _run(arguments: argparse.Namespace) -> Report:
    rows = [row for row in ROWS if any(row in chosen for chosen in arguments.rows)]
    only_scaling = all(row.workload.scaling for row in rows)
    peers = [p for p in PEERS.values() if p.name in arguments.peers and not (p.slow and only_scaling)]
    peers += llama_benches(arguments.llama_bench)
    cores = machine.cores()
    if arguments.threads > len(cores):
        raise ToolError(f"there are only {len(cores)} cores for {arguments.threads} threads")

    # Whatever must be installed or made is, before the first sample and on all cores.
    for peer in peers:
        peer.environment(peer.modes[0], None, avx2=arguments.avx2)
    for row in rows:
        models.get(row.workload.model)
        if host := ENCODER_HOSTS.get(row.workload.kind):
            deps.require(host)
    costs = {workload: cost_of(workload) for workload in dict.fromkeys(row.workload for row in rows)}

    # Workers inherit this, which also binds a peer that ignores llama.cpp's thread count.
    os.sched_setaffinity(0, cores[: arguments.threads])
    slow_repeats = min(arguments.slow_repeats, arguments.repeats)
    # The system's temporary folder may be memory, and the peers' caches take gigabytes.
    with tempfile.TemporaryDirectory(prefix="bench-", dir=DEPS) as scratch:
        meter = Meter(arguments.threads, Path(scratch), arguments.avx2)
        samples = collect(meter, rows, peers, Rounds(arguments.repeats, slow_repeats, arguments.bursts))
    limits = [limit for taken in samples.values() for limit in taken.limits]
    return Report(
        machine=machine.describe(),
        threads=arguments.threads,
        avx2=arguments.avx2,
        instruction_set=", ".join(sorted(meter.instruction_sets)),
        expected_instruction_set="avx2" if arguments.avx2 else machine.best_kernels(),
        repeats=arguments.repeats,
        bursts=arguments.bursts,
        slow_repeats=slow_repeats,
        slow_shortening=SHORTENING,
        peers=[peer.name for peer in peers],
        slow_peers=[peer.name for peer in peers if peer.slow],
        bandwidth=[limit["bandwidth"] for limit in limits],
        multiply_adds=[limit["multiply_adds"] for limit in limits],
        rows=[summarize(row, samples[row.workload], costs[row.workload]) for row in rows],
    )


def _read(path: Path) -> Report:
    try:
        report: Report = json.loads(path.read_text())
    except (OSError, ValueError) as error:
        raise ToolError(f"cannot read {path}: {error}") from error
    if not isinstance(report, dict) or Report.__required_keys__ - report.keys():
        raise ToolError(f"{path} is not a report of this benchmark")
    for row in report["rows"]:
        # Reports from before there were several targets.
        row.setdefault("subject", OURS.name)
        row.setdefault("rival", BASELINE.name)
    return report


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def main() -> None:
    arguments = _parse()
    report = _read(arguments.show) if arguments.show else _run(arguments)
    print(table.render(report))
    if not arguments.show:
        _write(arguments.json, json.dumps(report, indent=2) + "\n")
        print(f"\nEvery sample is in {arguments.json}")
    if arguments.chart:
        _write(arguments.chart, chart.render(report))
    if problem := fault(report):
        raise ToolError(problem)


exit_on_error(main)
