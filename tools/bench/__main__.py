"""Measures the plug-in beside its peers. Peers take turns, so that a machine's moods fall on all alike."""

import argparse
import json
import sys
from collections import defaultdict
from pathlib import Path

from tools import deps, models
from tools.bench import machine, report
from tools.bench.job import Sample
from tools.bench.measure import measure
from tools.bench.peers import OURS, PEERS, Peer
from tools.bench.rows import ROWS, Row, Workload
from tools.errors import ToolError, exit_on_error
from tools.paths import BUILD


def _positive(text: str) -> int:
    if not text.isdigit() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive number")
    return int(text)


def _rows_named(part: str) -> list[Row]:
    if rows := [row for row in ROWS if part in row.name]:
        return rows
    raise argparse.ArgumentTypeError(f"no row's name holds '{part}': {', '.join(row.name for row in ROWS)}")


def _parse() -> argparse.Namespace:
    names = ", ".join(row.name for row in ROWS)
    parser = argparse.ArgumentParser(prog="python -m tools.bench", description=__doc__)
    add = parser.add_argument
    add("--rows", nargs="+", type=_rows_named, default=[ROWS], metavar="PART", help=f"parts of: {names}")
    add("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    add("--repeats", type=_positive, default=3, help="default: %(default)s")
    add("--threads", type=_positive, default=machine.physical_cores(), help="default: %(default)s")
    add("--json", type=Path, default=BUILD / "bench.json", help="default: %(default)s")
    return parser.parse_args()


def _collect(
    workloads: list[Workload], peers: list[Peer], repeats: int, threads: int
) -> tuple[report.Samples, list[str]]:
    """Returns the samples and the peers' failures. A failure of our own ends the run."""
    samples: dict[tuple[Workload, str], dict[str, list[Sample]]] = defaultdict(lambda: defaultdict(list))
    failures = []
    for repeat in range(repeats):
        first = repeat % len(peers)
        for workload in workloads:
            for peer in peers[first:] + peers[:first]:
                print(
                    f"[{repeat + 1}/{repeats}] {workload.model} {workload.kind}: {peer.name}", file=sys.stderr
                )
                try:
                    for setting, sample in measure(workload, peer, threads):
                        samples[workload, peer.name][setting].append(sample)
                except ToolError as error:
                    if peer is OURS:
                        raise
                    print(f"warning: {error}", file=sys.stderr)
                    failures.append(str(error))
    return samples, failures


def main() -> None:
    arguments = _parse()
    rows = [row for row in ROWS if any(row in chosen for chosen in arguments.rows)]
    peers = [peer for name, peer in PEERS.items() if name in arguments.peers]
    workloads = list(dict.fromkeys(row.workload for row in rows))
    for peer in peers:
        deps.require(peer.host)
    for workload in workloads:
        models.get(workload.model)

    samples, failures = _collect(workloads, peers, arguments.repeats, arguments.threads)
    results = [report.summarize(row, samples) for row in rows]
    setup = {"machine": machine.describe(), "threads": arguments.threads, "repeats": arguments.repeats}
    print("\n" + "; ".join(f"{name}: {value}" for name, value in setup.items()) + "\n")
    print(report.table(results, [peer.name for peer in peers]))

    document = setup | {"rows": [result.as_json() for result in results], "failures": failures}
    arguments.json.parent.mkdir(parents=True, exist_ok=True)
    arguments.json.write_text(json.dumps(document, indent=2) + "\n")
    print(f"\nEvery sample is in {arguments.json}" + (f", with {len(failures)} failures" if failures else ""))


exit_on_error(main)
