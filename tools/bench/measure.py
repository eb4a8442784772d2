"""Takes one sample of a workload on a peer, in fresh processes."""

import dataclasses
import json
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from tools import models
from tools.bench.job import Answer, Job, Sample
from tools.bench.peers import BASELINE, Mode, Peer
from tools.bench.rows import Workload
from tools.errors import ToolError
from tools.paths import ROOT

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
            device=peer.device,
            plugin=str(peer.plugin) if peer.plugin else None,
        )
        if job.depth and peer.worker == BASELINE.worker and not mode.stateful:
            job = dataclasses.replace(job, state=self._state(job))
        _bring_into_page_cache(model)
        return self._starts(job, peer, mode) if job.kind == "start" else self._work(job, peer, mode)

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
        environment = peer.environment(mode, job.cache, avx2=self.avx2)
        with tempfile.NamedTemporaryFile() as result:
            command = [sys.executable, "-m", f"tools.bench.{peer.worker}", json.dumps(vars(job)), result.name]
            started = time.monotonic()
            done = subprocess.run(
                command, cwd=ROOT, env=environment, capture_output=True, errors="replace", check=False
            )
            if done.returncode != 0:
                tail = "\n".join(done.stderr.strip().splitlines()[-10:])
                raise ToolError(f"it ended with status {done.returncode}:\n{tail}")
            answer = Answer(**json.load(result))
        if job.plugin:
            self.instruction_sets.add(answer.instruction_set or "unknown")
        sample = answer.sample
        if "first_token_at" in sample:
            sample["first_token"] = sample.pop("first_token_at") - started
        return sample


def _bring_into_page_cache(path: Path) -> None:
    with path.open("rb") as file:
        while file.read(1 << 20):
            pass
