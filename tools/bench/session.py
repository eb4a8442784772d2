"""A model and a context in llama-cpp-python's libraries."""

import ctypes
import importlib
import importlib.util
import json
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from tools.bench.job import Job
from tools.errors import ToolError

_F16_SIZE = 2


class Session:
    def __init__(self, job: Job) -> None:
        self._api = api = _bindings()
        # `libggml.so` is a copy with a registry of its own, which llama never looks at.
        self._ggml = ctypes.CDLL(str(Path(str(api.__file__)).with_name("lib") / "libggml.so.0"))
        self._stats = self._load_plugin(job.plugin) if job.plugin else None
        api.llama_backend_init()
        if job.device and not self._call("ggml_backend_dev_by_name", job.device.encode()):
            raise ToolError(f"the host has no device {job.device}")

        model_params = api.llama_model_default_params()
        model_params.n_gpu_layers = -1 if job.device else 0
        self._model = api.llama_model_load_from_file(job.model.encode(), model_params)
        if not self._model:
            raise ToolError(f"cannot load {job.model}")

        params = api.llama_context_default_params()
        params.n_ctx = job.context
        params.n_threads = params.n_threads_batch = job.threads
        params.flash_attn_type = getattr(api, f"LLAMA_FLASH_ATTN_TYPE_{job.flash_attention.upper()}")
        self._context = api.llama_init_from_model(self._model, params)
        if not self._context:
            raise ToolError(f"cannot make a context for {job.model}")
        self.vocabulary: int = api.llama_vocab_n_tokens(api.llama_model_get_vocab(self._model))

    def decode(self, tokens: list[int]) -> None:
        """Appends to the sequence, and waits for the last token's logits."""
        array = (self._api.llama_token * len(tokens))(*tokens)
        status = self._api.llama_decode(self._context, self._api.llama_batch_get_one(array, len(tokens)))
        if status != 0:
            raise ToolError(f"llama_decode returned {status}")
        self._api.llama_synchronize(self._context)

    def rewind(self) -> None:
        self._api.llama_memory_clear(self._api.llama_get_memory(self._context), False)

    def counters(self) -> dict[str, Any]:
        """The plug-in's counters at this moment; empty without the plug-in."""
        return dict(json.loads(self._stats())) if self._stats else {}

    def kv_bytes(self) -> int:
        """Holds for a model whose layers all attend alike, with heads that add up to its width."""
        api, model = self._api, self._model
        row = (
            api.llama_model_n_embd(model) // api.llama_model_n_head(model) * api.llama_model_n_head_kv(model)
        )
        return int(2 * api.llama_model_n_layer(model) * api.llama_n_ctx(self._context) * row * _F16_SIZE)

    def close(self) -> None:
        self._api.llama_free(self._context)
        self._api.llama_model_free(self._model)

    def _load_plugin(self, path: str) -> Callable[[], bytes]:
        registry = self._call("ggml_backend_load", path.encode())
        if not registry:
            raise ToolError(f"the host cannot load {path}")
        name = "ggml_backend_openvino_stats"
        stats = self._call("ggml_backend_reg_get_proc_address", ctypes.c_void_p(registry), name.encode())
        if not stats:
            raise ToolError(f"{path} offers no {name}")
        return ctypes.CFUNCTYPE(ctypes.c_char_p)(stats)

    def _call(self, name: str, *arguments: object) -> int | None:
        function = self._ggml[name]
        function.restype = ctypes.c_void_p
        pointer: int | None = function(*arguments)
        return pointer


def _bindings() -> ModuleType:
    """The bare C bindings. The package's `__init__` would add NumPy and Jinja to every start and peak."""
    package = importlib.util.find_spec("llama_cpp")
    if package is None:
        raise ToolError("llama_cpp is not on PYTHONPATH")
    sys.modules["llama_cpp"] = importlib.util.module_from_spec(package)
    return importlib.import_module("llama_cpp.llama_cpp")
