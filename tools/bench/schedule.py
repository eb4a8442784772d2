"""The order in which samples are taken."""

import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from tools.bench import machine
from tools.bench.job import Sample
from tools.bench.measure import Meter
from tools.bench.peers import BASELINE, OURS, PORTABLE, Mode, Peer
from tools.bench.rows import Row, Workload
from tools.errors import ToolError


@dataclass
class Samples:
    """One workload's samples. Those with the same index were taken next to each other."""

    # By the names of the peer and the mode.
    taken: dict[tuple[str, str], list[Sample]] = field(default_factory=lambda: defaultdict(list))
    failures: dict[tuple[str, str], str] = field(default_factory=dict)
    limits: list[Sample] = field(default_factory=list)


def turns(peers: Sequence[Peer], repeat: int) -> list[tuple[Peer, Mode]]:
    """The plug-in runs between ggml's two modes, so it is next to whichever proves better.

    The three swap ends from one repeat to the next, which cancels a drift. The slow peers follow.
    """
    ours, baseline = ([(p, mode) for mode in p.modes if p in peers] for p in (OURS, BASELINE))
    quick = baseline[:1] + ours + baseline[1:]
    slow = [(peer, mode) for peer in peers if peer.slow for mode in peer.modes]
    return (quick[::-1] if repeat % 2 else quick) + slow


def collect(
    meter: Meter, rows: Sequence[Row], peers: Sequence[Peer], repeats: int, slow_repeats: int
) -> dict[Workload, Samples]:
    """A peer that fails is not asked again. A failure of the plug-in's or of ggml's ends the run."""
    collected = {row.workload: Samples() for row in rows}
    for_portable = {row.workload for row in rows if row.subject == PORTABLE.name}
    for repeat in range(repeats):
        for workload, samples in collected.items():
            samples.limits.append(machine.limits(avx2=meter.avx2))
            for peer, mode in turns(peers, repeat):
                key = peer.name, mode.name
                if peer is PORTABLE and workload not in for_portable:
                    continue
                if key in samples.failures or (peer.slow and (repeat >= slow_repeats or workload.scaling)):
                    continue
                title = f"{workload.model} {workload.kind}: {peer.name}, {mode.name}"
                print(f"[{repeat + 1}/{repeats}] {title}", end="", file=sys.stderr, flush=True)
                started = time.monotonic()
                try:
                    sample = meter.measure(workload, peer, mode)
                except ToolError as error:
                    print(": failed", file=sys.stderr)
                    if peer.plugin or not peer.slow:
                        raise ToolError(f"{title}: {error}") from error
                    samples.failures[key] = str(error)
                else:
                    print(f": {time.monotonic() - started:.0f} s", file=sys.stderr)
                    samples.taken[key].append(sample)
    return collected
