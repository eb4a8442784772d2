"""Prints an answer as the README does, with the log off: MODEL LAYERS [`load` | `linger`]."""

import sys
import time
from pathlib import Path

from llama_cpp import Llama


def wait_for_a_line_on_standard_error():
    """As a server would, which does not exit to say what it has to."""
    while not Path("/proc/self/fd/2").read_text():
        time.sleep(0.05)


def main(model, layers, option=None):
    if option == "load":
        import ggml_openvino  # noqa: PLC0415

        ggml_openvino.load()
    llama = Llama(model, n_gpu_layers=int(layers), verbose=False, n_threads=2, n_threads_batch=2)
    question = {"role": "user", "content": "What is the capital of France?"}
    reply = llama.create_chat_completion([question], max_tokens=8, temperature=0)
    print(reply["choices"][0]["message"]["content"])
    llama.close()
    if option == "linger":
        wait_for_a_line_on_standard_error()


if __name__ == "__main__":
    main(*sys.argv[1:])
