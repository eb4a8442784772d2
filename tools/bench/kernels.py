"""Runs the kernels' microbenchmarks, with this machine's limits. Arguments go to Google Benchmark."""

import json
import subprocess
import sys

from tools.bench import machine
from tools.errors import exit_on_error
from tools.paths import BUILD


def _command(*flags: str) -> list[str]:
    cores = machine.cores()
    limits = machine.limits(avx2=False, cpus=cores)
    sizes = limits["bandwidth"], limits["multiply_adds"], len(cores)
    return [str(BUILD / "bench-kernels"), *map(str, sizes), *flags]


def fork_seconds() -> float:
    """What it costs this machine's cores to start a kernel together and to wait for each other."""
    command = _command("--benchmark_filter=^fork/", "--benchmark_format=json")
    [fork] = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["benchmarks"]
    return float(fork["real_time"]) / 1e6


def main() -> None:
    sys.exit(subprocess.run(_command(*sys.argv[1:]), check=False).returncode)


if __name__ == "__main__":
    exit_on_error(main)
