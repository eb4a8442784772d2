"""Runs llama.cpp on OpenVINO's real GPU plugin, over one of the two drivers in `drivers/`."""

import itertools
import json
import re
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from tests.e2e.harness import Host
from tests.e2e.harness.library import NEWER_HOST, start_driver
from tools import deps, models
from tools.paths import PLUGIN

GPUS = ("b580", "a770", "lnl", "mtl")
MIB = 1 << 20

# oneDNN's and OpenVINO's fallbacks for a product or for attention.
_REFERENCE = re.compile(
    r"ref_(matmul|gemm|inner|grouped|sdpa)|(fully_connected\w*|gemm|sdpa|gather_matmul)_ref"
)


def _loader():
    return str(deps.require("opencl") / "lib/libOpenCL.so.1")


def mock_gpu(folder, gpu, **variables):
    """A host whose GPU runs no kernel. `drivers/mock/driver.h` lists the variables."""
    environment = {
        "LD_PRELOAD": _loader(),
        "OCL_ICD_VENDORS": str(PLUGIN.with_name("libmock-gpu.so")),
        "MOCK_GPU": gpu,
    }
    return Host(folder, plugin=True, device="GPU", environment=environment | variables)


def cpu_as_gpu(folder):
    """A host whose GPU is Intel's OpenCL runtime for CPUs, which needs its own TBB."""
    libraries = deps.require("intel-opencl-cpu") / "lib"
    environment = {
        "LD_PRELOAD": f"{_loader()} {libraries / 'libtbb.so.12'}",
        "OCL_ICD_VENDORS": str(libraries / "libintelocl.so"),
        "OPENCL_LAYERS": str(PLUGIN.with_name("libcpu-as-gpu.so")),
    }
    return Host(folder, plugin=True, device="GPU", environment=environment)


@dataclass
class Counts:
    """What a stretch of the trace has asked of the device."""

    kernels: Counter = field(default_factory=Counter)
    waits: int = 0
    # Those of the waits that come first after a kernel. The others find the device idle.
    stalls: int = 0
    allocations: int = 0
    # The sizes of the copies, by where they go from and to.
    copies: dict = field(
        default_factory=lambda: {way: [] for way in itertools.product(("host", "device"), repeat=2)}
    )
    # The bytes of the device's memory in use at its end, and the most at any time within it.
    held: int = 0
    peak: int = 0

    @classmethod
    def of(cls, lines, held=0):
        counts = cls(held=held, peak=held)
        busy = False
        for event, *words in map(str.split, lines):
            if event == "kernel":
                busy = True
                counts.kernels[re.sub(r"_\d{6,}.*", "", words[0])] += 1
            elif event == "wait":
                counts.waits += 1
                counts.stalls += busy
                busy = False
            elif event == "copy":
                counts.copies[words[0], words[1]].append(int(words[2]))
            else:
                counts.allocations += event == "allocate"
                if words[0] == "device":
                    counts.held += int(words[1]) if event == "allocate" else -int(words[1])
                    counts.peak = max(counts.peak, counts.held)
        return counts

    @property
    def launches(self):
        return self.kernels.total()

    @property
    def reference_kernels(self):
        return {name: count for name, count in self.kernels.items() if _REFERENCE.search(name)}

    @property
    def bus_bytes(self):
        return sum(self.copies["host", "device"]) + sum(self.copies["device", "host"])

    def named(self, pattern):
        return sum(count for name, count in self.kernels.items() if re.search(pattern, name))


def trials(run):
    """The fused ops that have passed their trial, and those that the run warned of."""
    passed = re.findall(r"the fused op for (.+?) has passed", run.log)
    return set(passed), set(re.findall(r"the fused op for (.+?) (?:computes wrongly|does not run)", run.log))


def assert_fused(run, *ops):
    passed, failed = trials(run)
    assert run.in_f16
    assert passed >= set(ops)
    assert not failed
    assert "has not fused" not in run.log


def trace(host, model, batches, settings=None, package=NEWER_HOST, **context):
    """Returns the `Run`, and the `Counts` of each batch. `context` has fields of libllama's parameters."""
    host.folder.mkdir(parents=True, exist_ok=True)
    path = Path(tempfile.mkdtemp(dir=host.folder)) / "trace"
    host.environment["MOCK_GPU_TRACE"] = str(path)
    context = {"context": max(1024, sum(batches) * context.get("sequences", 1)), "flash": 1, **context}
    model = str(models.get(model) if isinstance(model, str) else model)
    run = start_driver(
        host, "trace_in_libllama.py", package, settings, model=model, batches=batches, context=context
    ).finish()
    text = path.read_text()
    steps = []
    for start, end in itertools.pairwise([0, *json.loads(run.stdout)]):
        steps.append(Counts.of(text[start:end].splitlines(), steps[-1].held if steps else 0))
    return run, steps
