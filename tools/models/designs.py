"""The seeded models' sizes, metadata and tensors, a row each."""

from collections.abc import Callable
from dataclasses import dataclass, field

from tools.models.writer import Metadata

# Tensor names to shapes, in NumPy's order: the last axis is the one that a product sums over.
Shapes = dict[str, tuple[int, ...]]

_DELTA_KEY_HEADS = 2
_DELTA_VALUE_HEADS = 4
_DELTA_HEAD = 64
_DELTA_KERNEL = 4
_ATTENTION_INTERVAL = 2


@dataclass(frozen=True)
class Design:
    architecture: str
    # Each gives some of the tensors of the layer with the given index.
    parts: tuple[Callable[["Design", int], Shapes], ...]
    extra: Metadata = field(default_factory=dict)
    layers: int = 4
    width: int = 256
    hidden: int = 512
    heads: int = 4
    kv_heads: int = 2
    head: int = 64
    vocabulary: int = 512
    tied: bool = False

    @property
    def experts(self) -> bool:
        return "expert_count" in self.extra

    def metadata(self) -> Metadata:
        return {
            "block_count": self.layers,
            "context_length": 32768,
            "embedding_length": self.width,
            "feed_forward_length": self.hidden,
            "attention.head_count": self.heads,
            "attention.head_count_kv": self.kv_heads,
            "attention.key_length": self.head,
            "attention.value_length": self.head,
            "attention.layer_norm_rms_epsilon": 1e-6,
            "rope.freq_base": 100000.0,
            **self.extra,
        }

    def shapes(self) -> Shapes:
        shapes: Shapes = {
            "token_embd.weight": (self.vocabulary, self.width),
            "output_norm.weight": (self.width,),
        }
        if not self.tied:
            shapes["output.weight"] = (self.vocabulary, self.width)
        for layer in range(self.layers):
            for part in self.parts:
                shapes |= {f"blk.{layer}.{name}": shape for name, shape in part(self, layer).items()}
        return shapes


def _norms(*names: str) -> Callable[[Design, int], Shapes]:
    return lambda d, _: {f"{name}_norm.weight": (d.width,) for name in names}


def _attention(d: Design, _: int) -> Shapes:
    return {
        "attn_q.weight": (d.heads * d.head, d.width),
        "attn_k.weight": (d.kv_heads * d.head, d.width),
        "attn_v.weight": (d.kv_heads * d.head, d.width),
        "attn_output.weight": (d.width, d.heads * d.head),
    }


def _normed_attention(d: Design, layer: int) -> Shapes:
    return _attention(d, layer) | {"attn_q_norm.weight": (d.head,), "attn_k_norm.weight": (d.head,)}


def _delta_net_or_gated_attention(d: Design, layer: int) -> Shapes:
    if (layer + 1) % _ATTENTION_INTERVAL == 0:
        return _normed_attention(d, layer) | {"attn_q.weight": (2 * d.heads * d.head, d.width)}
    values = _DELTA_VALUE_HEADS * _DELTA_HEAD
    channels = 2 * _DELTA_KEY_HEADS * _DELTA_HEAD + values
    return {
        "attn_qkv.weight": (channels, d.width),
        "attn_gate.weight": (values, d.width),
        "ssm_conv1d.weight": (channels, _DELTA_KERNEL),
        "ssm_dt.bias": (_DELTA_VALUE_HEADS,),
        "ssm_a": (_DELTA_VALUE_HEADS,),
        "ssm_alpha.weight": (_DELTA_VALUE_HEADS, d.width),
        "ssm_beta.weight": (_DELTA_VALUE_HEADS, d.width),
        "ssm_norm.weight": (_DELTA_HEAD,),
        "ssm_out.weight": (d.width, values),
    }


def _gated_unit(suffix: str, width: int, hidden: int, *count: int) -> Shapes:
    return {
        f"ffn_gate{suffix}.weight": (*count, hidden, width),
        f"ffn_up{suffix}.weight": (*count, hidden, width),
        f"ffn_down{suffix}.weight": (*count, width, hidden),
    }


def _dense(d: Design, _: int) -> Shapes:
    return _gated_unit("", d.width, d.hidden)


def _experts(d: Design, _: int) -> Shapes:
    count, hidden = d.extra["expert_count"], d.extra["expert_feed_forward_length"]
    assert isinstance(count, int)
    assert isinstance(hidden, int)
    return {"ffn_gate_inp.weight": (count, d.width)} | _gated_unit("_exps", d.width, hidden, count)


def _shared_expert(d: Design, _: int) -> Shapes:
    return {"ffn_gate_inp_shexp.weight": (d.width,)} | _gated_unit("_shexp", d.width, d.hidden)


_WINDOW: Metadata = {"attention.sliding_window": 32, "attention.sliding_window_pattern": 2}
_MOE: Metadata = {"expert_count": 8, "expert_used_count": 2, "expert_feed_forward_length": 256}
_HYBRID: Metadata = {
    "full_attention_interval": _ATTENTION_INTERVAL,
    "rope.dimension_count": 32,
    "rope.dimension_sections": [6, 5, 5, 0],
    "ssm.conv_kernel": _DELTA_KERNEL,
    "ssm.inner_size": _DELTA_VALUE_HEADS * _DELTA_HEAD,
    "ssm.state_size": _DELTA_HEAD,
    "ssm.time_step_rank": _DELTA_VALUE_HEADS,
    "ssm.group_count": _DELTA_KEY_HEADS,
}
_LLAMA = (_norms("attn", "ffn"), _attention, _dense)
_QWEN3 = (_norms("attn", "ffn"), _normed_attention)
_QWEN35 = (_norms("attn", "post_attention"), _delta_net_or_gated_attention)

SMALL = {
    "llama": Design("llama", _LLAMA),
    "gemma3": Design("gemma3", (*_QWEN3, _norms("post_attention", "post_ffw"), _dense), _WINDOW),
    "qwen3": Design("qwen3", (*_QWEN3, _dense)),
    "qwen3moe": Design("qwen3moe", (*_QWEN3, _experts), _MOE),
    "qwen35": Design("qwen35", (*_QWEN35, _dense), _HYBRID),
    "qwen35moe": Design("qwen35moe", (*_QWEN35, _experts, _shared_expert), {**_HYBRID, **_MOE}),
}

LLAMA_1B = Design(
    "llama", _LLAMA, layers=16, width=2048, hidden=8192, heads=32, kv_heads=8, vocabulary=49152, tied=True
)
LLAMA_8B = Design(
    "llama", _LLAMA, layers=32, width=4096, hidden=14336, heads=32, kv_heads=8, head=128, vocabulary=128256
)
# Qwen3-30B-A3B at half its width, with half its experts and a sixth of its layers.
QWEN3MOE_900M = Design(
    "qwen3moe",
    (*_QWEN3, _experts),
    {"expert_count": 64, "expert_used_count": 8, "expert_feed_forward_length": 512},
    layers=8,
    width=1024,
    heads=16,
    kv_heads=2,
    head=128,
    vocabulary=32768,
)
