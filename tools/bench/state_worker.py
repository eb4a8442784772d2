"""Saves a sequence of a job's depth without computing all of it.

One stretch is computed and laid end to end, and llama.cpp rotates each copy's keys to their new positions.
Attention has the same work to do on that as on a real text.
"""

import dataclasses
from collections.abc import Iterator

from tools.bench.job import Answer, Job, serve
from tools.bench.session import Session

_STRETCH = 256
_WHOLE, _SCRATCH = 0, 1


def _work(job: Job) -> Iterator[Answer]:
    assert job.state
    session = Session(dataclasses.replace(job, sequences=2, unified=True))
    session.decode(job.tokens(_STRETCH, 0, session.vocabulary), 0)
    session.save(job.state)
    for position in range(_STRETCH, job.depth, _STRETCH):
        session.restore(job.state, _SCRATCH)
        session.move(_SCRATCH, _WHOLE, position)
    session.forget(job.depth)
    # The rotation waits for the next batch.
    session.decode([[0]], job.depth)
    session.forget(job.depth)
    session.save(job.state)
    session.close()
    yield Answer({})


if __name__ == "__main__":
    serve(_work)
