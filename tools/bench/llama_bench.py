"""Takes a sample with any program that has llama-bench's flags and prints its JSON."""

import json
import subprocess
from collections.abc import Sequence

from tools import llama
from tools.bench.job import Job, Sample
from tools.errors import ToolError


def sample(command: Sequence[str], job: Job) -> Sample:
    if job.kind != "throughput" or job.sequences > 1:
        raise ToolError("llama-bench times only the throughput of one sequence")
    prompts = {size: metric for metric, size in (("prompt", job.prompt), ("batch", job.batch)) if size > 1}
    tests = ["-p", ",".join(map(str, prompts)) or "0", "-n", str(job.generate)]
    if job.depth and "-gp" in _output([*command, "--help"], check=False).split():
        # ik_llama.cpp's way to generate at a depth.
        if not job.generate:
            raise ToolError("it cannot time a prompt at a depth")
        tests = ["-p", "0", "-n", "0", "-gp", f"{job.depth},{job.generate}"]
    elif job.depth:
        tests += ["-d", str(job.depth)]
    # Its own warm-up may be one token. Where ours is a whole run, it gets one too.
    runs = 2 if job.warm_up >= job.prompt and not job.depth else 1
    flags = ["-m", job.model, "-t", str(job.threads), "-r", str(runs), "-o", "json"]
    try:
        return {
            "generation" if test["n_gen"] else prompts[test["n_prompt"]]: test["samples_ts"][-1]
            for test in json.loads(_output([*command, *flags, *tests]))
        }
    except (ValueError, LookupError, TypeError) as error:
        raise ToolError(f"{command[0]} does not print what llama-bench does: {error}") from error


def _output(command: Sequence[str], *, check: bool = True) -> str:
    done = subprocess.run(
        command, env=llama.clean_environment(), capture_output=True, errors="replace", check=False
    )
    if check and done.returncode != 0:
        tail = "\n".join(done.stderr.strip().splitlines()[-10:])
        raise ToolError(f"it ended with status {done.returncode}:\n{tail}")
    return done.stdout
