"""Seeded image and audio projectors: the mmproj files that llama.cpp's libmtmd runs ahead of a text model.

Each is a small transformer encoder, and a head that maps its output to the embeddings of a seeded text model.
As in `seeded.py`, every product keeps its input's magnitude, so an error anywhere reaches the logits.
"""

import math
import re
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import gguf
import numpy as np
from numpy.typing import NDArray

from tools.models.design import Shapes
from tools.models.designs import ARCHITECTURES
from tools.models.writer import Metadata, write_gguf

_LAYERS = 2
_HEADS = 2
# Heads of 24: those of real image encoders, such as 72 and 80, are no powers of two either.
_WIDTH = 48
# libmtmd takes the feed-forward matrices for swapped if this equals the width.
_HIDDEN = 80
_PATCH = 14
_IMAGE_PATCHES = 8
_MEL_BINS = 80
# libmtmd gives Whisper 30 seconds at a time, however short the sound.
_AUDIO_POSITIONS = 1500


@dataclass(frozen=True)
class Projector:
    # The family of the seeded text model that reads its embeddings.
    text: str
    medium: Literal["vision", "audio"]
    metadata: Metadata
    shapes: Shapes


def write_f16(projector: Projector, path: Path) -> None:
    """As in published files, the matrices and the convolutions' kernels are F16, and the rest is F32."""
    with write_gguf(path, "clip", projector.metadata) as writer:
        writer.add_type(gguf.GGUFType.MMPROJ)
        writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
        for name, shape in projector.shapes.items():
            half = len(shape) > 1 and not name.endswith((".bias", "position_embd.weight"))
            writer.add_tensor(name, _values(name, shape).astype(np.float16 if half else np.float32))


def _values(name: str, shape: tuple[int, ...]) -> NDArray[np.float64]:
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    if name.endswith(".bias"):
        return rng.normal(0, 0.2, shape)
    if name.endswith("position_embd.weight"):
        return rng.normal(0, 0.5, shape)
    if len(shape) == 1:
        return rng.uniform(0.8, 1.2, shape)
    # Gemma 3 stores this one matrix transposed.
    inputs = shape[0] if name == "mm.input_projection.weight" else math.prod(shape[1:])
    # Attention should prefer some positions to others, not average them all.
    gain = 2 if name.endswith("attn_q.weight") else 1
    return rng.normal(0, gain / math.sqrt(inputs), shape)


def _biased(name: str, *shape: int) -> Shapes:
    return {f"{name}.weight": shape, f"{name}.bias": shape[:1]}


def _unbiased(name: str, *shape: int) -> Shapes:
    return {f"{name}.weight": shape}


def _layers(prefix: str, norm: Shapes, own: Shapes) -> Shapes:
    """The encoder's layers, each with its `own` tensors beside the usual ones, and the norm after them."""
    layer = {f"ln{index}{end}": shape for index in (1, 2) for end, shape in norm.items()} | own
    layer |= _biased("attn_out", _WIDTH, _WIDTH)
    layer |= _biased("ffn_up", _HIDDEN, _WIDTH) | _biased("ffn_down", _WIDTH, _HIDDEN)
    shapes = {f"blk.{index}.{name}": shape for index in range(_LAYERS) for name, shape in layer.items()}
    shapes |= {f"post_ln{end}": shape for end, shape in norm.items()}
    return {f"{prefix}.{name}": shape for name, shape in shapes.items()}


_LAYER_NORM = _biased("", _WIDTH)
_RMS_NORM = _unbiased("", _WIDTH)
_QUERY_AND_VALUE = _biased("attn_q", _WIDTH, _WIDTH) | _biased("attn_v", _WIDTH, _WIDTH)
_ATTENTION = _QUERY_AND_VALUE | _biased("attn_k", _WIDTH, _WIDTH)
_PATCH_KERNEL = (_WIDTH, 3, _PATCH, _PATCH)
_IMAGE_POSITIONS = _unbiased("v.position_embd", _IMAGE_PATCHES**2, _WIDTH)
# Qwen merges each square of four patches into a token.
_MERGED = 4 * _WIDTH


def _encoder(kind: str, medium: str, output: int) -> dict[str, int | float | str]:
    return {
        "projector_type": kind,
        f"has_{medium}_encoder": True,
        f"{medium}.block_count": _LAYERS,
        f"{medium}.embedding_length": _WIDTH,
        f"{medium}.feed_forward_length": _HIDDEN,
        f"{medium}.attention.head_count": _HEADS,
        f"{medium}.attention.layer_norm_epsilon": 1e-6,
        f"{medium}.projection_dim": output,
    }


def _vision(kind: str, text: str, extra: Metadata, shapes: Shapes) -> Projector:
    metadata: Metadata = {
        **_encoder(kind, "vision", ARCHITECTURES[text].width),
        "vision.image_size": _IMAGE_PATCHES * _PATCH,
        "vision.patch_size": _PATCH,
        "vision.image_mean": [0.5] * 3,
        "vision.image_std": [0.25] * 3,
        **extra,
    }
    return Projector(text, "vision", metadata, shapes)


