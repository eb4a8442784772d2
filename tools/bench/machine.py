"""The machine that the figures come from."""

import json
import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

from tools.bench.job import Sample
from tools.errors import ToolError
from tools.paths import DEPS
from tools.stamps import once

_INSTRUCTION_SETS = ("avx2", "avx_vnni", "avx512f", "avx512_vnni", "amx_int8")
_KERNELS = ("avx512_vnni", "avx_vnni", "avx2")
_PROBE_SOURCE = Path(__file__).with_name("probe.cpp")


def cores() -> list[int]:
    """One CPU of each core that this process may use; a core's second thread only slows ggml down."""
    by_core: dict[object, int] = {}
    for cpu in sorted(os.sched_getaffinity(0)):
        siblings = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
        by_core.setdefault(siblings.read_text() if siblings.exists() else cpu, cpu)
    return list(by_core.values())


def describe() -> str:
    facts = _facts()
    present = [name for name in _INSTRUCTION_SETS if name in facts["flags"].split()]
    return f"{facts['model name']} ({', '.join(present)})"


def best_kernels() -> str | None:
    """The instruction set that the plug-in should choose here."""
    return next((name for name in _KERNELS if name in _facts()["flags"].split()), None)


def limits(*, avx2: bool, cpus: Iterable[int] = ()) -> Sample:
    """Bytes read and multiply-adds in a second, by default on the CPUs that this process may use."""
    command = [str(_probe(avx2=avx2)), *map(str, cpus or os.sched_getaffinity(0))]
    return dict(json.loads(_output(command)))


def _probe(*, avx2: bool) -> Path:
    program = DEPS / ("probe-avx2" if avx2 else "probe")
    target = "-mavx2" if avx2 else "-march=native"
    compiler = os.environ.get("CXX", "c++")
    command = [compiler, "-std=c++20", "-O2", target, "-pthread", str(_PROBE_SOURCE), "-o", str(program)]

    def build() -> None:
        _output(command)

    recipe = f"{command} {describe()} {_PROBE_SOURCE.read_text()}"
    once(DEPS / "stamps" / program.name, program, recipe, f"Building {program}", build)
    return program


def _output(command: list[str]) -> str:
    done = subprocess.run(command, capture_output=True, errors="replace", check=False)
    if done.returncode != 0:
        raise ToolError(f"{command[0]} ended with status {done.returncode}:\n{done.stderr}")
    return done.stdout


def _facts() -> dict[str, str]:
    lines = (line.partition(":") for line in Path("/proc/cpuinfo").read_text().splitlines())
    return {name.strip(): value.strip() for name, _, value in lines}
