"""Fills a design with seeded random weights.

Every product keeps its input's magnitude, so each layer adds about as much to the residual stream as the
embedding does, and an error in any of them reaches the logits.
"""

import math
import re
import zlib
from collections.abc import Callable
from pathlib import Path

import gguf
import numpy as np
from numpy.typing import NDArray

from tools.models.blocks import random_q4_0, random_q4_k, random_q6_k
from tools.models.design import Design
from tools.models.vocabulary import add_vocabulary
from tools.models.writer import write_gguf

Blocks = tuple[NDArray[np.uint8], gguf.GGMLQuantizationType]
# Makes the matrix of this name, from a generator, a shape and a deviation.
Draw = Callable[[str, np.random.Generator, tuple[int, ...], float], Blocks]

_LOGIT_DEVIATION = 1.5
# Tensors that are not drawn around 0, and the range of their values.
_RANGES = {
    re.compile(r"(norm(_\d)?|_ln|_scale|_k_[ka])\.weight$|[._]scale$|ssm_d$|norm$"): (0.8, 1.2),
    re.compile(r"ple_norm_|_resid_(alpha|beta)|(_scale_(hs|in)|_clip|cca_temp)\.weight$"): (0.8, 1.2),
    # Scalable softmax multiplies the scores by this and by the logarithm of the position.
    re.compile(r"ssmax\.weight$"): (0.1, 0.3),
    re.compile(r"_lerp_"): (0, 1),
    # RWKV's decays, before their exponentials: memories from a few tokens to a few hundred.
    re.compile(r"time_mix_(w0|decay)\.weight"): (-6, -1),
    re.compile(r"attn_sinks"): (2, 6),
    re.compile(r"^rope_"): (1, 4),
}
_NEVER_QUANTIZED = re.compile(r"ffn_gate_inp|ssm_conv1d|norm|time_mix_(lerp|\w\d)")
_LORA_RANK = 8
_LORA_TARGETS = re.compile(r"\.(attn_q|attn_v|attn_qkv|attn_output|ffn_up|ffn_down)\.weight")


def write_f32(design: Design, path: Path) -> None:
    with write_gguf(path, design.architecture, design.metadata()) as writer:
        writer.add_file_type(gguf.LlamaFileType.ALL_F32)
        add_vocabulary(writer, design.vocabulary)
        for name, shape in design.shapes().items():
            draw = _experts_by_token if name.endswith("tid2eid.weight") else _values
            writer.add_tensor(name, draw(design, name, shape))


def write_q4_k_m(design: Design, path: Path) -> None:
    """Writes a model with the mix of formats that llama-quantize gives it."""
    _write_blocks(design, path, gguf.LlamaFileType.MOSTLY_Q4_K_M)


def write_q4_0(design: Design, path: Path) -> None:
    """The same for Q4_0, where only the output layer has six bits."""
    _write_blocks(design, path, gguf.LlamaFileType.MOSTLY_Q4_0)


def _write_blocks(design: Design, path: Path, file_type: gguf.LlamaFileType) -> None:
    formats = gguf.GGMLQuantizationType
    is_mix = file_type == gguf.LlamaFileType.MOSTLY_Q4_K_M

    def draw(name: str, *how: *tuple[np.random.Generator, tuple[int, ...], float]) -> Blocks:
        if (_gets_six_bits if is_mix else _is_output)(design, name):
            return random_q6_k(*how), formats.Q6_K
        return (random_q4_k(*how), formats.Q4_K) if is_mix else (random_q4_0(*how), formats.Q4_0)

    write_drawn(design, path, file_type, draw)


def write_drawn(design: Design, path: Path, file_type: gguf.LlamaFileType, draw: Draw) -> None:
    with write_gguf(path, design.architecture, design.metadata()) as writer:
        writer.add_file_type(file_type)
        add_vocabulary(writer, design.vocabulary)
        for name, shape in design.shapes().items():
            if len(shape) == 1 or not name.endswith(".weight") or _NEVER_QUANTIZED.search(name):
                writer.add_tensor(name, _values(design, name, shape))
            else:
                blocks, kind = draw(name, _generator(name), shape, _deviation(design, name, shape))
                writer.add_tensor(name, blocks, raw_dtype=kind)


def write_lora(design: Design, path: Path) -> None:
    """Writes an adapter that, at scale 1, changes its weights by half their magnitude."""
    with write_gguf(path, design.architecture, {}) as writer:
        writer.add_type(gguf.GGUFType.ADAPTER)
        writer.add_string(gguf.Keys.Adapter.TYPE, "lora")
        writer.add_float32(gguf.Keys.Adapter.LORA_ALPHA, _LORA_RANK / 2)
        for name, shape in design.shapes().items():
            if _LORA_TARGETS.search(name):
                for factor, size in (("lora_a", (_LORA_RANK, shape[1])), ("lora_b", (shape[0], _LORA_RANK))):
                    writer.add_tensor(f"{name}.{factor}", _values(design, f"{name}.{factor}", size))


def _generator(name: str) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(name.encode()))


def _values(design: Design, name: str, shape: tuple[int, ...]) -> NDArray[np.float32]:
    rng = _generator(name)
    if bounds := next((bounds for pattern, bounds in _RANGES.items() if pattern.search(name)), None):
        values = rng.uniform(*bounds, shape)
    elif name.endswith("ssm_a"):
        # Decay rates that make the heads remember from a few tokens to a few hundred.
        values = -np.geomspace(0.3, 0.005, math.prod(shape)).reshape(shape)
    else:
        values = rng.normal(0, _deviation(design, name, shape), shape)
    gain = math.prod(
        factor for end, factor in design.gains.items() if name == end or name.endswith(f".{end}")
    )
    return (gain * values).astype(np.float32)


def _experts_by_token(design: Design, name: str, shape: tuple[int, ...]) -> NDArray[np.int32]:
    """A table in place of a router: each token has a row of distinct experts."""
    tokens, used = shape
    order = _generator(name).random((tokens, design.size("expert_count"))).argsort()
    return order[:, :used].astype(np.int32)


def _deviation(design: Design, name: str, shape: tuple[int, ...]) -> float:
    neutral = float(shape[-1] ** -0.5)
    if _is_output(design, name):
        return _LOGIT_DEVIATION * neutral
    if name in ("token_embd.weight", "position_embd.weight") or name.endswith("attn_rel_b.weight"):
        return 1.0
    if name.endswith(".bias"):
        return 0.5 if name.endswith("ssm_dt.bias") else 0.2
    if name.endswith(("attn_q.weight", "attn_q_b.weight")):
        # Attention should prefer some positions to others, not average them all.
        return 2 * neutral
    if name.endswith("attn_output.weight"):
        # Makes up for the magnitude that averaging over positions loses.
        return 1.5 * neutral
    if name.endswith("ffn_gate_inp.weight"):
        # As in a trained router, the last expert chosen counts for little, and so does a flip of it.
        return 4 * neutral
    return neutral


def _is_output(design: Design, name: str) -> bool:
    tied = name == "token_embd.weight" and design.role != "encoder" and "output.weight" not in design.shapes()
    return tied or name == "output.weight"


def _gets_six_bits(design: Design, name: str) -> bool:
    if not name.endswith(("attn_v.weight", "ffn_down.weight", "ffn_down_exps.weight")):
        return _is_output(design, name)
    layer, eighth = int(name.split(".")[1]), design.layers // 8
    return layer < eighth or layer >= design.layers - eighth or (layer - eighth + 1) % 3 == 0
