"""The least that a workload asks of the machine, from the sizes in its GGUF."""

import ctypes
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tools import deps, models
from tools.bench.rows import Workload
from tools.errors import ToolError

_F16_SIZE = 2


@dataclass(frozen=True)
class Cost:
    # For each generated token: the weights and the KV cache that a step reads, over its sequences.
    read_bytes: float
    # For each token of a prompt, in products with weights. Attention is not counted.
    multiply_adds: float


class _Options(ctypes.Structure):
    _fields_ = (("no_alloc", ctypes.c_bool), ("context", ctypes.c_void_p))


class _Header:
    """Read by ggml, since the `gguf` package spends many seconds on a large vocabulary."""

    def __init__(self, path: Path, library: Path) -> None:
        self._ggml = ctypes.CDLL(str(library))
        file = self._call(ctypes.c_void_p, "gguf_init_from_file", bytes(path), _Options(True, None))
        if not file:
            raise ToolError(f"cannot read {path}")
        self._file = ctypes.c_void_p(file)

    def number(self, key: str) -> int | None:
        architecture = self._ask(ctypes.c_char_p, "get_val_str", self._find(b"general.architecture"))
        index = self._find(architecture + b"." + key.encode())
        return None if index.value < 0 else int(self._ask(ctypes.c_uint32, "get_val_u32", index))

    def tensors(self) -> dict[str, tuple[int, int]]:
        """Bytes and elements, by name."""
        tensors = {}
        for index in map(ctypes.c_int64, range(self._ask(ctypes.c_int64, "get_n_tensors"))):
            kind = self._ask(ctypes.c_int, "get_tensor_type", index)
            size = self._ask(ctypes.c_size_t, "get_tensor_size", index)
            blocks = size // self._call(ctypes.c_size_t, "ggml_type_size", kind)
            name = self._ask(ctypes.c_char_p, "get_tensor_name", index).decode()
            tensors[name] = size, blocks * self._call(ctypes.c_int64, "ggml_blck_size", kind)
        return tensors

    def close(self) -> None:
        self._ask(None, "free")

    def _find(self, key: bytes) -> ctypes.c_int64:
        return ctypes.c_int64(self._ask(ctypes.c_int64, "find_key", key))

    def _ask(self, result: type | None, name: str, *arguments: object) -> Any:  # noqa: ANN401
        return self._call(result, f"gguf_{name}", self._file, *arguments)

    def _call(self, result: type | None, name: str, *arguments: object) -> Any:  # noqa: ANN401
        function = self._ggml[name]
        function.restype = result
        return function(*arguments)


def cost_of(workload: Workload) -> Cost:
    """Holds for a model whose layers all attend alike. Recurrent state is not counted."""
    if workload.kind != "throughput":
        return Cost(0, 0)
    path = models.get(workload.model)
    header = _Header(path, deps.require("llama-cpp-python") / "llama_cpp/lib/libggml-base.so.1")
    tensors = header.tensors()
    layers, width, experts, used = (
        header.number(key) or 1
        for key in ("block_count", "embedding_length", "expert_count", "expert_used_count")
    )
    header.close()

    read = float(tensors.get("output.weight", tensors["token_embd.weight"])[0])
    multiply_adds = 0.0
    for name, (size, elements) in tensors.items():
        if name.startswith("blk."):
            part = used / experts if "_exps" in name else 1
            read += part * size
            # Only a prompt's last token passes the last feed-forward block and the output.
            if not name.startswith(f"blk.{layers - 1}.ffn_"):
                multiply_adds += part * elements

    kv_rows = sum(count for name, (_, count) in tensors.items() if name.endswith(("_k.weight", "_v.weight")))
    kv_token = kv_rows // width * _F16_SIZE
    mean_depth = workload.depth + workload.prompt + workload.generate / 2
    return Cost(
        read_bytes=read / workload.sequences + mean_depth * kv_token,
        multiply_adds=multiply_adds,
    )
