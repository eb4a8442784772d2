"""Decodes a prompt and a token with the recorder, and marks where each starts and ends."""

import ctypes
from collections.abc import Iterator
from contextlib import closing

from tools.bench.job import Answer, Job, serve
from tools.bench.session import Session


def _work(job: Job) -> Iterator[Answer]:
    with closing(Session(job)) as session:
        mark = ctypes.CDLL(job.plugin).record_mark
        session.decode(job.tokens(job.warm_up, 0, session.vocabulary), 0)
        session.forget(0)
        prompt, token = (job.tokens(count, 1, session.vocabulary) for count in (job.prompt, 1))
        mark()
        session.decode(prompt, 0)
        mark()
        # The first token after a prompt builds another graph.
        session.decode(token, job.prompt)
        mark()
        session.decode(token, job.prompt + 1)
        mark()
        yield Answer.checked(job, {}, session.counters())


if __name__ == "__main__":
    serve(_work)
