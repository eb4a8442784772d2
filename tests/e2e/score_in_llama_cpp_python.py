"""Saves a text's logits as a user of llama-cpp-python would get them: MODEL TEXT OUTPUT [PLUGIN]."""

import ctypes
import sys
from pathlib import Path

import llama_cpp
import numpy as np

PROMPT = 96
SINGLE = 32


def main(model, text, output, plugin=None):
    if plugin:
        ggml = ctypes.CDLL(llama_cpp.llama_cpp._lib._name)
        ggml.ggml_backend_load.restype = ctypes.c_void_p
        assert ggml.ggml_backend_load(plugin.encode())
    llama = llama_cpp.Llama(model, n_gpu_layers=-1, logits_all=True)
    tokens = llama.tokenize(Path(text).read_bytes())[: PROMPT + SINGLE]
    llama.eval(tokens[:PROMPT])
    for token in tokens[PROMPT:]:
        llama.eval([token])
    np.save(output, llama.logits_to_logprobs(llama.scores[len(tokens) // 2 : len(tokens)]))
    llama.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
