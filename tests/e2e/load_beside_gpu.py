"""Loads a model in llama-cpp-python beside a copy of its CPU device that passes for a GPU: MODEL TYPE."""

import ctypes
import sys

import llama_cpp

# The slots of ggml's private structure of a device, which has fewer than this many words.
GET_NAME, GET_TYPE, WORDS = 0, 3, 24
TYPES = {"discrete": 1, "integrated": 2}


def main(model, kind):
    ggml = llama_cpp.llama_cpp._lib
    llama_cpp.llama_backend_init()
    ggml.ggml_backend_dev_by_type.restype = ctypes.c_void_p
    words = ctypes.c_void_p * WORDS
    device = words.from_buffer_copy(words.from_address(ggml.ggml_backend_dev_by_type(0)))
    name = ctypes.create_string_buffer(b"GPU0")
    functions = {
        GET_NAME: ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)(lambda _: ctypes.addressof(name)),
        GET_TYPE: ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(lambda _: TYPES[kind]),
    }
    for slot, function in functions.items():
        device[slot] = ctypes.cast(function, ctypes.c_void_p).value
    ggml.ggml_backend_device_register(device)
    parameters = llama_cpp.llama_model_default_params()
    parameters.n_gpu_layers = 99
    assert llama_cpp.llama_model_load_from_file(model.encode(), parameters)


if __name__ == "__main__":
    main(*sys.argv[1:])
