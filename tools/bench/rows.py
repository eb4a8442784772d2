"""What is measured. Rows that share a workload share its processes."""

from dataclasses import dataclass
from typing import Literal

from tools.bench.goals import AtMost, Goal, NoLater, TimesAsFast
from tools.bench.peers import BASELINE, IN_TREE, OURS, PORTABLE

_UNITS = {
    "prompt": "t/s",
    "generation": "t/s",
    "cold": "s",
    "warm": "s",
    "peak": "MB",
    "cache": "MB",
    "dispatch": "%",
}


@dataclass(frozen=True)
class Workload:
    kind: Literal["throughput", "start"]
    model: str
    prompt: int
    generate: int = 0
    # A short prompt touches every dense weight, and what else a long one touches weighs little beside it.
    warm_up: int = 32
    depth: int = 0
    sequences: int = 1
    context: int = 1536
    # Part of the scaling check: only when named, and without the slow peers.
    scaling: bool = False


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    workload: Workload
    metric: str
    goal: Goal | None = None
    # Whose goal it is, and against whom.
    subject: str = OURS.name
    rival: str = BASELINE.name

    @property
    def unit(self) -> str:
        return _UNITS[self.metric]

    @property
    def higher_is_better(self) -> bool:
        return self.unit == "t/s"


_LARGE = Workload("throughput", "llama-1b-q4_k_m", prompt=512, generate=48)
_SMALL = Workload("throughput", "smollm2-q4_0", prompt=512, generate=192, warm_up=512)
_SMALL_Q8 = Workload("throughput", "smollm2-q8_0", prompt=512, warm_up=512)
# Only a longer prompt reaches every expert.
_MOE = Workload("throughput", "qwen3moe-900m-q4_k_m", prompt=512, generate=128, warm_up=512)
_HYBRID = Workload("throughput", "qwen35-550m-q4_k_m", prompt=512, warm_up=64)
_DEEP = Workload("throughput", "smollm2-q4_0", prompt=512, generate=48, depth=4096, context=5120)
_FOUR = Workload("throughput", "llama-1b-q4_k_m", prompt=8, generate=32, warm_up=8, sequences=4, context=2048)
_START = Workload("start", "llama-1b-q4_k_m", prompt=16)
_HUGE = Workload("throughput", "llama-8b-q4_k_m", prompt=128, generate=12, warm_up=8, scaling=True)
_DEEPEST = Workload(
    "throughput", "smollm2-q4_0", prompt=128, generate=12, warm_up=8, depth=32768, context=33024, scaling=True
)

_PROMPT = TimesAsFast(1.5)
_GENERATION = TimesAsFast(1.3, or_share=0.85)
_MEMORY = AtMost(250, above_floor=True)


def _from_empty(name: str, title: str, model: str, tokens: int, warm_up: int = 2) -> Row:
    """Generation as llama-bench times it, with next to nothing to attend to."""
    workload = Workload("throughput", model, prompt=1, generate=tokens, warm_up=warm_up)
    return Row(f"{name}-empty", f"{title}: generation from empty", workload, "generation", _GENERATION)


def _portable(name: str, title: str, workload: Workload, metric: str, goal: Goal | None = None) -> Row:
    return Row(f"portable-{name}", title, workload, metric, goal, PORTABLE.name, IN_TREE.name)


