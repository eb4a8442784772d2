"""The CPU device beside another backend's GPU, in a host that reads no LLAMA_ARG_DEVICE."""

import re

import pytest

from tests.e2e.harness.bindings import RUN, start_script
from tests.e2e.harness.command import command
from tools import models
from tools.paths import BUILD


def bench(host, gpu, *options, flags=()):
    """Returns the devices that got layers, and the `Run`."""
    words = ("llama-bench", "-m", models.get("llama-f32"), "-p", 4, "-n", 0, "-r", 1, "-v", *flags)
    disguise = f"LD_PRELOAD=$LD_PRELOAD:{BUILD / 'stand-in/libstand-in-gpu.so'}"
    script = ("sh", "-c", f'{disguise} exec "$@"', "sh")
    run = command(host, "run", *options, "--", *script, *words, variables={"STAND_IN_GPU": gpu})
    return set(re.findall(r"layer +\d+ assigned to device (\w+)", run.log)), run


@pytest.mark.parametrize("gpu", ["discrete", "integrated"])
def test_it_leaves_the_layers_to_a_gpu_and_says_so(openvino, gpu):
    devices, run = bench(openvino, gpu)
    assert devices == {"BLAS"}
    assert run.messages[-1].startswith("loaded, but ran nothing: its CPU device leaves the layers to BLAS")


@pytest.mark.parametrize(("options", "flags"), [(("--device", "cpu"), ()), ((), ("-dev", "OPENVINO0"))])
def test_it_takes_layers_when_asked(openvino, options, flags):
    devices, run = bench(openvino, "integrated", *options, flags=flags)
    assert devices == {"OPENVINO0"}
    assert run.counters["graphs_run"] > 0


@pytest.mark.newest
@pytest.mark.parametrize("gpu", ["discrete", "integrated"])
def test_in_python_it_stands_back_even_for_a_gpu_that_came_later(openvino, gpu):
    arguments = ("load_beside_gpu.py", models.get("llama-f32"), gpu)
    run = start_script(openvino, ["llama-cpp-python"], *arguments, wrapper=RUN).finish(check=False)
    assert (run.status, re.findall(r"using device (\w+)", run.log)) == (0, ["GPU0"])
    assert "leaves the layers to GPU0" in run.messages[-1]
