"""Carries out a plan of `harness/library.py`, given as JSON, and leaves the logits in the working directory.

It does without NumPy, which would load an older libstdc++ than the stock libllama needs.
"""

import ctypes
import itertools
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from ctypes import c_char_p, c_float, c_int32, c_void_p
from pathlib import Path

# The two structures of parameters travel on the stack, so a tail that is too long does no harm.
TAIL = ("tail", c_void_p * 32)


class ModelParameters(ctypes.Structure):
    _fields_ = (("devices", ctypes.POINTER(c_void_p)), TAIL)


def context_parameters(newer):
    class ContextParameters(ctypes.Structure):
        _fields_ = (
            *((name, c_int32) for name in ("context", "batch", "ubatch", "sequences", "snapshots")),
            ("output_limits", c_int32 * (2 if newer else 0)),
            ("threads", c_int32 * 2),
            ("enums", c_int32 * 4),
            ("flash", c_int32),
            ("rope_base", c_float),
            TAIL,
        )

    return ContextParameters


class Batch(ctypes.Structure):
    _fields_ = (
        ("size", c_int32),
        ("tokens", ctypes.POINTER(c_int32)),
        ("defaults", c_void_p * 4),
        ("outputs", c_char_p),
    )


SIGNATURES = {
    "ggml_backend_load": (c_void_p, c_char_p),
    "ggml_backend_dev_by_name": (c_void_p, c_char_p),
    "llama_model_default_params": (ModelParameters,),
    "llama_model_load_from_file": (c_void_p, c_char_p, ModelParameters),
    "llama_model_get_vocab": (c_void_p, c_void_p),
    "llama_vocab_n_tokens": (c_int32, c_void_p),
    "llama_model_free": (None, c_void_p),
    "llama_model_has_encoder": (ctypes.c_bool, c_void_p),
    "llama_encode": (c_int32, c_void_p, Batch),
    "llama_decode": (c_int32, c_void_p, Batch),
    "llama_get_logits": (c_void_p, c_void_p),
    "llama_free": (None, c_void_p),
}


def open_library(folder, newer):
    library = ctypes.CDLL(f"{folder}/libllama.so.0")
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


def steps(api, model, job, output):
    """Yields after each batch."""
    parameters = api.llama_context_default_params()
    parameters.context = max(1024, sum(job["sizes"]))
    parameters.threads, parameters.rope_base = (2, 2), job["rope_base"]
    if job["flash"] is not None:
        parameters.flash = job["flash"]
    context = api.llama_init_from_model(model, parameters)
    assert context
    vocabulary = api.llama_vocab_n_tokens(api.llama_model_get_vocab(model))
    tokens = (number % vocabulary for number in itertools.count(len(job["sizes"]), 7919))

    def batch(size):
        return Batch(size, (c_int32 * size)(*itertools.islice(tokens, size)), outputs=b"\1" * size)

    if api.llama_model_has_encoder(model):
        assert api.llama_encode(context, batch(job["sizes"][0])) == 0
    with output.open("wb") as file:
        for size in job["sizes"]:
            assert api.llama_decode(context, batch(size)) == 0
            file.write(ctypes.string_at(api.llama_get_logits(context), 4 * size * vocabulary))
            yield
    api.llama_free(context)


def main(libraries, newer, plugin, device, stages, threads):
    api = open_library(libraries, newer)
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
