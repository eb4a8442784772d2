"""Converts GPT-2 from Hugging Face's files to an F16 GGUF."""

from pathlib import Path

import gguf
import numpy as np

from tools.models.checkpoint import Checkpoint
from tools.models.writer import write_gguf

SMALLEST = Checkpoint("openai-community/gpt2", "607a30d783dfa663caf39e06633721c8d4cfcd7e")


def convert(checkpoint: Checkpoint, path: Path) -> None:
    config = checkpoint.json("config.json")
    metadata = {
        "block_count": config["n_layer"],
        "context_length": config["n_positions"],
        "embedding_length": config["n_embd"],
        "feed_forward_length": 4 * config["n_embd"],
        "attention.head_count": config["n_head"],
        "attention.layer_norm_epsilon": config["layer_norm_epsilon"],
    }
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.GPT2, config["n_layer"])
    with write_gguf(path, "gpt2", metadata) as writer:
        writer.add_name(checkpoint.name)
        writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
        _add_tokenizer(writer, checkpoint, config["eos_token_id"])
        for original, stored in checkpoint.tensors():
            # This one is the causal mask.
            if original.endswith(".attn.bias"):
                continue
            stem, _, kind = original.rpartition(".")
            # The layers' matrices are stored with their inputs first.
            values = np.ascontiguousarray(stored.T) if stem.startswith("h.") else stored
            halved = values.ndim > 1 and stem != "wpe"
            writer.add_tensor(f"{names[stem]}.{kind}", values.astype(np.float16) if halved else values)


def _add_tokenizer(writer: gguf.GGUFWriter, checkpoint: Checkpoint, end: int) -> None:
    model = checkpoint.json("tokenizer.json")["model"]
    tokens = sorted(model["vocab"], key=model["vocab"].get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if index == end else gguf.TokenType.NORMAL for index in range(len(tokens))]
    )
    writer.add_token_merges(model["merges"])
    writer.add_bos_token_id(end)
    writer.add_eos_token_id(end)
