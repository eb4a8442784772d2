"""Simulates more cores than this machine has. Its figures are not speeds.

The kernels divide a real prompt and a real token for so many threads. One thread does and times each task,
and those times are then replayed with the kernels' own way of stealing work.
"""

import argparse
import heapq
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass

from tools import llama, models
from tools.bench import kernels, machine, table, worker
from tools.bench.cost import cost_of
from tools.bench.job import Job
from tools.bench.peers import OURS
from tools.bench.rows import Workload
from tools.errors import exit_on_error
from tools.paths import BUILD


@dataclass(frozen=True)
class Fork:
    """In seconds: what one thread does alone, and then the tasks for `threads`."""

    serial: float
    threads: int
    tasks: Sequence[float]


def makespan(tasks: Sequence[float], threads: int) -> float:
    """Each thread goes through a range of its own, and then takes the later half of another's."""
    threads = min(threads, len(tasks))
    ranges = [
        range(len(tasks) * each // threads, len(tasks) * (each + 1) // threads) for each in range(threads)
    ]
    free = [(0.0, each) for each in range(threads)]
    end = 0.0
    while free:
        end, own = heapq.heappop(free)
        victims = ((own + step) % threads for step in range(threads))
        victim = next((each for each in victims if ranges[each]), None)
        if victim is None:
            continue
        if victim != own:
            half = len(ranges[victim]) // 2
            ranges[victim], ranges[own] = ranges[victim][:half], ranges[victim][half:]
        heapq.heappush(free, (end + tasks[ranges[own][0]], own))
        ranges[own] = ranges[own][1:]
    return end


def replay(forks: Sequence[Fork], per_thread: float, reading: float) -> float:
    """A fork costs `per_thread` for each of its threads. All tasks together take at least `reading`."""
    serial = sum(fork.serial + per_thread * min(fork.threads, len(fork.tasks)) for fork in forks)
    return serial + max(reading, sum(makespan(fork.tasks, fork.threads) for fork in forks))


def record(workload: Workload, threads: int) -> tuple[list[Fork], list[Fork]]:
    """The forks of the prompt, and those of a token after it."""
    job = Job(
        kind=workload.kind,
        model=str(models.get(workload.model)),
        depth=0,
        warm_up=workload.warm_up,
        prompt=workload.prompt,
        generate=1,
        sequences=1,
        context=workload.context,
        threads=1,
        flash_attention="enabled",
        device=llama.DEVICE,
        plugin=str(BUILD / "librecorder.so"),
    )
    batches: list[list[Fork]] = [[]]
    with tempfile.NamedTemporaryFile("r") as trace:
        environment = OURS.environment(OURS.modes[0], None, avx2=False)
        environment |= {"RECORD_THREADS": str(threads), "RECORD_TO": trace.name}
        with worker.running("recording_worker", job, environment) as ask:
            ask()
        for line in trace:
            serial, count, *tasks = map(int, line.split())
            batches[-1].append(Fork(serial / 1e9, count, [task / 1e9 for task in tasks]))
            if not tasks:
                batches.append([])
    _warm_up, prompt, _first_token, token, _rest = batches
    return prompt, token


def total(forks: Sequence[Fork]) -> float:
    return sum(fork.serial + sum(fork.tasks) for fork in forks)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.bench.simulation", description=__doc__)
    parser.add_argument("--model", default="llama-8b-q4_k_m", help="default: %(default)s")
    parser.add_argument("--workers", type=int, nargs="+", default=[8, 16, 64], help="default: %(default)s")
    parser.add_argument("--bandwidth", type=float, default=200, help="the cap in GB/s; default: %(default)s")
    arguments = parser.parse_args()
    workload = Workload("throughput", arguments.model, prompt=512, warm_up=8)
    reading = cost_of(workload).read_bytes / (arguments.bandwidth * 1e9)
    per_thread = kernels.fork_seconds() / len(machine.cores())

    lines = [["Simulated workers", "Prompt of 512", "Token", "Token, with no cap"]]
    for workers in arguments.workers:
        prompt, token = record(workload, workers)
        cases = (prompt, reading), (token, reading), (token, 0)
        shares = (total(forks) / workers / replay(forks, per_thread, least) for forks, least in cases)
        lines.append([str(workers), *(f"{share:.0%}" for share in shares)])
    print(f"A simulation of {arguments.model}, not a speed. Efficiency: the tasks' time over the workers'.")
    print(
        f"A fork costs {per_thread * 1e6:.2f} µs a worker, and memory gives {arguments.bandwidth:g} GB/s.\n"
    )
    print(table.grid(lines))


if __name__ == "__main__":
    exit_on_error(main)
