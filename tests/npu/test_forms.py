"""What Intel's compiler makes of a token's programs, read back from its statistics."""

from tests.e2e.harness.library import job
from tools import npu


def test_angles_come_from_the_host_and_norms_are_one_kernel(lowered):
    files = lowered(job("llama-q4_0", [1], flash=True))
    kernels = set().union(*(each.kernels for each in npu.compile_models(files, "4000", statistics=True)))
    # On its own, a square would overflow f16.
    assert "RMS" in kernels
    assert not kernels & {"Sin", "Cos", "Power", "ScatterUpdate"}


def test_a_model_that_the_compiler_rejects_is_reported(lowered, rejections):
    # Its shapes are dynamic.
    assert rejections(lowered(job("llama-f32", [20, 1]), TARGET="portable"), "4000")
