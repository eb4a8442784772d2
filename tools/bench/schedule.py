"""The order in which samples are taken. A workload's peers stay loaded, and take turns in short rounds."""

import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field

from tools.bench import machine
from tools.bench.job import Sample
from tools.bench.measure import ENCODER_HOSTS, Meter, Sampler
from tools.bench.peers import BASELINE, OURS, PORTABLE, Mode, Peer
from tools.bench.rows import Row, Workload
from tools.errors import ToolError

_ROUNDS_TO_A_PROBE = 3
# A peer's threads spin for a moment after their work.
_SETTLING_SECONDS = 0.02


@dataclass
class Samples:
    """One workload's samples. Those with the same index were taken next to each other."""

    # By the names of the peer and the mode.
    taken: dict[tuple[str, str], list[Sample]] = field(default_factory=lambda: defaultdict(list))
    failures: dict[tuple[str, str], str] = field(default_factory=dict)
    limits: list[Sample] = field(default_factory=list)


def turns(peers: Sequence[Peer], repeat: int) -> list[tuple[Peer, Mode]]:
    """The plug-in runs between ggml's two modes, so it is next to whichever proves better.

    They swap ends from one round to the next, which cancels a drift. The slow peers follow.
    """
    ours, baseline = ([(p, mode) for mode in p.modes if p in peers] for p in (OURS, BASELINE))
    others = [(peer, mode) for peer in peers if peer.is_llama_bench for mode in peer.modes]
    quick = others[:1] + baseline[:1] + ours + baseline[1:] + others[1:]
    slow = [(peer, mode) for peer in peers if peer.slow for mode in peer.modes]
    return (quick[::-1] if repeat % 2 else quick) + slow


@dataclass(frozen=True)
class Rounds:
    repeats: int
    slow_repeats: int
    # For generation, which is short and swings by a third from minute to minute.
    bursts: int

    def of(self, workload: Workload, peer: Peer, mode: Mode) -> int:
        if workload.kind in ENCODER_HOSTS and (peer not in (OURS, BASELINE) or mode is not peer.modes[0]):
            return 0
        if peer.slow:
            return 0 if workload.scaling else self.slow_repeats
        return self.bursts if workload.prompt == 1 else self.repeats


def collect(
    meter: Meter, rows: Sequence[Row], peers: Sequence[Peer], rounds: Rounds
) -> dict[Workload, Samples]:
    for_portable = {row.workload for row in rows if row.subject == PORTABLE.name}
    collected = {}
    for workload in dict.fromkeys(row.workload for row in rows):
        print(f"{workload.model}: {workload.describe()}", end="", file=sys.stderr, flush=True)
        started = time.monotonic()
        present = [peer for peer in peers if peer is not PORTABLE or workload in for_portable]
        collected[workload] = _alternate(meter, workload, present, rounds)
        print(f": {time.monotonic() - started:.0f} s", file=sys.stderr)
    return collected


def _alternate(meter: Meter, workload: Workload, peers: Sequence[Peer], rounds: Rounds) -> Samples:
    """A peer that fails is not asked again. A failure of the plug-in's or of ggml's ends the run."""
    samples = Samples()
    samplers: dict[tuple[str, str], Sampler] = {}
    with ExitStack() as workers:
        for repeat in range(max((rounds.of(workload, *turn) for turn in turns(peers, 0)), default=0)):
            is_due = repeat % _ROUNDS_TO_A_PROBE == 0
            samples.limits.append(machine.limits(avx2=meter.avx2) if is_due else samples.limits[-1])
            for peer, mode in turns(peers, repeat):
                key = peer.name, mode.name
                if key in samples.failures or repeat >= rounds.of(workload, peer, mode):
                    continue
                try:
                    if peer.slow:
                        # These take gigabytes, so they do not stay.
                        sample = meter.measure(workload, peer, mode)
                    else:
                        if key not in samplers:
                            samplers[key] = workers.enter_context(meter.sampler(workload, peer, mode))
                        sample = samplers[key]()
                except ToolError as error:
                    if peer.plugin or peer is BASELINE:
                        raise ToolError(f"{peer.name}, {mode.name}: {error}") from error
                    samples.failures[key] = str(error)
                else:
                    samples.taken[key].append(sample)
                time.sleep(_SETTLING_SECONDS)
    return samples