def _gemma3(text: str) -> Projector:
    """SigLIP: images of one size, learned positions, and average pooling."""
    shapes = _biased("v.patch_embd", *_PATCH_KERNEL) | _IMAGE_POSITIONS
    shapes |= _layers("v", _LAYER_NORM, _ATTENTION)
    shapes |= _unbiased("mm.soft_emb_norm", _WIDTH)
    shapes |= _unbiased("mm.input_projection", _WIDTH, ARCHITECTURES[text].width)
    return _vision("gemma3", text, {"use_gelu": True, "vision.projector.scale_factor": 2}, shapes)


def _qwen_ends(text: str) -> Shapes:
    """A kernel for each of two frames, and the MLP that merges patches."""
    kernels: Shapes = {"v.patch_embd.weight": _PATCH_KERNEL, "v.patch_embd.weight.1": _PATCH_KERNEL}
    return kernels | _biased("mm.0", _MERGED, _MERGED) | _biased("mm.2", ARCHITECTURES[text].width, _MERGED)


def _qwen25vl(text: str) -> Projector:
    """Images of any size, two-dimensional RoPE, and attention within windows in every other layer."""
    shapes = _qwen_ends(text) | _layers("v", _RMS_NORM, _ATTENTION | _biased("ffn_gate", _HIDDEN, _WIDTH))
    return _vision("qwen2.5vl_merger", text, {"use_silu": True, "vision.n_wa_pattern": 2}, shapes)


def _qwen3vl(text: str) -> Projector:
    """Learned positions that are resized to the image, and an output from each layer (DeepStack)."""
    shapes = _qwen_ends(text) | _IMAGE_POSITIONS | {"v.patch_embd.bias": (_WIDTH,)}
    shapes |= _layers("v", _LAYER_NORM, _biased("attn_qkv", 3 * _WIDTH, _WIDTH))
    for index in range(ARCHITECTURES[text].size("n_deepstack_layers")):
        shapes |= _biased(f"v.deepstack.{index}.norm", _MERGED)
        shapes |= _biased(f"v.deepstack.{index}.fc1", _MERGED, _MERGED)
        shapes |= _biased(f"v.deepstack.{index}.fc2", ARCHITECTURES[text].width, _MERGED)
    return _vision("qwen3vl_merger", text, {"use_gelu": True}, shapes)


def _ultravox(text: str) -> Projector:
    """Whisper's encoder, and a SwiGLU over stacks of its frames."""
    output = ARCHITECTURES[text].width
    # This does not divide the positions, so the last stack is padded.
    stack = 32
    shapes = _unbiased("a.position_embd", _AUDIO_POSITIONS, _WIDTH)
    for index, channels in ((1, _MEL_BINS), (2, _WIDTH)):
        shapes[f"a.conv1d.{index}.weight"] = (_WIDTH, channels, 3)
        shapes[f"a.conv1d.{index}.bias"] = (_WIDTH, 1)
    shapes |= _layers("a", _LAYER_NORM, _QUERY_AND_VALUE | _unbiased("attn_k", _WIDTH, _WIDTH))
    shapes |= _unbiased("mm.a.norm_pre", stack * _WIDTH)
    shapes |= _unbiased("mm.a.mlp.1", 2 * _HIDDEN, stack * _WIDTH)
    shapes |= _unbiased("mm.a.norm_mid", _HIDDEN) | _unbiased("mm.a.mlp.2", output, _HIDDEN)
    extra = {"audio.num_mel_bins": _MEL_BINS, "audio.projector.stack_factor": stack}
    return Projector(text, "audio", {**_encoder("ultravox", "audio", output), **extra}, shapes)


def _siglip_base(text: str) -> Projector:
    """Gemma 3's kind at the size of SigLIP's base model, for timing: 1,024 patches, 12 layers, 768 wide."""
    small = _gemma3(text)
    sizes = {_WIDTH: 768, _HIDDEN: 3072, _IMAGE_PATCHES**2: 1024}
    layers = 12
    shapes = {
        re.sub(r"blk\.\d", f"blk.{index}", name): tuple(sizes.get(size, size) for size in shape)
        for name, shape in small.shapes.items()
        for index in range(layers)
    }
    metadata = {
        **small.metadata,
        "vision.block_count": layers,
        "vision.embedding_length": sizes[_WIDTH],
        "vision.feed_forward_length": sizes[_HIDDEN],
        "vision.attention.head_count": 12,
        "vision.image_size": 32 * _PATCH,
        "vision.projector.scale_factor": 4,
    }
    return Projector(text, "vision", metadata, shapes)


SIGLIP_BASE = _siglip_base(text="gemma3")

PROJECTORS = {
    "gemma3": _gemma3(text="gemma3"),
    "qwen25vl": _qwen25vl(text="qwen2vl"),
    "qwen3vl": _qwen3vl(text="qwen3vl"),
    "ultravox": _ultravox(text="llama"),
}
