"""The Python module and `run`, in llama-cpp-python as it comes and with the in-tree backend built in."""

import pytest

from tests.e2e.harness import kl_divergence, kl_limit
from tests.e2e.harness.bindings import RUN, generate, in_tree_libraries

pytestmark = pytest.mark.full

MODEL = "llama-f32"


@pytest.mark.parametrize("build", ["llama-cpp-python", "in-tree"])
@pytest.mark.parametrize("way", ["load", "run", "both"])
def test_ours_is_the_one_openvino_device_and_does_the_work(openvino, ggml, build, way):
    options = ["load"] if way != "run" else []
    wrapper = RUN if way != "load" else ()
    # Under `run`, the in-tree backend's libraries need not even be found.
    variables = in_tree_libraries() if (build, way) == ("in-tree", "load") else {}
    actual, run = generate(openvino, build, MODEL, *options, wrapper=wrapper, variables=variables)
    run.assert_whole()
    assert sorted(run.stdout.split()) == ["CPU", "OPENVINO0"]
    assert kl_divergence(generate(ggml, "llama-cpp-python", MODEL)[0], actual) <= kl_limit(MODEL)


def test_the_in_tree_backends_cache_files_stay_as_they_are(openvino, ggml, tmp_path):
    shared = tmp_path / "shared"
    settings = {f"GGML_OPENVINO_{name}": str(shared) for name in ("CACHE_DIR", "COMPILED_MODEL_CACHE_DIR")}
    generate(ggml, "in-tree", MODEL, variables=in_tree_libraries() | settings)
    theirs = {file: file.read_bytes() for file in shared.rglob("*") if file.is_file()}
    assert theirs

    _, run = generate(openvino, "in-tree", MODEL, wrapper=RUN, variables=settings)
    assert run.counters["disk_writes"] > 0
    ggml.spawn([RUN[0], "cache", "clear"], settings).finish()
    assert {file: file.read_bytes() for file in shared.rglob("*") if file.is_file()} == theirs
