"""Converts Whisper from Hugging Face's files to whisper.cpp's format, which is older than GGUF.

    file    = magic size{11} filters tokens tensor*
    filters = bands bins f32*
    tokens  = count (length byte*)*
    tensor  = rank length(name) type ne{rank} name data

Numbers without a type are i32.
"""

import struct
from pathlib import Path

import gguf
import numpy as np

from tools.models.checkpoint import Checkpoint

TINY = Checkpoint("openai/whisper-tiny", "169d4a4341b33bc18d8881c4b69c2e104e1cc0af")

_MAGIC = int.from_bytes(b"ggml", "big")
_SIZES = (
    "vocab_size",
    *("max_source_positions", "d_model", "encoder_attention_heads", "encoder_layers"),
    *("max_target_positions", "d_model", "decoder_attention_heads", "decoder_layers"),
    "num_mel_bins",
)
# From Hugging Face's names to OpenAI's, in this order.
_RENAMINGS = (
    ("model.", ""),
    ("layers", "blocks"),
    ("embed_positions.weight", "positional_embedding"),
    ("embed_tokens", "token_embedding"),
    ("encoder.layer_norm", "encoder.ln_post"),
    ("final_layer_norm", "mlp_ln"),
    ("layer_norm", "ln"),
    ("self_attn", "attn"),
    ("encoder_attn", "cross_attn"),
    ("q_proj", "query"),
    ("k_proj", "key"),
    ("v_proj", "value"),
    ("out_proj", "out"),
    ("fc1", "mlp.0"),
    ("fc2", "mlp.2"),
)


def convert(checkpoint: Checkpoint, path: Path) -> None:
    config = checkpoint.json("config.json")
    filters = np.array(checkpoint.json("preprocessor_config.json")["mel_filters"], np.float32)
    tokens = _tokens(checkpoint)
    with path.open("wb") as file:
        file.write(_integers(_MAGIC, *(config[size] for size in _SIZES), gguf.LlamaFileType.MOSTLY_F16))
        file.write(_integers(*filters.shape) + filters.tobytes())
        file.write(_integers(len(tokens)) + b"".join(_integers(len(token)) + token for token in tokens))
        for original, stored in checkpoint.tensors():
            name = _rename(original)
            halved = stored.ndim > 1 and name.endswith(".weight")
            values = stored.astype(np.float16) if halved else stored
            # A convolution's bias is a column.
            ne = (1, *values.shape) if "conv" in name and values.ndim == 1 else values.shape[::-1]
            kind = gguf.GGMLQuantizationType.F16 if halved else gguf.GGMLQuantizationType.F32
            file.write(_integers(len(ne), len(name), kind, *ne) + name.encode() + values.tobytes())


def _integers(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}i", *values)


def _rename(name: str) -> str:
    for old, new in _RENAMINGS:
        name = name.replace(old, new)
    return name


def _tokens(checkpoint: Checkpoint) -> list[bytes]:
    """Byte-level BPE spells a printable byte as itself, and the others as the characters from U+0100 on."""
    printable = [byte for byte in range(256) if chr(byte).isprintable() and byte != ord(" ")]
    others = [byte for byte in range(256) if byte not in printable]
    byte_of = {chr(byte): byte for byte in printable} | {chr(256 + i): byte for i, byte in enumerate(others)}
    vocabulary = checkpoint.json("vocab.json")
    return [
        bytes(map(byte_of.__getitem__, token)) for token in sorted(vocabulary, key=vocabulary.__getitem__)
    ]
