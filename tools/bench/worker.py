"""A worker process, from outside. It loads its model once, and takes a sample whenever it is asked."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from tools.bench.job import Answer, Job
from tools.errors import ToolError
from tools.paths import ROOT


@contextmanager
def running(
    module: str, job: Job, environment: dict[str, str], wrapper: Sequence[str] = ()
) -> Iterator[Callable[[], Answer]]:
    reading, writing = os.pipe()
    command = [*wrapper, sys.executable, "-m", f"tools.bench.{module}", json.dumps(vars(job)), str(writing)]
    with (
        os.fdopen(reading) as replies,
        tempfile.TemporaryFile("w+", errors="replace") as log,
        subprocess.Popen(
            command,
            cwd=ROOT,
            env=environment,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            pass_fds=[writing],
        ) as process,
    ):
        os.close(writing)

        def ask() -> Answer:
            assert process.stdin
            with suppress(BrokenPipeError):
                process.stdin.write(b"\n")
            if reply := replies.readline():
                return Answer(**json.loads(reply))
            status = process.wait()
            log.seek(0)
            tail = "\n".join(log.read().strip().splitlines()[-10:])
            raise ToolError(f"it ended with status {status}:\n{tail}")

        yield ask
