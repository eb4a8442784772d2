"""Prints the names of the devices and saves some logits, from a host that knows nothing of the plug-in.

Arguments: MODEL OUTPUT [`load` | RPC endpoints]. With `load`, it calls the Python module first.
"""

import ctypes
import sys

import llama_cpp
import numpy as np


def use_only_servers(ggml, endpoints):
    """The build that has RPC has the in-tree backend too, which would take a share of the layers."""
    ggml.ggml_backend_reg_by_name.restype = ctypes.c_void_p
    ggml.ggml_backend_unload(ctypes.c_void_p(ggml.ggml_backend_reg_by_name(b"OPENVINO")))
    ggml.ggml_backend_rpc_add_server.restype = ctypes.c_void_p
    for endpoint in endpoints:
        ggml.ggml_backend_register(ctypes.c_void_p(ggml.ggml_backend_rpc_add_server(endpoint.encode())))


def main(model, output, *options):
    ggml = ctypes.CDLL(llama_cpp.llama_cpp._lib._name)
    if options == ("load",):
        import ggml_openvino  # noqa: PLC0415

        ggml_openvino.load()
        ggml_openvino.load()
    elif options:
        use_only_servers(ggml, options)

    # The in-tree backend needs flash attention.
    llama = llama_cpp.Llama(
        model, n_gpu_layers=-1, flash_attn=True, logits_all=True, n_threads=2, n_threads_batch=2
    )
    tokens = list(range(40, 100))
    llama.eval(tokens[:48])
    for token in tokens[48:]:
        llama.eval([token])
    np.save(output, llama.logits_to_logprobs(llama.scores[: len(tokens)]))
    llama.close()

    ggml.ggml_backend_dev_get.restype = ctypes.c_void_p
    ggml.ggml_backend_dev_name.restype = ctypes.c_char_p
    for index in range(ggml.ggml_backend_dev_count()):
        device = ctypes.c_void_p(ggml.ggml_backend_dev_get(ctypes.c_size_t(index)))
        print(ggml.ggml_backend_dev_name(device).decode())


if __name__ == "__main__":
    main(*sys.argv[1:])
