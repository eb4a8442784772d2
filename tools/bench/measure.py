"""Takes one sample of a workload on a peer, in fresh processes."""

import dataclasses
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from tools import models
from tools.bench.job import Job, Sample
from tools.bench.peers import Peer
from tools.bench.rows import Workload
from tools.errors import ToolError
from tools.paths import ROOT


def measure(workload: Workload, peer: Peer, threads: int) -> Iterator[tuple[str, Sample]]:
    """Yields a sample for each of the peer's flash-attention settings."""
    model = models.get(workload.model)
    for flash_attention in peer.flash_attention:
        job = Job(
            kind=workload.kind,
            model=str(model),
            prompt=workload.prompt,
            generate=workload.generate,
            context=workload.context,
            threads=threads,
            flash_attention=flash_attention,
            device=peer.device,
            plugin=str(peer.plugin) if peer.plugin else None,
        )
        _bring_into_page_cache(model)
        yield flash_attention, _starts(job, peer) if job.kind == "start" else _work(job, peer, cache=None)


def _starts(job: Job, peer: Peer) -> Sample:
    """Cold and warm speak of the model cache; the GGUF is in the page cache for both."""
    with tempfile.TemporaryDirectory() as folder:
        cache = Path(folder)
        cold = _work(job, peer, cache)
        size = sum(file.stat().st_size for file in cache.rglob("*") if file.is_file())
        warm = _work(job, peer, cache)
    if warm.get("compiles"):
        raise ToolError(f"{peer.name} compiled again on a warm start")
    sample = {"cold": cold["first_token"], "warm": warm["first_token"]}
    return sample if peer.uncached is None else sample | {"cache": size / 1e6}


def _work(job: Job, peer: Peer, cache: Path | None) -> Sample:
    environment = peer.environment(cache)
    with tempfile.NamedTemporaryFile() as result:
        command = [
            sys.executable,
            "-m",
            "tools.bench.worker",
            json.dumps(dataclasses.asdict(job)),
            result.name,
        ]
        started = time.monotonic()
        done = subprocess.run(
            command, cwd=ROOT, env=environment, capture_output=True, errors="replace", check=False
        )
        if done.returncode != 0:
            tail = "\n".join(done.stderr.splitlines()[-10:])
            raise ToolError(f"{peer.name} ended with status {done.returncode} on {job.model}:\n{tail}")
        sample: Sample = json.load(result)
    if "first_token_at" in sample:
        sample["first_token"] = sample.pop("first_token_at") - started
    return sample


def _bring_into_page_cache(path: Path) -> None:
    with path.open("rb") as file:
        while file.read(1 << 20):
            pass
