"""Declares libllama for ctypes, for the scripts beside it that drive the library in a process of their own.

It does without NumPy, as they must, since that would load an older libstdc++ than the stock libllama needs.
"""

import ctypes
import itertools
from ctypes import POINTER, c_bool, c_char_p, c_float, c_int32, c_size_t, c_void_p

# The two structures of parameters travel on the stack, so a tail that is too long does no harm.
TAIL = ("tail", c_void_p * 32)
NO_POOLING = 0


class ModelParameters(ctypes.Structure):
    _fields_ = (("devices", POINTER(c_void_p)), TAIL)


def context_parameters(newer):
    class ContextParameters(ctypes.Structure):
        _fields_ = (
            *((name, c_int32) for name in ("context", "batch", "ubatch", "sequences", "snapshots")),
            ("output_limits", c_int32 * (2 if newer else 0)),
            ("threads", c_int32 * 2),
            *((name, c_int32) for name in ("kind", "rope_scaling", "pooling", "attention", "flash")),
            ("rope_base", c_float),
            ("rope_and_yarn", c_float * 6),
            ("defragmentation", c_float * (0 if newer else 1)),
            ("evaluation_callback", c_void_p * 2),
            ("cache_types", c_int32 * 2),
            ("expert_cache", c_size_t * (2 if newer else 0)),
            ("abort_callback", c_void_p * 2),
            ("embeddings", c_bool),
            ("switches", c_bool * 3),
            ("full_window", c_bool),
            ("unified", c_bool),
            TAIL,
        )

    return ContextParameters


class Batch(ctypes.Structure):
    _fields_ = (
        ("size", c_int32),
        ("tokens", POINTER(c_int32)),
        ("embeddings", c_void_p),
        ("positions", POINTER(c_int32)),
        ("sequence_counts", POINTER(c_int32)),
        ("sequences", POINTER(POINTER(c_int32))),
        ("outputs", c_char_p),
    )


SIGNATURES = {
    "ggml_type_name": (c_char_p, c_int32),
    "ggml_backend_load": (c_void_p, c_char_p),
    "ggml_backend_dev_by_name": (c_void_p, c_char_p),
    "llama_model_default_params": (ModelParameters,),
    "llama_model_load_from_file": (c_void_p, c_char_p, ModelParameters),
    "llama_model_get_vocab": (c_void_p, c_void_p),
    "llama_vocab_n_tokens": (c_int32, c_void_p),
    "llama_model_free": (None, c_void_p),
    "llama_model_has_encoder": (c_bool, c_void_p),
    "llama_model_n_embd_out": (c_int32, c_void_p),
    "llama_encode": (c_int32, c_void_p, Batch),
    "llama_decode": (c_int32, c_void_p, Batch),
    "llama_get_logits": (c_void_p, c_void_p),
    "llama_get_logits_ith": (c_void_p, c_void_p, c_int32),
    "llama_get_embeddings": (c_void_p, c_void_p),
    "llama_get_memory": (c_void_p, c_void_p),
    "llama_memory_clear": (None, c_void_p, c_bool),
    "llama_memory_seq_rm": (c_bool, c_void_p, *3 * [c_int32]),
    "llama_memory_seq_cp": (None, c_void_p, *4 * [c_int32]),
    "llama_memory_seq_add": (None, c_void_p, *4 * [c_int32]),
    "llama_memory_seq_pos_max": (c_int32, c_void_p, c_int32),
    "llama_state_get_size": (c_size_t, c_void_p),
    "llama_state_get_data": (c_size_t, c_void_p, c_char_p, c_size_t),
    "llama_state_set_data": (c_size_t, c_void_p, c_char_p, c_size_t),
    "llama_state_seq_get_size": (c_size_t, c_void_p, c_int32),
    "llama_state_seq_get_data": (c_size_t, c_void_p, c_char_p, c_size_t, c_int32),
    "llama_state_seq_set_data": (c_size_t, c_void_p, c_char_p, c_size_t, c_int32),
    "llama_free": (None, c_void_p),
}


def open_library(path, newer, plugin=None):
    library = ctypes.CDLL(path)
    parameters = context_parameters(newer)
    signatures = SIGNATURES | {
        "llama_context_default_params": (parameters,),
        "llama_init_from_model": (c_void_p, c_void_p, parameters),
    }
    for name, (result, *arguments) in signatures.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    library.llama_backend_init()
    if plugin:
        assert library.ggml_backend_load(plugin.encode())
    return library


def load_model(api, path, device):
    """It goes to the device of that name, or to ggml's CPU backend if there is none."""
    parameters = api.llama_model_default_params()
    parameters.devices = (c_void_p * 2)(api.ggml_backend_dev_by_name(device.encode()), None)
    model = api.llama_model_load_from_file(path.encode(), parameters)
    assert model
    return model


def vocabulary_size(api, model):
    return api.llama_vocab_n_tokens(api.llama_model_get_vocab(model))


def type_number(api, name):
    return next(number for number in itertools.count() if api.ggml_type_name(number) == name.encode())


def open_context(api, model, cache=("f16", "f16"), **fields):
    """`cache` names the types of keys and values. `fields` are those of `ContextParameters`.

    A field that is None keeps its default.
    """
    parameters = api.llama_context_default_params()
    parameters.threads = (2, 2)
    parameters.cache_types = tuple(type_number(api, name) for name in cache)
    for name, value in fields.items():
        assert hasattr(parameters, name), f"a context has no parameter {name}"
        if value is not None:
            setattr(parameters, name, value)
    context = api.llama_init_from_model(model, parameters)
    assert context
    return context


def make_batch(tokens, sequences, positions=None, outputs=None):
    """Each list has an item per token. By default, tokens continue their sequences and have outputs."""
    size = len(tokens)
    owners = [ctypes.pointer(c_int32(sequence)) for sequence in sequences]
    return Batch(
        size,
        (c_int32 * size)(*tokens),
        positions=None if positions is None else (c_int32 * size)(*positions),
        sequence_counts=(c_int32 * size)(*size * [1]),
        sequences=(POINTER(c_int32) * size)(*owners),
        outputs=bytes(size * [True] if outputs is None else outputs),
    )
