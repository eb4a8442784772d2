"""What the benchmark asks of one worker process."""

from dataclasses import dataclass
from typing import Literal

# Figures by metric name.
Sample = dict[str, float]


@dataclass(frozen=True)
class Job:
    # "throughput" times a warmed-up prompt and then generation; "start" stops at the first token.
    kind: Literal["throughput", "start"]
    model: str
    prompt: int
    generate: int
    context: int
    threads: int
    flash_attention: Literal["auto", "enabled", "disabled"]
    # The device that must take every layer, if any, and the library to load for it, if any.
    device: str | None
    plugin: str | None
