"""The machine that the figures come from."""

import os
from pathlib import Path

_INSTRUCTION_SETS = ("avx2", "avx_vnni", "avx512f", "avx512_vnni", "amx_int8")


def physical_cores() -> int:
    """Counts the cores that this process may use; a core's second thread only slows ggml down."""
    lists = [
        Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
        for cpu in os.sched_getaffinity(0)
    ]
    return len({siblings.read_text() if siblings.exists() else siblings for siblings in lists})


def describe() -> str:
    lines = (line.partition(":") for line in Path("/proc/cpuinfo").read_text().splitlines())
    facts = {name.strip(): value.strip() for name, _, value in lines}
    present = [name for name in _INSTRUCTION_SETS if name in facts["flags"].split()]
    return f"{facts['model name']} ({', '.join(present)})"
