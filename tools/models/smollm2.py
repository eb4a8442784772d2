"""Converts SmolLM2-135M-Instruct from Hugging Face's files to an F16 GGUF."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from tools.errors import ToolError
from tools.models.writer import write_gguf
from tools.paths import DEPS

_REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
_REVISION = "12fd25f77366fa6b3b4b768ec3050bf629380bac"


def convert(path: Path) -> None:
    config = _json("config.json")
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
        writer.add_name(_REPOSITORY.partition("/")[2])
        writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
        _add_tokenizer(writer, config)
        for original, stored in _bf16_tensors(_download("model.safetensors")):
            name = names[original.removesuffix(".weight")]
            role = name.rpartition(".")[2]
            values = interleave_halves(stored, heads[role]) if role in heads else stored
            writer.add_tensor(f"{name}.weight", values.astype(np.float16) if values.ndim > 1 else values)


def interleave_halves(weight: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """Hugging Face's RoPE pairs row i of a head with row i + half; llama.cpp's pairs neighbours."""
    return weight.reshape(heads, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)


def _add_tokenizer(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    tokenizer = _json("tokenizer.json")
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
    writer.add_chat_template(_json("tokenizer_config.json")["chat_template"])


def _bf16_tensors(path: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    """Reads safetensors: a u64 size, a JSON header of that size, the data. NumPy has no BF16."""
    content = path.read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:start])
    header.pop("__metadata__", None)
    for name, entry in header.items():
        begin, end = entry["data_offsets"]
        halves = np.frombuffer(content, np.uint16, count=(end - begin) // 2, offset=start + begin)
        yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def _json(name: str) -> dict[str, Any]:
    return dict(json.loads(_download(name).read_bytes()))


def _download(name: str) -> Path:
    # Slow to import, and needed once per work tree.
    from huggingface_hub import hf_hub_download  # noqa: PLC0415

    try:
        return Path(hf_hub_download(_REPOSITORY, name, revision=_REVISION, cache_dir=DEPS / "huggingface"))
    except OSError as error:
        raise ToolError(f"cannot download {name} of {_REPOSITORY}: {error}") from error
