"""Does one job in OpenVINO GenAI, which converts the GGUF as it loads it."""

import importlib
import itertools
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from tools.bench.job import Answer, Job, Sample, serve
from tools.errors import ToolError

_WARM_UP_STEPS = 2
# No model of the benchmark has fewer tokens, and a dense model's speed does not depend on which it gets.
_VOCABULARY = 32768

# They are installed outside the virtual environment, where a type checker does not look.
_openvino = importlib.import_module("openvino")
_genai = importlib.import_module("openvino_genai")


class _Pipeline:
    def __init__(self, job: Job) -> None:
        properties: dict[str, Any] = {"INFERENCE_NUM_THREADS": job.threads}
        source = Path(job.model)
        if job.cache:
            # A cold start leaves the converted model beside the GGUF, and a warm one starts from that.
            cache = Path(job.cache)
            properties["CACHE_DIR"] = str(cache / "compiled")
            if converted := next(cache.rglob("openvino_model.xml"), None):
                source = converted.parent
            else:
                source = cache / source.name
                source.symlink_to(job.model)
                properties["enable_save_ov_model"] = True
        self._job = job
        try:
            self._pipeline = _genai.LLMPipeline(source, "CPU", **properties)
        except (IndexError, RuntimeError) as error:
            raise ToolError(f"GenAI cannot load {source.name}: {error}") from error

    def time(self, prompt: int, steps: int, phase: int) -> Sample:
        """The job's depth leads every prompt. After the first call it comes from the prefix cache."""
        job = self._job
        parts = job.tokens(job.depth, 0, _VOCABULARY), job.tokens(prompt, phase, _VOCABULARY)
        tokens = np.hstack([np.array(part, np.int64) for part in parts])
        inputs = _genai.TokenizedInputs(_openvino.Tensor(tokens), _openvino.Tensor(np.ones_like(tokens)))
        metrics = self._pipeline.generate(inputs, max_new_tokens=steps + 1, ignore_eos=True).perf_metrics
        sample = {"prompt": 1000 * job.sequences * prompt / metrics.get_ttft().mean}
        if steps:
            milliseconds = metrics.raw_metrics.m_new_token_times
            sample["generation"] = 1000 * job.sequences * steps / (max(milliseconds) - min(milliseconds))
        return sample


def _work(job: Job) -> Iterator[Answer]:
    pipeline = _Pipeline(job)
    if job.kind == "start":
        pipeline.time(job.prompt, 0, phase=1)
        yield Answer({"first_token_at": time.monotonic()})
        return
    pipeline.time(job.warm_up, _WARM_UP_STEPS, phase=1)
    for phase in itertools.count(2):
        yield Answer(pipeline.time(job.prompt, job.generate, phase))


if __name__ == "__main__":
    serve(_work)
