"""What is measured. Rows that share a workload share its processes."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Workload:
    kind: Literal["throughput", "start"]
    model: str
    prompt: int
    generate: int = 0
    context: int = 1536


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    workload: Workload
    metric: str
    unit: str

    @property
    def higher_is_better(self) -> bool:
        return self.unit == "t/s"


_LARGE = Workload("throughput", "llama-1b-q4_k_m", prompt=512, generate=64)
_SMALL = Workload("throughput", "smollm2-q4_0", prompt=512, generate=256)
_START = Workload("start", "llama-1b-q4_k_m", prompt=16)

ROWS = (
    Row("1b-prompt", "1 B Q4_K_M: prompt of 512", _LARGE, "prompt", "t/s"),
    Row("1b-generation", "1 B Q4_K_M: generation", _LARGE, "generation", "t/s"),
    Row("1b-memory", "1 B Q4_K_M: peak memory", _LARGE, "peak", "MB"),
    Row("1b-memory-floor", "1 B Q4_K_M: GGUF + KV cache", _LARGE, "floor", "MB"),
    Row("start-cold", "1 B Q4_K_M: first token, cold", _START, "cold", "s"),
    Row("start-warm", "1 B Q4_K_M: first token, warm", _START, "warm", "s"),
    Row("start-cache", "1 B Q4_K_M: model cache", _START, "cache", "MB"),
    Row("smollm2-prompt", "SmolLM2 Q4_0: prompt of 512", _SMALL, "prompt", "t/s"),
    Row("smollm2-generation", "SmolLM2 Q4_0: generation", _SMALL, "generation", "t/s"),
    Row("smollm2-memory", "SmolLM2 Q4_0: peak memory", _SMALL, "peak", "MB"),
    Row("smollm2-memory-floor", "SmolLM2 Q4_0: GGUF + KV cache", _SMALL, "floor", "MB"),
    Row("smollm2-dispatch", "SmolLM2 Q4_0: dispatch in a token", _SMALL, "dispatch", "%"),
)
