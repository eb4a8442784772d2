"""Converts SmolLM2 from Hugging Face's files to an F16 GGUF."""

from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from tools.models.checkpoint import Checkpoint
from tools.models.writer import write_gguf

SMALLEST = Checkpoint("HuggingFaceTB/SmolLM2-135M-Instruct", "12fd25f77366fa6b3b4b768ec3050bf629380bac")
MIDDLE = Checkpoint("HuggingFaceTB/SmolLM2-360M-Instruct", "a10cc1512eabd3dde888204e902eca88bddb4951")


def convert(checkpoint: Checkpoint, path: Path) -> None:
    config = checkpoint.json("config.json")
    heads = {"attn_q": config["num_attention_heads"], "attn_k": config["num_key_value_heads"]}
    metadata = {
        "block_count": config["num_hidden_layers"],
        "context_length": config["max_position_embeddings"],
        "embedding_length": config["hidden_size"],
        "feed_forward_length": config["intermediate_size"],
        "attention.head_count": heads["attn_q"],
        "attention.head_count_kv": heads["attn_k"],
        "attention.layer_norm_rms_epsilon": config["rms_norm_eps"],
        "rope.freq_base": float(config["rope_theta"]),
    }
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with write_gguf(path, "llama", metadata) as writer:
        writer.add_name(checkpoint.name)
        writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
        _add_tokenizer(writer, checkpoint, config)
        for original, stored in checkpoint.tensors():
            name = names[original.removesuffix(".weight")]
            role = name.rpartition(".")[2]
            values = interleave_halves(stored, heads[role]) if role in heads else stored
            writer.add_tensor(f"{name}.weight", values.astype(np.float16) if values.ndim > 1 else values)


def interleave_halves(weight: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """Hugging Face's RoPE pairs row i of a head with row i + half; llama.cpp's pairs neighbours."""
    return weight.reshape(heads, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)


def _add_tokenizer(writer: gguf.GGUFWriter, checkpoint: Checkpoint, config: dict[str, Any]) -> None:
    tokenizer = checkpoint.json("tokenizer.json")
    vocabulary = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_pad_token_id(config["pad_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(checkpoint.json("tokenizer_config.json")["chat_template"])
