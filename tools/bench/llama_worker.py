"""Does one job in llama-cpp-python's libraries."""

import time

from tools.bench.job import Answer, Job, Sample, serve
from tools.bench.session import Session
from tools.errors import ToolError

_BATCH = 512
_WARM_UP_STEPS = 2


def _throughput(job: Job, session: Session) -> Sample:
    if job.state:
        session.restore(job.state)
    else:
        for position in range(0, job.depth, _BATCH):
            session.decode(job.tokens(min(_BATCH, job.depth - position), 0, session.vocabulary), position)
    # Every peer gets its compiles and page faults behind it, for both kinds of batch.
    _time(job, session, job.warm_up, _WARM_UP_STEPS)
    compiles = session.counters().get("compiles")
    sample = _time(job, session, job.prompt, job.generate)
    if session.counters().get("compiles") != compiles:
        raise ToolError("the plug-in compiled after the warm-up")
    return sample


def _time(job: Job, session: Session, prompt: int, steps: int) -> Sample:
    prompts = job.tokens(prompt, 1, session.vocabulary)
    batches = [job.tokens(1, 2 + step, session.vocabulary) for step in range(steps)]
    session.forget(job.depth)

    started = time.monotonic()
    session.decode(prompts, job.depth)
    prompted = time.monotonic()
    before = session.counters()
    for position, batch in enumerate(batches, job.depth + prompt):
        session.decode(batch, position)
    finished = time.monotonic()

    sample = {"prompt": job.sequences * prompt / (prompted - started)}
    if steps:
        sample["generation"] = job.sequences * steps / (finished - prompted)
    if steps and job.plugin:
        after = session.counters()
        graphs, dispatch, run = (
            after[name] - before[name] for name in ("graphs_run", "dispatch_ns", "run_ns")
        )
        if graphs < steps:
            raise ToolError(f"the plug-in ran {graphs} graphs for {steps} steps")
        sample["dispatch"] = 100 * dispatch / (dispatch + run)
    return sample


def _start(job: Job, session: Session) -> Sample:
    session.decode(job.tokens(job.prompt, 1, session.vocabulary), 0)
    # Processes share this clock, so the parent can count from before this one existed.
    return {"first_token_at": time.monotonic()}


def _work(job: Job) -> Answer:
    session = Session(job)
    sample = {"throughput": _throughput, "start": _start}[job.kind](job, session)
    counters = session.counters()
    if job.plugin:
        if not counters["graphs_run"] or counters["refused_ops"]:
            raise ToolError(f"the plug-in did not do all of the work: {counters}")
        sample["compiles"] = counters["compiles"]
    session.close()
    return Answer(sample, counters.get("instruction_set"))


if __name__ == "__main__":
    serve(_work)
