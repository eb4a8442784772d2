"""Uses two packages that each have their own ggml, one after the other and back: LLAMA WHISPER SPEECH.

Prints what each said, and how many graphs the plug-in ran for it.
"""

import json
import os
import sys
import wave
from pathlib import Path

import llama_cpp
import numpy as np
from pywhispercpp.model import Model

WHISPER_RATE = 16000


def graphs_run():
    stats = Path(os.environ["GGML_OPENVINO_STATS"])
    return json.loads(stats.read_text())["graphs_run"] if stats.exists() else 0


def ask(model):
    llama = llama_cpp.Llama(model, n_gpu_layers=-1, verbose=False, n_threads=2, n_threads_batch=2)
    text = llama("The capital of France is", max_tokens=2, temperature=0)["choices"][0]["text"]
    llama.close()
    return text


def transcribe(model, speech):
    with wave.open(speech) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), np.int16) / 32768
        times = np.arange(0, len(samples), file.getframerate() / WHISPER_RATE)
    audio = np.interp(times, np.arange(len(samples)), samples).astype(np.float32)
    return " ".join(segment.text for segment in Model(model, n_threads=2).transcribe(audio))


def main(llama, whisper, speech):
    turns = []
    for turn in (lambda: ask(llama), lambda: transcribe(whisper, speech), lambda: ask(llama)):
        before = graphs_run()
        turns.append({"text": turn(), "graphs": graphs_run() - before})
    print(json.dumps(turns))


if __name__ == "__main__":
    main(*sys.argv[1:])
