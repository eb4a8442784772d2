"""Does one job in llama-cpp-python's libraries."""

import time
from collections.abc import Iterator
from contextlib import closing

from tools.bench.job import Answer, Job, Sample, serve
from tools.bench.session import Session
from tools.errors import ToolError

_BATCH = 512
_WARM_UP_STEPS = 2
_BATCHES = 4


def _throughput(job: Job, session: Session) -> Iterator[Sample]:
    if job.state:
        session.restore(job.state)
    else:
        for position in range(0, job.depth, _BATCH):
            session.decode(job.tokens(min(_BATCH, job.depth - position), 0, session.vocabulary), position)
    # Every peer gets its compiles and page faults behind it, for both kinds of batch.
    _time(job, session, job.warm_up, min(job.generate, _WARM_UP_STEPS))
    compiles = session.counters().get("compiles")
    while True:
        sample = _time(job, session, job.prompt, job.generate)
        if session.counters().get("compiles") != compiles:
            raise ToolError("the plug-in compiled after the warm-up")
        yield sample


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
    if job.batch:
        sample["batch"] = _time_batches(job, session, job.depth + prompt + steps)
    return sample


def _time_batches(job: Job, session: Session, position: int) -> float:
    tokens = job.tokens(job.batch, 0, session.vocabulary)
    started = time.monotonic()
    for index in range(_BATCHES):
        session.decode(tokens, position + index * job.batch)
    return _BATCHES * job.batch / (time.monotonic() - started)


def _start(job: Job, session: Session) -> Iterator[Sample]:
    session.decode(job.tokens(job.prompt, 1, session.vocabulary), 0)
    # Processes share this clock, so the parent can count from before this one existed.
    yield {"first_token_at": time.monotonic()}


def _work(job: Job) -> Iterator[Answer]:
    with closing(Session(job)) as session:
        for sample in {"throughput": _throughput, "start": _start}[job.kind](job, session):
            yield Answer.checked(job, sample, session.counters())


if __name__ == "__main__":
    serve(_work)
