"""What the benchmark asks of one worker process, and how the worker answers."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

from tools.errors import ToolError, exit_on_error

# Figures by metric name.
Sample = dict[str, float]
# "throughput" times a warmed-up prompt and then generation; "start" stops at the first token. The others time
# the encoder of a picture, or of a sound.
Kind = Literal["throughput", "start", "vision", "speech"]
FlashAttention = Literal["auto", "enabled", "disabled"]


@dataclass(frozen=True)
class Job:
    kind: Kind
    model: str
    # Tokens in each sequence: `depth` are there before the clock starts, and `warm_up` are taken back.
    depth: int
    warm_up: int
    prompt: int
    generate: int
    sequences: int
    context: int
    threads: int
    flash_attention: FlashAttention
    # The device that must take every layer, if any, and the library to load for it, if any.
    device: str | None = None
    plugin: str | None = None
    # A saved sequence of `depth` tokens. Without one they are computed.
    state: str | None = None
    cache: str | None = None
    # Whether the sequences share one KV cache.
    unified: bool = False
    # The size of a few further batches that are timed, as in speculation.
    batch: int = 0

    def tokens(self, count: int, phase: int, vocabulary: int) -> list[list[int]]:
        """Each sequence's tokens. No two sequences or phases share a prefix that a peer could reuse."""
        return [
            [(index * 7919 + phase * 101 + sequence * 13) % vocabulary for index in range(count)]
            for sequence in range(self.sequences)
        ]


@dataclass(frozen=True)
class Answer:
    sample: Sample
    # Which of the plug-in's kernels ran.
    instruction_set: str | None = None

    @classmethod
    def checked(cls, job: Job, sample: Sample, counters: dict[str, Any]) -> Self:
        """`counters` are the plug-in's, if the job has it."""
        if job.plugin:
            if not counters.get("graphs_run") or counters["refused_ops"]:
                raise ToolError(f"the plug-in did not do all of the work: {counters}")
            sample["compiles"] = counters["compiles"]
        return cls(sample, counters.get("instruction_set"))


def serve(work: Callable[[Job], Iterator[Answer]]) -> None:
    """The main function of a worker, whose arguments are a job as JSON and a file descriptor.

    For each line of its input it takes a sample, and writes a line of JSON there.
    """

    def main() -> None:
        answers = work(Job(**json.loads(sys.argv[1])))
        with os.fdopen(int(sys.argv[2]), "w") as replies:
            for _, answer in zip(sys.stdin, answers, strict=False):
                answer.sample["peak"] = _peak_bytes() / 1e6
                print(json.dumps(vars(answer)), file=replies, flush=True)

    exit_on_error(main)


def _peak_bytes() -> int:
    """Not `ru_maxrss`, which starts from the parent's."""
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
