"""Runs a step of the set-up. It shows that the step is alive, and the step's own output only if it fails."""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from tools.errors import ToolError
from tools.paths import ROOT

_LINES_SHOWN = 60


def run_quietly(command: Sequence[str | Path], variables: Mapping[str, str], advice: str) -> None:
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        environment = {**os.environ, **variables}
        with subprocess.Popen(command, cwd=ROOT, env=environment, stdout=log, stderr=log) as process:
            _show_time(process)
        if process.returncode != 0:
            log.seek(0)
            output = "".join(log.readlines()[-_LINES_SHOWN:])
            words = shlex.join(map(str, command))
            raise ToolError(f"`{words}` ended with status {process.returncode}:\n{output}{advice}")


def _show_time(process: "subprocess.Popen[bytes]") -> None:
    """On a terminal as a clock that leaves no line behind, and elsewhere as a line each minute."""
    terminal = sys.stderr.isatty()
    start = time.monotonic()
    while True:
        try:
            process.wait(1 if terminal else 60)
            break
        except subprocess.TimeoutExpired:
            minutes, seconds = divmod(round(time.monotonic() - start), 60)
            print(
                f"    {minutes}:{seconds:02} so far",
                end="\r" if terminal else "\n",
                file=sys.stderr,
                flush=True,
            )
    if terminal:
        print("\x1b[K", end="", file=sys.stderr, flush=True)
