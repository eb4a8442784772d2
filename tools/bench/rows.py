"""What is measured. Rows that share a workload share its processes."""

from dataclasses import dataclass

from tools.bench.goals import AtMost, Goal, NoLater, TimesAsFast
from tools.bench.job import Kind
from tools.bench.peers import BASELINE, IN_TREE, OURS, PORTABLE
from tools.models import sampled

_UNITS = {
    "prompt": "t/s",
    "generation": "t/s",
    "batch": "t/s",
    "cold": "s",
    "warm": "s",
    "peak": "MB",
    "cache": "MB",
    "dispatch": "%",
}


@dataclass(frozen=True)
class Workload:
    kind: Kind
    model: str
    prompt: int
    generate: int = 0
    # A short prompt touches every dense weight, and what else a long one touches weighs little beside it.
    warm_up: int = 32
    depth: int = 0
    sequences: int = 1
    context: int = 1536
    # Runs only when named, and without the slow peers.
    scaling: bool = False
    batch: int = 0

    def describe(self) -> str:
        sizes = (
            f"{name} {getattr(self, name)}" for name in ("depth", "prompt", "generate") if getattr(self, name)
        )
        return ", ".join([self.kind, *sizes])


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


_LLAMA, _SMOL, _MOE = "llama-1b-q4_k_m", "smollm2-q4_0", "qwen3moe-900m-q4_k_m"
_DEEP = Workload("throughput", _SMOL, prompt=512, depth=4096, context=5120)
_FOUR = Workload("throughput", _LLAMA, prompt=1, generate=4, warm_up=2, sequences=4, context=2048)
_START = Workload("start", _LLAMA, prompt=16)
_HUGE = Workload("throughput", "llama-8b-q4_k_m", prompt=128, generate=12, warm_up=8, scaling=True)
_DEEPEST = Workload(
    "throughput", _SMOL, prompt=128, generate=12, warm_up=8, depth=32768, context=33024, scaling=True
)

_PROMPT = TimesAsFast(2.0, lead=1.25)
_GENERATION = TimesAsFast(1.3, or_share=0.85, lead=1.1)
# 64 MiB.
_MEMORY = AtMost(67, above_rival=True)


def _prompt(model: str, warm_up: int = 32) -> Workload:
    return Workload("throughput", model, prompt=512, warm_up=warm_up)


def _burst(model: str, tokens: int, depth: int = 0, warm_up: int = 2) -> Workload:
    """Generation for about a third of a second. With no depth, that is what llama-bench times."""
    context = depth + 1536
    return Workload("throughput", model, 1, tokens, warm_up=warm_up, depth=depth, context=context)


def _model(name: str, title: str, prompt: Workload, tokens: int) -> tuple[Row, ...]:
    # Only a longer prompt reaches every expert.
    burst = _burst(prompt.model, tokens, warm_up=128 if "moe" in name or "oss" in name else 2)
    return (
        Row(f"{name}-prompt", f"{title}: prompt of 512", prompt, "prompt", _PROMPT),
        Row(f"{name}-empty", f"{title}: generation from empty", burst, "generation", _GENERATION),
        Row(f"{name}-memory", f"{title}: peak memory", prompt, "peak", _MEMORY),
    )


def _format(form: str) -> tuple[Row, ...]:
    workload = Workload("throughput", f"llama-260m-{form}", 128, 16, warm_up=16, scaling=True, batch=4)
    return tuple(
        Row(f"{FORMATS}{form}-{metric}", f"{form.upper()}: {title}", workload, metric, TimesAsFast(1.0))
        for metric, title in (("generation", "1 token"), ("batch", "4 tokens"), ("prompt", "128 tokens"))
    )


def _encoder(name: str, title: str, workload: Workload) -> Row:
    return Row(f"encoder-{name}", title, workload, "prompt", _PROMPT)


def _portable(name: str, title: str, workload: Workload, metric: str, goal: Goal | None = None) -> Row:
    return Row(f"portable-{name}", title, workload, metric, goal, PORTABLE.name, IN_TREE.name)


# How the names of the rows start that make up the table over all formats.
FORMATS = "formats-"

_LLAMA_AT_512 = _burst(_LLAMA, 12, depth=512)
_Q8_PROMPT_AT_1024 = Workload("throughput", "smollm2-q8_0", prompt=512, depth=1024, context=2048)
_Q8_AT_1024 = _burst("smollm2-q8_0", 32, depth=1024)
_SMOL_AT_4096 = _burst(_SMOL, 24, depth=4096)