ROWS = (
    Row("1b-prompt", "1 B Q4_K_M: prompt of 512", _LARGE, "prompt", _PROMPT),
    Row("smollm2-prompt", "SmolLM2 Q4_0: prompt of 512", _SMALL, "prompt", _PROMPT),
    Row("smollm2-q8-prompt", "SmolLM2 Q8_0: prompt of 512", _SMALL_Q8, "prompt", _PROMPT),
    Row("moe-prompt", "MoE Q4_K_M: prompt of 512", _MOE, "prompt", _PROMPT),
    Row("qwen35-prompt", "Qwen3.5 Q4_K_M: prompt of 512", _HYBRID, "prompt", _PROMPT),
    _from_empty("1b", "1 B Q4_K_M", _LARGE.model, 16),
    _from_empty("smollm2", "SmolLM2 Q4_0", _SMALL.model, 64),
    _from_empty("moe", "MoE Q4_K_M", _MOE.model, 64, warm_up=_MOE.warm_up),
    _from_empty("qwen35", "Qwen3.5 Q4_K_M", _HYBRID.model, 24),
    Row(
        "1b-generation",
        "1 B Q4_K_M: generation after 512",
        _LARGE,
        "generation",
        TimesAsFast(1.25, or_share=0.8),
    ),
    Row("smollm2-generation", "SmolLM2 Q4_0: generation after 512", _SMALL, "generation", TimesAsFast(1.0)),
    Row("moe-generation", "MoE Q4_K_M: generation after 512", _MOE, "generation", TimesAsFast(1.0)),
    Row("depth-prompt", "SmolLM2 at 4096: prompt of 512", _DEEP, "prompt", TimesAsFast(2.0)),
    Row("depth-generation", "SmolLM2 at 4096: generation", _DEEP, "generation", TimesAsFast(2.0)),
    Row("sequences-generation", "1 B Q4_K_M: 4 sequences at once", _FOUR, "generation", TimesAsFast(1.3)),
    Row("start-warm", "1 B Q4_K_M: first token, warm", _START, "warm", NoLater()),
    Row("start-cold", "1 B Q4_K_M: first token, cold", _START, "cold", NoLater(grace=2)),
    Row("start-cache", "1 B Q4_K_M: model cache", _START, "cache", AtMost(5)),
    Row("1b-memory", "1 B Q4_K_M: peak memory", _LARGE, "peak", _MEMORY),
    Row("smollm2-memory", "SmolLM2 Q4_0: peak memory", _SMALL, "peak", _MEMORY),
    Row("moe-memory", "MoE Q4_K_M: peak memory", _MOE, "peak", _MEMORY),
    Row("qwen35-memory", "Qwen3.5 Q4_K_M: peak memory", _HYBRID, "peak", _MEMORY),
    Row("depth-memory", "SmolLM2 at 4096: peak memory", _DEEP, "peak", _MEMORY),
    Row("smollm2-dispatch", "SmolLM2 Q4_0: dispatch in a token", _SMALL, "dispatch"),
    _portable("1b-prompt", "1 B Q4_K_M: prompt of 512", _LARGE, "prompt"),
    _portable("1b-generation", "1 B Q4_K_M: generation after 512", _LARGE, "generation", TimesAsFast(0.9)),
    _portable("start-warm", "1 B Q4_K_M: first token, warm", _START, "warm", TimesAsFast(1.5)),
    _portable("start-cold", "1 B Q4_K_M: first token, cold", _START, "cold"),
    _portable("depth-generation", "SmolLM2 at 4096: generation", _DEEP, "generation", TimesAsFast(2.0)),
    _portable("depth-memory", "SmolLM2 at 4096: peak memory", _DEEP, "peak", TimesAsFast(2.0)),
    Row("8b-prompt", "8 B Q4_K_M: prompt of 128", _HUGE, "prompt"),
    Row("8b-generation", "8 B Q4_K_M: generation", _HUGE, "generation"),
    Row("8b-memory", "8 B Q4_K_M: peak memory", _HUGE, "peak", _MEMORY),
    Row("32k-prompt", "SmolLM2 at 32,768: prompt of 128", _DEEPEST, "prompt"),
    Row("32k-generation", "SmolLM2 at 32,768: generation", _DEEPEST, "generation"),
    Row("32k-memory", "SmolLM2 at 32,768: peak memory", _DEEPEST, "peak", _MEMORY),
)
DEFAULT_ROWS = tuple(row for row in ROWS if not row.workload.scaling)


def rows_named(part: str) -> list[Row]:
    """The default rows whose names hold `part`, and the scaling check's whose names start with it."""
    return [row for row in ROWS if (row.name.startswith(part) if row.workload.scaling else part in row.name)]
