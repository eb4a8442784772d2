"""Carries out a plan of `harness/library.py`, given as JSON, and leaves the logits in the working directory.

It does without NumPy, which would load an older libstdc++ than the stock libllama needs.
"""

import ctypes
import itertools
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from ctypes import POINTER, c_bool, c_char_p, c_float, c_int32, c_size_t, c_void_p
from pathlib import Path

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
            ("switches", c_bool * 4),
            ("unified", c_bool),
            TAIL,
        )

    return ContextParameters


class Batch(ctypes.Structure):
    _fields_ = (
        ("size", c_int32),
        ("tokens", POINTER(c_int32)),
        ("defaults", c_void_p * 2),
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
    "llama_get_embeddings": (c_void_p, c_void_p),
    "llama_free": (None, c_void_p),
}


def open_library(path, newer):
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
    return library


def load_model(api, path, device):
    parameters = api.llama_model_default_params()
    parameters.devices = (c_void_p * 2)(device, None)
    model = api.llama_model_load_from_file(path.encode(), parameters)
    assert model
    return model


def type_number(api, name):
    return next(number for number in itertools.count() if api.ggml_type_name(number) == name.encode())


def open_context(api, model, job):
    parameters = api.llama_context_default_params()
    parameters.context = max(1024, sum(map(sum, job["batches"])))
    parameters.sequences = max(map(len, job["batches"]))
    parameters.threads, parameters.rope_base = (2, 2), job["rope_base"]
    parameters.cache_types = tuple(type_number(api, name) for name in job["cache"])
    parameters.unified = job["unified"]
    if job["flash"] is not None:
        parameters.flash = job["flash"]
    if job["embeddings"]:
        parameters.embeddings, parameters.pooling = True, NO_POOLING
    context = api.llama_init_from_model(model, parameters)
    assert context
    return context


def make_batch(counts, tokens):
    """It has so many tokens of each sequence, and asks for the output of all."""
    owners = [ctypes.pointer(c_int32(index)) for index, count in enumerate(counts) for _ in range(count)]
    size = len(owners)
    return Batch(
        size,
        (c_int32 * size)(*itertools.islice(tokens, size)),
        sequence_counts=(c_int32 * size)(*size * [1]),
        sequences=(POINTER(c_int32) * size)(*owners),
        outputs=b"\1" * size,
    )


def steps(api, model, job, output):
    """Yields after each batch."""
    context = open_context(api, model, job)
    vocabulary = api.llama_vocab_n_tokens(api.llama_model_get_vocab(model))
    tokens = (number % vocabulary for number in itertools.count(len(job["batches"]), 7919))
    if job["embeddings"]:
        read, width = api.llama_get_embeddings, api.llama_model_n_embd_out(model)
    else:
        read, width = api.llama_get_logits, vocabulary

    if api.llama_model_has_encoder(model):
        assert api.llama_encode(context, make_batch(job["batches"][0], tokens)) == 0
    with output.open("wb") as file:
        for counts in job["batches"]:
            assert api.llama_decode(context, make_batch(counts, tokens)) == 0
            file.write(ctypes.string_at(read(context), 4 * sum(counts) * width))
            yield
    api.llama_free(context)


def main(library, newer, plugin, device, stages, threads):
    api = open_library(library, newer)
    if plugin:
        assert api.ggml_backend_load(plugin.encode())
    for number, stage in enumerate(stages):
        paths = dict.fromkeys(job["model"] for job in stage)
        models = {
            path: load_model(api, path, api.ggml_backend_dev_by_name(device.encode())) for path in paths
        }
        contexts = [
            steps(api, models[job["model"]], job, Path(f"logits-{number}-{index}"))
            for index, job in enumerate(stage)
        ]
        if threads:
            with ThreadPoolExecutor(len(contexts)) as pool:
                list(pool.map(list, contexts))
        else:
            list(itertools.zip_longest(*contexts))
        for model in models.values():
            api.llama_model_free(model)


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