ROWS = (
    *_model("1b", "1 B Q4_K_M", _prompt(_LLAMA), 12),
    *_model("smollm2", "SmolLM2 Q4_0", _prompt(_SMOL, warm_up=512), 48),
    *_model("smollm2-q8", "SmolLM2 Q8_0", _prompt("smollm2-q8_0", warm_up=512), 48),
    *_model("smollm2-iq4", "SmolLM2 IQ4_NL", _prompt("smollm2-iq4_nl", warm_up=512), 48),
    *_model("smollm2-f16", "SmolLM2 F16", _prompt("smollm2-f16", warm_up=512), 32),
    *_model("moe", "MoE Q4_K_M", _prompt(_MOE, warm_up=512), 48),
    *_model("qwen35", "Qwen3.5 Q4_K_M", _prompt("qwen35-550m-q4_k_m"), 16),
    *_model("gemma3", "Gemma 3 Q4_K_M", _prompt("gemma3-650m-q4_k_m"), 16),
    *_model("gptoss", "gpt-oss MXFP4", _prompt("gptoss-1900m-mxfp4", warm_up=128), 16),
    *_model("mamba2", "Mamba 2 Q4_K_M", _prompt("mamba2-370m-q4_k_m"), 16),
    *_model("rwkv7", "RWKV-7 Q4_K_M", _prompt("rwkv7-400m-q4_k_m"), 16),
    Row("1b-generation", "1 B Q4_K_M: generation after 512", _LLAMA_AT_512, "generation", _GENERATION),
    Row(
        "smollm2-generation",
        "SmolLM2 Q4_0: generation after 512",
        _burst(_SMOL, 48, 512),
        "generation",
        _GENERATION,
    ),
    Row(
        "moe-generation",
        "MoE Q4_K_M: generation after 512",
        _burst(_MOE, 48, 512, 128),
        "generation",
        _GENERATION,
    ),
    Row("1k-prompt", "SmolLM2 Q8_0 at 1024: prompt of 512", _Q8_PROMPT_AT_1024, "prompt", _PROMPT),
    Row("1k-generation", "SmolLM2 Q8_0 at 1024: generation", _Q8_AT_1024, "generation", _GENERATION),
    Row("depth-prompt", "SmolLM2 at 4096: prompt of 512", _DEEP, "prompt", _PROMPT),
    Row(
        "depth-generation",
        "SmolLM2 at 4096: generation",
        _SMOL_AT_4096,
        "generation",
        TimesAsFast(2.0, lead=1.1),
    ),
    Row("depth-memory", "SmolLM2 at 4096: peak memory", _DEEP, "peak", _MEMORY),
    Row("sequences-generation", "1 B Q4_K_M: 4 sequences at once", _FOUR, "generation", _GENERATION),
    _encoder(
        "text", "MiniLM F16: 512 tokens", Workload("throughput", "minilm-f16", 512, warm_up=512, context=512)
    ),
    _encoder("vision", "SigLIP F16: 1,024 patches", Workload("vision", "siglip-base-mmproj-f16", 1024)),
    _encoder("speech", "Whisper tiny F16: 1,500 frames", Workload("speech", "whisper-tiny-f16", 1500)),
    Row("start-warm", "1 B Q4_K_M: first token, warm", _START, "warm", NoLater()),
    Row("start-cold", "1 B Q4_K_M: first token, cold", _START, "cold", NoLater(grace=2)),
    Row("start-cache", "1 B Q4_K_M: model cache", _START, "cache", AtMost(5)),
    Row("smollm2-dispatch", "SmolLM2 Q4_0: dispatch in a token", _burst(_SMOL, 48), "dispatch"),
    _portable("1b-prompt", "1 B Q4_K_M: prompt of 512", _prompt(_LLAMA), "prompt"),
    _portable(
        "1b-generation", "1 B Q4_K_M: generation after 512", _LLAMA_AT_512, "generation", TimesAsFast(0.9)
    ),
    _portable("start-warm", "1 B Q4_K_M: first token, warm", _START, "warm", TimesAsFast(1.5)),
    _portable("start-cold", "1 B Q4_K_M: first token, cold", _START, "cold"),
    _portable(
        "depth-generation", "SmolLM2 at 4096: generation", _SMOL_AT_4096, "generation", TimesAsFast(2.0)
    ),
    _portable("depth-memory", "SmolLM2 at 4096: peak memory", _DEEP, "peak", TimesAsFast(2.0)),
    Row("8b-prompt", "8 B Q4_K_M: prompt of 128", _HUGE, "prompt"),
    Row("8b-generation", "8 B Q4_K_M: generation", _HUGE, "generation"),
    Row("8b-memory", "8 B Q4_K_M: peak memory", _HUGE, "peak", _MEMORY),
    Row("32k-prompt", "SmolLM2 at 32,768: prompt of 128", _DEEPEST, "prompt"),
    Row("32k-generation", "SmolLM2 at 32,768: generation", _DEEPEST, "generation"),
    Row("32k-memory", "SmolLM2 at 32,768: peak memory", _DEEPEST, "peak", _MEMORY),
    *(row for form in sampled.FORMATS for row in _format(form)),
)
DEFAULT_ROWS = tuple(row for row in ROWS if not row.workload.scaling)


def rows_named(part: str) -> list[Row]:
    """The default rows whose names hold `part`, and the others whose names start with it."""
    return [row for row in ROWS if (row.name.startswith(part) if row.workload.scaling else part in row.name)]
