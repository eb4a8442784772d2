"""What the benchmark asks of one worker process, and how the worker answers."""

import json
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tools.errors import exit_on_error

# Figures by metric name.
Sample = dict[str, float]
FlashAttention = Literal["auto", "enabled", "disabled"]


@dataclass(frozen=True)
class Job:
    # "throughput" times a warmed-up prompt and then generation; "start" stops at the first token.
    kind: Literal["throughput", "start"]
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


def serve(work: Callable[[Job], Answer]) -> None:
    """The main function of a worker, whose arguments are a job as JSON and a file for the answer."""

    def main() -> None:
        answer = work(Job(**json.loads(sys.argv[1])))
        answer.sample["peak"] = _peak_bytes() / 1e6
        Path(sys.argv[2]).write_text(json.dumps(vars(answer)))

    exit_on_error(main)


def _peak_bytes() -> int:
    """Not `ru_maxrss`, which starts from the parent's."""
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
