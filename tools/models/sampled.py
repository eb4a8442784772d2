"""Writes a seeded model in any of ggml's formats, for timing.

Quantizing all of it would take minutes for each IQ format. So ggml quantizes a few random rows, and each
matrix is made of blocks that are drawn from those.
"""

import ctypes
import functools
from pathlib import Path

import gguf
import numpy as np
from numpy.typing import NDArray

from tools import deps
from tools.models import seeded
from tools.models.design import Design

_Format = gguf.GGMLQuantizationType

# Those that the `gguf` package can write, in falling order of size.
FORMATS = (
    *(
        "f32",
        "f16",
        "bf16",
        "q8_0",
        "q6_k",
        "q5_1",
        "q5_0",
        "q5_k",
        "q4_1",
        "q4_0",
        "q4_k",
        "iq4_nl",
        "nvfp4",
    ),
    *("iq4_xs", "mxfp4", "q3_k", "iq3_s", "iq3_xxs", "q2_k", "iq2_s", "iq2_xs", "iq2_xxs", "tq2_0", "iq1_m"),
    *("tq1_0", "iq1_s", "q1_0"),
)
_ROWS, _COLUMNS = 64, 256


def write(form: str, experts_form: str, design: Design, path: Path) -> None:
    def draw(name: str, rng: np.random.Generator, shape: tuple[int, ...], deviation: float) -> seeded.Blocks:
        kind = gguf.GGMLQuantizationType[(experts_form if "_exps" in name else form).upper()]
        elements, size = gguf.GGML_QUANT_SIZES[kind]
        together = max(elements, 32)
        pool = _quantized(kind, deviation).reshape(-1, together // elements * size)
        chosen = rng.integers(0, len(pool), (*shape[:-1], shape[-1] // together))
        return pool[chosen].reshape(*shape[:-1], -1), kind

    seeded.write_drawn(design, path, gguf.LlamaFileType.GUESSED, draw)


@functools.cache
def _quantized(kind: _Format, deviation: float) -> NDArray[np.uint8]:
    ggml = ctypes.CDLL(str(deps.require("llama-cpp-python") / "llama_cpp/lib/libggml-base.so.1"))
    values = np.random.default_rng(0).normal(0, deviation, (_ROWS, _COLUMNS)).astype(np.float32)
    importance = np.ones(_COLUMNS, np.float32)
    blocks = np.empty(values.nbytes, np.uint8)
    sizes = map(ctypes.c_int64, (0, _ROWS, _COLUMNS))
    return blocks[
        : ggml.ggml_quantize_chunk(kind.value, values.ctypes, blocks.ctypes, *sizes, importance.ctypes)
    ]
