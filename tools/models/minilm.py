"""Converts a sentence encoder of the MiniLM family from Hugging Face's files to an F16 GGUF."""

from pathlib import Path

import gguf
import numpy as np

from tools.models.checkpoint import Checkpoint
from tools.models.writer import write_gguf

SIX_LAYERS = Checkpoint("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41")

# llama.cpp adds these to F32 rows as they are.
_KEPT_IN_F32 = ("position_embd", "token_types")


def convert(checkpoint: Checkpoint, path: Path) -> None:
    config = checkpoint.json("config.json")
    metadata = {
        "block_count": config["num_hidden_layers"],
        "context_length": config["max_position_embeddings"],
        "embedding_length": config["hidden_size"],
        "feed_forward_length": config["intermediate_size"],
        "attention.head_count": config["num_attention_heads"],
        "attention.layer_norm_epsilon": config["layer_norm_eps"],
        "attention.causal": False,
        "pooling_type": int(gguf.PoolingType.MEAN),
        "tokenizer.ggml.token_type_count": config["type_vocab_size"],
    }
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, config["num_hidden_layers"])
    with write_gguf(path, "bert", metadata) as writer:
        writer.add_name(checkpoint.name)
        writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
        _add_tokenizer(writer, checkpoint)
        for original, values in checkpoint.tensors():
            if not original.startswith("pooler."):
                stem, _, kind = original.rpartition(".")
                halved = values.ndim > 1 and names[stem] not in _KEPT_IN_F32
                writer.add_tensor(f"{names[stem]}.{kind}", values.astype(np.float16) if halved else values)


def _add_tokenizer(writer: gguf.GGUFWriter, checkpoint: Checkpoint) -> None:
    """llama.cpp's defaults for the special tokens are BERT's."""
    vocabulary = checkpoint.json("tokenizer.json")["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("bert")
    writer.add_token_list([token if _is_special(token) else _mark_start(token) for token in tokens])
    writer.add_token_types(
        [gguf.TokenType.CONTROL if _is_special(t) else gguf.TokenType.NORMAL for t in tokens]
    )


def _is_special(token: str) -> bool:
    return token.startswith("[") and token.endswith("]")


def _mark_start(piece: str) -> str:
    """WordPiece marks the pieces that continue a word; llama.cpp marks those that start one."""
    return piece.removeprefix("##") if piece.startswith("##") else f"\u2581{piece}"
