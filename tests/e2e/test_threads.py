"""Where the plug-in's threads run, and that they rest."""

import os
import subprocess
import time
from pathlib import Path

import pytest

from tests.e2e.harness import serve
from tests.e2e.harness.answers import LLAMA, ask, prompt

CPUS = sorted(os.sched_getaffinity(0))
pytestmark = pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")


def fields_of(stat):
    """Those after the name, from the third on."""
    return stat.read_text().rpartition(")")[2].split()


def test_binding_openmp_leaves_us_all_threads(openvino):
    openvino.environment["OMP_PROC_BIND"] = "true"
    assert openvino.complete(LLAMA, "-t", 2).counters["threads"] == 2


@pytest.mark.parametrize("mask", [("--cpu-mask", hex(1 << CPUS[0])), ("-Cr", f"{CPUS[0]}-{CPUS[-1]}")])
def test_the_log_says_that_a_cpu_mask_does_not_reach_us(openvino, mask):
    run = openvino.complete(LLAMA, "-t", 2, *mask)
    [line] = (message for message in run.messages if message.startswith("--cpu-mask does not reach"))
    assert f"may use {len(CPUS)} CPUs" in line


def test_a_priority_reaches_every_thread_that_computes(openvino):
    with serve(openvino, LLAMA, "-t", 2, "--prio", -1) as server:
        ask(server, prompt(2000))
        threads = [fields_of(stat) for stat in Path(f"/proc/{server.process.popen.pid}/task").glob("*/stat")]
    ticks = {"nice": 0, "other": 0}
    for fields in threads:
        ticks["nice" if int(fields[16]) > os.nice(0) else "other"] += int(fields[11])
    warned = any("priority" in message for message in server.run.messages)
    assert warned or ticks["other"] < ticks["nice"] / 4


def test_an_idle_server_uses_no_cpu(openvino):
    with serve(openvino, LLAMA, "-t", 2) as server:

        def ticks():
            return sum(map(int, fields_of(Path(f"/proc/{server.process.popen.pid}/stat"))[11:13]))

        ask(server, prompt(300), count=30)
        time.sleep(0.5)
        before = ticks()
        time.sleep(2)
        assert ticks() - before <= os.sysconf("SC_CLK_TCK") / 50


def test_a_core_that_others_have_taken_changes_no_result(openvino):
    expected = openvino.complete(LLAMA, "-t", 2, tokens=200).stdout
    spin = ["taskset", "-c", str(CPUS[0]), "sh", "-c", "while :; do :; done"]
    hogs = [subprocess.Popen(spin) for _ in range(4)]
    try:
        assert openvino.complete(LLAMA, "-t", 2, tokens=200).stdout == expected
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
