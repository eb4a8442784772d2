"""Sets a peer up for a workload, so that it can be asked for samples."""

import dataclasses
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tools import deps, llama, models
from tools.bench import llama_bench, worker
from tools.bench.job import Job, Sample
from tools.bench.peers import BASELINE, Mode, Peer
from tools.bench.rows import Workload
from tools.errors import ToolError
from tools.paths import BUILD

Sampler = Callable[[], Sample]

# The packages whose ggml runs an encoder.
ENCODER_HOSTS = {"vision": "xllamacpp", "speech": "pywhispercpp"}
# A slow peer generates this many times fewer tokens.
SHORTENING = 4


@dataclass
class Meter:
    threads: int
    # Holds the saved sequences, each of which is made once.
    scratch: Path
    avx2: bool = False
    # What the plug-in has said of its kernels.
    instruction_sets: set[str] = field(default_factory=set)

    def measure(self, workload: Workload, peer: Peer, mode: Mode) -> Sample:
        with self.sampler(workload, peer, mode) as take:
            return take()

    @contextmanager
    def sampler(self, workload: Workload, peer: Peer, mode: Mode) -> Iterator[Sampler]:
        if mode.stateful and workload.sequences > 1:
            raise ToolError("this mode has only one sequence")
        model = models.get(workload.model)
        job = Job(
            kind=workload.kind,
            model=str(model),
            depth=workload.depth,
            warm_up=workload.warm_up,
            prompt=workload.prompt,
            generate=workload.generate // SHORTENING if peer.slow else workload.generate,
            sequences=workload.sequences,
            context=workload.context,
            threads=self.threads,
            flash_attention=mode.flash_attention,
            unified=mode.unified,
            batch=workload.batch,
            device=peer.device,
            plugin=str(peer.plugin) if peer.plugin else None,
        )
        if job.depth and peer.worker == BASELINE.worker and not mode.stateful and not mode.command:
            job = dataclasses.replace(job, state=self._state(job))
        _bring_into_page_cache(model)
        if mode.command:
            yield partial(llama_bench.sample, mode.command, job)
        elif job.kind == "start":
            yield partial(self._starts, job, peer, mode)
        else:
            with self._worker(job, peer, mode) as take:
                yield take

    def _state(self, job: Job) -> str:
        """Without flash attention the cache has another layout."""
        mode = Mode("state", "disabled" if job.flash_attention == "disabled" else "enabled")
        path = self.scratch / f"{Path(job.model).stem}-{job.depth}-{mode.flash_attention}"
        if not path.exists():
            making = dataclasses.replace(
                job, flash_attention=mode.flash_attention, device=None, plugin=None, state=f"{path}.partial"
            )
            self._work(making, dataclasses.replace(BASELINE, worker="state_worker"), mode)
            Path(f"{path}.partial").rename(path)
        return str(path)

    def _starts(self, job: Job, peer: Peer, mode: Mode) -> Sample:
        """Cold and warm speak of the model cache; the GGUF is in the page cache for both."""
        if peer.uncached is None:
            return dict.fromkeys(("cold", "warm"), self._work(job, peer, mode)["first_token"])
        with tempfile.TemporaryDirectory(dir=self.scratch) as cache:
            job = dataclasses.replace(job, cache=cache)
            cold = self._work(job, peer, mode)
            size = sum(file.lstat().st_size for file in Path(cache).rglob("*") if file.is_file())
            warm = self._work(job, peer, mode)
        if warm.get("compiles"):
            raise ToolError("it compiled again on a warm start")
        return {"cold": cold["first_token"], "warm": warm["first_token"], "cache": size / 1e6}

    def _work(self, job: Job, peer: Peer, mode: Mode) -> Sample:
        with self._worker(job, peer, mode) as take:
            return take()

    @contextmanager
    def _worker(self, job: Job, peer: Peer, mode: Mode) -> Iterator[Sampler]:
        module, wrapper = peer.worker, []
        environment = peer.environment(mode, job.cache, avx2=self.avx2)
        if job.kind in ENCODER_HOSTS:
            module = "encoder_worker"
            wrapper = [str(BUILD / "ggml-openvino"), "run", "--"] if job.plugin else []
            environment["PYTHONPATH"] = str(deps.require(ENCODER_HOSTS[job.kind]))
            environment |= llama.plugin_variables(
                {"STATS": str(self.scratch / f"{peer.name}-{job.kind}.json")}
            )
        started = time.monotonic()

        with worker.running(module, job, environment, wrapper) as ask:

            def take() -> Sample:
                answer = ask()
                if job.plugin:
                    self.instruction_sets.add(answer.instruction_set or "unknown")
                if "first_token_at" in answer.sample:
                    answer.sample["first_token"] = answer.sample.pop("first_token_at") - started
                return answer.sample

            yield take


def _bring_into_page_cache(path: Path) -> None:
    with path.open("rb") as file:
        while file.read(1 << 20):
            pass
