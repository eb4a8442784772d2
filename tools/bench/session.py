"""A model and a context in llama-cpp-python's libraries."""

import ctypes
import importlib
import importlib.util
import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from tools.bench.job import Job
from tools.errors import ToolError


class Session:
    def __init__(self, job: Job) -> None:
        self._api = api = _bindings()
        # This leads to the ggml that llama uses. `libggml.so` is a copy with a registry of its own.
        self._ggml = ctypes.CDLL(str(Path(str(api.__file__)).with_name("lib") / "libllama.so"))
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
        params.n_seq_max = self._sequences = job.sequences
        params.kv_unified = job.unified
        params.n_threads = params.n_threads_batch = job.threads
        params.flash_attn_type = getattr(api, f"LLAMA_FLASH_ATTN_TYPE_{job.flash_attention.upper()}")
        self._context = api.llama_init_from_model(self._model, params)
        if not self._context:
            raise ToolError(f"cannot make a context for {job.model}")
        self.vocabulary: int = api.llama_vocab_n_tokens(api.llama_model_get_vocab(self._model))
        self._memory = api.llama_get_memory(self._context)
        self._batch = api.llama_batch_init(api.llama_n_batch(self._context), 0, 1)

    def decode(self, sequences: Sequence[Sequence[int]], position: int) -> None:
        """Gives each sequence its tokens from `position` on, and waits for the logits of its last one."""
        batch, count = self._batch, 0
        for sequence, tokens in enumerate(sequences):
            for offset, token in enumerate(tokens):
                batch.token[count] = token
                batch.pos[count] = position + offset
                batch.n_seq_id[count] = 1
                batch.seq_id[count][0] = sequence
                batch.logits[count] = offset == len(tokens) - 1
                count += 1
        batch.n_tokens = count
        status = self._api.llama_decode(self._context, batch)
        if status != 0:
            raise ToolError(f"llama_decode returned {status}")
        self._api.llama_synchronize(self._context)

    def forget(self, position: int, sequence: int | None = None) -> None:
        """Drops all from `position` on, by default in every sequence. Recurrent state needs each named."""
        for each in range(self._sequences) if sequence is None else [sequence]:
            if not self._api.llama_memory_seq_rm(self._memory, each, position, -1):
                raise ToolError(f"this model cannot go back to position {position}")

    def move(self, source: int, target: int, shift: int) -> None:
        """Hands one sequence's tokens to another, `shift` positions later. Needs a unified cache."""
        self._api.llama_memory_seq_add(self._memory, source, -1, -1, shift)
        self._api.llama_memory_seq_cp(self._memory, source, target, -1, -1)
        self.forget(0, source)

    def save(self, path: str) -> None:
        if not self._api.llama_state_seq_save_file(self._context, path.encode(), 0, None, 0):
            raise ToolError(f"cannot save a sequence to {path}")

    def restore(self, path: str, sequence: int = 0) -> None:
        tokens, count = (self._api.llama_token * 1)(), ctypes.c_size_t()
        load = self._api.llama_state_seq_load_file
        if not load(self._context, path.encode(), sequence, tokens, len(tokens), ctypes.byref(count)):
            raise ToolError(f"cannot restore a sequence from {path}")

    def counters(self) -> dict[str, Any]:
        """The plug-in's counters at this moment; empty without the plug-in."""
        return dict(json.loads(self._stats())) if self._stats else {}

    def close(self) -> None:
        self._api.llama_batch_free(self._batch)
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
