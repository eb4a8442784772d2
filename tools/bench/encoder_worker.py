"""Times the encoder of a picture in xllamacpp, or whisper's in pywhispercpp. Each has a ggml of its own."""

import base64
import ctypes
import importlib
import itertools
import json
import os
import random
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from tools import deps, models
from tools.bench.job import Answer, Job, serve
from tools.errors import ToolError

_SIDE = 448
_MEL_BINS, _FRAMES = 80, 3000


def _vision(job: Job) -> Callable[[int], None]:
    """The text model is tiny, so a request's time is the encoder's."""
    xllamacpp = importlib.import_module("xllamacpp")
    params = xllamacpp.CommonParams()
    params.model.path = str(models.get("gemma3-f32"))
    params.mmproj.path = job.model
    params.n_ctx = job.context
    params.hostnames = ["127.0.0.1"]
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = job.threads
    server = xllamacpp.Server(params)

    def encode(seed: int) -> None:
        picture = f"P6 {_SIDE} {_SIDE} 255\n".encode() + random.Random(seed).randbytes(3 * _SIDE**2)
        url = f"data:image/ppm;base64,{base64.b64encode(picture).decode()}"
        message = {"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}}]}
        reply = server.handle_chat_completions(
            {"messages": [message], "max_tokens": 1, "grammar": "root ::= [a-z]+"}
        )
        if "timings" not in reply:
            raise ToolError(f"the server answered {reply}")

    return encode


def _speech(job: Job) -> Callable[[int], None]:
    [library] = deps.require("pywhispercpp").glob("pywhispercpp.libs/libwhisper-*")
    whisper = ctypes.CDLL(str(library))
    whisper.whisper_init_from_file.restype = ctypes.c_void_p
    context = ctypes.c_void_p(whisper.whisper_init_from_file(job.model.encode()))
    if not context:
        raise ToolError(f"cannot load {job.model}")
    spectrogram = [random.uniform(-1, 1) for _ in range(_MEL_BINS * _FRAMES)]
    whisper.whisper_set_mel(context, (ctypes.c_float * len(spectrogram))(*spectrogram), _FRAMES, _MEL_BINS)

    def encode(_seed: int) -> None:
        if status := whisper.whisper_encode(context, 0, job.threads):
            raise ToolError(f"whisper_encode returned {status}")

    return encode


def _work(job: Job) -> Iterator[Answer]:
    encode = {"vision": _vision, "speech": _speech}[job.kind](job)
    encode(0)
    for seed in itertools.count(1):
        started = time.monotonic()
        encode(seed)
        sample = {"prompt": job.prompt / (time.monotonic() - started)}
        stats = Path(os.environ["GGML_OPENVINO_STATS"])
        yield Answer.checked(job, sample, json.loads(stats.read_text()) if stats.exists() else {})


if __name__ == "__main__":
    serve(_work)
