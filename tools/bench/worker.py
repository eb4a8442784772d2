"""Does one job in this process: `python -m tools.bench.worker JOB_AS_JSON RESULT_FILE`."""

import json
import re
import sys
import time
from pathlib import Path

from tools.bench.job import Job, Sample
from tools.bench.session import Session
from tools.errors import ToolError, exit_on_error


def _throughput(job: Job, session: Session) -> Sample:
    tokens = _tokens(job.prompt + job.generate, session.vocabulary)
    prompt, rest = tokens[: job.prompt], tokens[job.prompt :]
    # Every peer gets its compiles and page faults behind it, for both kinds of batch.
    for batch in (prompt, rest[:1], rest[:1]):
        session.decode(batch)
    session.rewind()

    started = time.monotonic()
    session.decode(prompt)
    prompted = time.monotonic()
    before = session.counters()
    for token in rest:
        session.decode([token])
    finished = time.monotonic()

    sample = {"prompt": len(prompt) / (prompted - started), "generation": len(rest) / (finished - prompted)}
    if job.plugin:
        after = session.counters()
        graphs, dispatch, run = (
            after[name] - before[name] for name in ("graphs_run", "dispatch_ns", "run_ns")
        )
        if graphs < len(rest):
            raise ToolError(f"the plug-in ran {graphs} graphs for {len(rest)} tokens")
        sample["dispatch"] = 100 * dispatch / (dispatch + run)
    return sample


def _start(job: Job, session: Session) -> Sample:
    session.decode(_tokens(job.prompt, session.vocabulary))
    # Processes share this clock, so the parent can count from before this one existed.
    return {"first_token_at": time.monotonic()}


def _tokens(count: int, vocabulary: int) -> list[int]:
    return [(index + 1) * 7919 % vocabulary for index in range(count)]


def _peak_bytes() -> int:
    """Not `ru_maxrss`, which starts from the parent's."""
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def main() -> None:
    job = Job(**json.loads(sys.argv[1]))
    session = Session(job)
    sample = {"throughput": _throughput, "start": _start}[job.kind](job, session)
    sample["peak"] = _peak_bytes() / 1e6
    sample["floor"] = (Path(job.model).stat().st_size + session.kv_bytes()) / 1e6
    if job.plugin:
        counters = session.counters()
        if not counters["graphs_run"] or counters["refused_ops"]:
            raise ToolError(f"the plug-in did not do all of the work: {counters}")
        sample["compiles"] = counters["compiles"]
    session.close()
    Path(sys.argv[2]).write_text(json.dumps(sample))


if __name__ == "__main__":
    exit_on_error(main)
