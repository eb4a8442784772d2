"""Copies of a model whose matrices are random blocks of any quantized format.

llama-quantize needs an importance matrix for some formats, makes some only slowly, and knows only its own
version's. Random blocks also use every code. FP8 has no blocks: its matrices are rounded, and have a tensor
of scales beside them.
"""

import itertools
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import gguf
import numpy as np
from numpy.typing import NDArray

from tools.models.writer import write_gguf


@dataclass(frozen=True)
class Layout:
    number: int
    elements: int
    size: int
    # Where the block's half-precision scale is. The formats without one are named in `_set_scales`.
    scale: int = 0
    # What the half after the scale must be, as a multiple of it, for the values to have mean 0.
    minimum: float = 0


def _layout(name: str, scale: int = 0, minimum: float = 0) -> Layout:
    kind = gguf.GGMLQuantizationType[name.upper()]
    elements, size = gguf.GGML_QUANT_SIZES[kind]
    return Layout(kind.value, elements, size, scale % size, minimum)


_LAYOUTS = {
    **{name: _layout(name) for name in ("q1_0", "q4_0", "q5_0", "q8_0", "mxfp4", "nvfp4", "iq1_s", "iq1_m")},
    **{
        name: _layout(name) for name in ("iq2_xxs", "iq2_xs", "iq2_s", "iq3_xxs", "iq3_s", "iq4_nl", "iq4_xs")
    },
    **{name: _layout(name, scale=-2) for name in ("q3_k", "q6_k", "tq1_0", "tq2_0")},
    "q4_1": _layout("q4_1", minimum=-7.5),
    "q5_1": _layout("q5_1", minimum=-15.5),
    "q2_k": _layout("q2_k", scale=-4, minimum=1.5),
    "q4_k": _layout("q4_k", minimum=7.5),
    "q5_k": _layout("q5_k", minimum=15.5),
    "q2_0": Layout(number=42, elements=64, size=18),
    "f8_e4m3": Layout(number=43, elements=1, size=1),
}

# The formats of the newer host alone, and those of both.
NEWER = ("q2_0", "f8_e4m3")
STOCK = tuple(sorted(_LAYOUTS.keys() - set(NEWER)))


def write_in_formats(source: Path, forms: Sequence[str], path: Path) -> None:
    """The matrices of `source`, an f32 model, take the formats in turn and keep their deviations."""
    reader = gguf.GGUFReader(source)
    turns = itertools.cycle(forms)
    with write_gguf(path, reader.fields["general.architecture"].contents(), {}) as writer:
        for key, field in reader.fields.items():
            if not key.startswith("GGUF.") and key != "general.architecture":
                writer.add_key_value(key, field.contents(), *field.types)
        for tensor in reader.tensors:
            values = tensor.data
            if values.ndim == 1 or tensor.name.endswith(("token_embd.weight", "ffn_gate_inp.weight")):
                writer.add_tensor(tensor.name, values)
                continue
            form = next(turns)
            if form == "f8_e4m3":
                blocks, scales = round_to_e4m3(values)
                writer.add_tensor(tensor.name.removesuffix("weight") + "scale", scales)
            else:
                rng = np.random.default_rng(zlib.crc32(tensor.name.encode()))
                blocks = _random_blocks(rng, form, values.size, float(values.std()))
            # The library looks up the type of unsigned bytes, and does not know them all.
            kind: gguf.GGMLQuantizationType = _LAYOUTS[form].number  # type: ignore[assignment]
            writer.add_tensor(tensor.name, blocks.view(np.int8), raw_shape=values.shape, raw_dtype=kind)


def round_to_e4m3(values: NDArray[np.float32]) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    """The codes, and a scale for each matrix that gives its largest value the largest code."""
    exponents, fractions = np.divmod(np.arange(127), 8)
    magnitudes = (fractions / 8 + (exponents > 0)) * 2.0 ** (np.maximum(exponents, 1) - 7)
    scales = abs(values).max(axis=(-2, -1), keepdims=True) / magnitudes[-1]
    codes = np.searchsorted((magnitudes[1:] + magnitudes[:-1]) / 2, abs(values) / scales)
    return (codes + 128 * (values < 0)).astype(np.uint8), scales.ravel().astype(np.float32)


def _random_blocks(rng: np.random.Generator, form: str, count: int, deviation: float) -> NDArray[np.uint8]:
    layout = _LAYOUTS[form]
    blocks = rng.integers(0, 256, (count // layout.elements, layout.size), dtype=np.uint8)
    # Scales of either sign cancel the bias that some formats' codes have.
    scales = rng.uniform(0.7, 1.3, len(blocks)) * rng.choice([-1, 1], len(blocks))
    _set_scales(form, blocks, scales)
    # The library cannot decode these two, whose codes are about 1.
    if form not in ("q1_0", "q2_0"):
        scales /= gguf.dequantize(blocks[:64], gguf.GGMLQuantizationType(layout.number)).std()
    _set_scales(form, blocks, deviation * scales)
    return blocks


def _set_scales(form: str, blocks: NDArray[np.uint8], scales: NDArray[np.float64]) -> None:
    layout = _LAYOUTS[form]
    if form == "mxfp4":
        blocks[:, 0] = np.round(np.log2(abs(scales))) + 127
    elif form == "nvfp4":
        # The bits of an E4M3 are nearly its logarithm. Each group keeps a random last bit.
        bits = np.round(8 * np.log2(abs(scales)) + 56).clip(2, 125).astype(np.uint8)
        blocks[:, :4] = bits[:, None] ^ (blocks[:, :4] & 1)
    elif form == "iq1_m":
        nibbles = scales.astype("<f2").view("<u2")[:, None] >> np.arange(0, 16, 4) & 15
        blocks[:, -7::2] = blocks[:, -7::2] & 15 | nibbles << 4
    else:
        halves = np.outer(scales, [1, layout.minimum] if layout.minimum else [1]).astype("<f2").view(np.uint8)
        blocks[:, layout.scale : layout.scale + halves.shape[1]] = halves
