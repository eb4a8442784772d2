"""The Python module and `run`, in the Python packages that hold a ggml."""

import pytest

from tests.e2e.harness import kl_divergence, kl_limit
from tests.e2e.harness.bindings import RUN, generate, in_tree_libraries, start_script
from tests.e2e.harness.command import report
from tests.e2e.harness.renaming import RenamingHost
from tools import deps, models

MODEL = "llama-f32"
REAL_MODEL = "smollm2-q8_0"


def chat(host, layers, *options, wrapper=(), check=True):
    arguments = (models.get(REAL_MODEL), layers, *options)
    process = start_script(
        host, ["llama-cpp-python"], "chat_in_llama_cpp_python.py", *arguments, wrapper=wrapper
    )
    return process.finish(check)


@pytest.fixture
def unfit(tmp_path):
    return RenamingHost(tmp_path, {"1.0.0": "0.9.0"}, package="llama-cpp-python")


@pytest.mark.newest
@pytest.mark.parametrize("way", ["load", "run"])
def test_the_readmes_recipes_answer_from_the_plugin(openvino, way):
    run = chat(openvino, -1, "load") if way == "load" else chat(openvino, -1, wrapper=RUN)
    assert "Paris" in run.stdout
    assert run.counters["refused_ops"] == {}
    assert run.counters["nodes_run"] > 500 * run.counters["graphs_run"]


def test_no_layers_on_the_device_are_told_at_exit(openvino):
    run = chat(openvino, 0, wrapper=RUN, check=False)
    assert "Paris" in run.stdout
    [message] = run.messages
    assert message.startswith("loaded, but ran nothing")
    assert "n_gpu_layers" in message


def test_a_refusal_is_told_while_the_program_runs_though_its_log_is_off(unfit):
    run = chat(unfit, -1, "linger", wrapper=RUN, check=False)
    assert (run.status, run.counters) == (0, {})
    [message] = run.messages
    assert message.startswith("cannot load: this program's ggml 0.9.0 is too old")


def test_load_raises_the_reason(unfit):
    run = chat(unfit, -1, "load", check=False)
    assert run.log.splitlines()[-1].startswith("RuntimeError: this program's ggml 0.9.0 is too old")


@pytest.mark.full
def test_a_ggml_inside_an_extension_module_is_served(openvino):
    run = start_script(
        openvino, ["xllamacpp"], "serve_xllamacpp.py", models.get(REAL_MODEL), wrapper=RUN
    ).finish()
    assert "Paris" in run.stdout
    assert run.counters["refused_ops"] == {}
    assert run.counters["ops_proved"] > 0
    [module] = deps.require("xllamacpp").glob("xllamacpp/*.so")
    assert report(openvino, "doctor", module)["host"]["ggml"].startswith("ggml 0.26.0, with backend API 3")


@pytest.mark.full
@pytest.mark.parametrize("build", [pytest.param("llama-cpp-python", marks=pytest.mark.newest), "in-tree"])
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


@pytest.mark.full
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
