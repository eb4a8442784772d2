"""Random quantized blocks whose values have mean 0 and a chosen deviation.

Drawing the blocks takes seconds where quantizing a billion random floats takes minutes.
"""

import numpy as np
from numpy.typing import NDArray

_BLOCK = 256
# The root mean square of sub-block scales, drawn evenly from 32 to 63.
_SCALE_RMS = 48.4

# Eight blocks, so that all formats here have as many elements.
_Q4_0 = np.dtype([("blocks", [("d", "<f2"), ("quants", "u1", 16)], 8)])
_Q4_K = np.dtype([("d", "<f2"), ("dmin", "<f2"), ("scales", "u1", 12), ("quants", "u1", 128)])
_Q6_K = np.dtype([("quants", "u1", 192), ("scales", "i1", 16), ("d", "<f2")])


def random_q4_0(rng: np.random.Generator, shape: tuple[int, ...], deviation: float) -> NDArray[np.uint8]:
    """A value is `d * (q - 8)`, with q from 0 to 15. Signed scales cancel its bias."""
    blocks = _random_blocks(rng, shape, _Q4_0)
    signs = rng.integers(0, 2, (*blocks.shape, 8), dtype=np.int8) * 2 - 1
    blocks["blocks"]["d"] = signs * deviation / np.arange(16).std()
    return blocks.view(np.uint8)


def random_q4_k(rng: np.random.Generator, shape: tuple[int, ...], deviation: float) -> NDArray[np.uint8]:
    """A value is `d * scale * q - dmin * minimum`, with q from 0 to 15."""
    blocks = _random_blocks(rng, shape, _Q4_K)
    scales = rng.integers(32, 64, (*blocks.shape, 8), dtype=np.uint8)
    # Each minimum equals its scale. The last four pairs keep their top two bits in the first four's bytes.
    first = scales[..., :4] | (scales[..., 4:] >> 4 << 6)
    blocks["scales"] = np.concatenate([first, first, (scales[..., 4:] & 0x0F) * 0x11], axis=-1)
    step = deviation / (_SCALE_RMS * np.arange(16).std())
    blocks["d"] = step
    blocks["dmin"] = 7.5 * step
    return blocks.view(np.uint8)


def random_q6_k(rng: np.random.Generator, shape: tuple[int, ...], deviation: float) -> NDArray[np.uint8]:
    """A value is `d * scale * (q - 32)`, with q from 0 to 63. Signed scales cancel its bias."""
    blocks = _random_blocks(rng, shape, _Q6_K)
    size = blocks["scales"].shape
    signs = rng.integers(0, 2, size, dtype=np.int8) * 2 - 1
    blocks["scales"] = signs * rng.integers(32, 64, size, dtype=np.int8)
    blocks["d"] = deviation / (_SCALE_RMS * np.arange(64).std())
    return blocks.view(np.uint8)


def _random_blocks(
    rng: np.random.Generator, shape: tuple[int, ...], layout: np.dtype[np.void]
) -> NDArray[np.void]:
    row_size = shape[-1] // _BLOCK * layout.itemsize
    return rng.integers(0, 256, (*shape[:-1], row_size), dtype=np.uint8).view(layout)
