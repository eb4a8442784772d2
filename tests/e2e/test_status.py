"""How a user sees that the plug-in works: its line for a model, its counters, and the cache's labels."""

import json
import re
import shutil

import pytest

from tests.e2e.harness import serve
from tests.e2e.harness.command import command, report, start
from tests.e2e.harness.server import Server
from tools import llama, models

MODEL = "llama-f32"
DEFAULT = {"VERBOSITY": ""}


def lines(host, model, *options, settings=None):
    """What the plug-in says under llama.cpp's default verbosity."""
    words = ("llama-completion", "-m", model, "-no-cnv", "-c", 256, "-p", "Once", "-n", 2)
    run = command(host, "run", *options, "--", *words, settings=DEFAULT | (settings or {}))
    assert run.counters["graphs_run"] > 0
    return [line for line in run.messages if not line.startswith("compiling")]


def test_one_line_names_the_model_the_device_the_kernels_and_the_cache(openvino):
    kernels = report(openvino, "doctor")["instruction_set"]
    for outcome in ("cache miss, compiled", "cache hit, loaded"):
        [line] = lines(openvino, models.get(MODEL))
        assert re.fullmatch(
            rf"running {MODEL}.gguf on CPU \(.+\) with {kernels} kernels; {outcome} in [\d.]+ s", line
        )
    assert lines(openvino, models.get(MODEL), settings={"VERBOSITY": "quiet"}) == []
    assert any(line.startswith("model cache HIT") for line in lines(openvino, models.get(MODEL), "--verbose"))


def test_the_line_names_another_target_and_a_cache_that_is_off(openvino):
    [line] = lines(openvino, models.get(MODEL), "--cache-dir", "off", settings={"TARGET": "portable"})
    assert "with the portable target; cache off, compiled" in line


@pytest.mark.full
def test_a_long_compile_announces_itself(openvino):
    run = openvino.complete("smollm2-q4_0", tokens=1, settings=DEFAULT | {"TARGET": "portable"})
    notice, greeting = [line for line in run.messages if line.startswith(("compiling", "running"))][:2]
    assert notice.startswith("compiling smollm2-q4_0.gguf for CPU")
    assert float(re.search(r"compiled in ([\d.]+) s", greeting)[1]) > 2


def test_the_cache_names_its_model_shares_it_with_a_copy_and_counts(openvino, tmp_path):
    first = shutil.copy(models.get(MODEL), tmp_path / "my\tcafé.gguf")
    for model in (first, models.get(MODEL), first):
        lines(openvino, model)
    [entry] = report(openvino, "cache", "list")["entries"]
    assert entry["model"] == "my?café.gguf"
    assert "  my?café.gguf: " in command(openvino, "cache", "list").stdout
    stats = report(openvino, "cache", "stats")
    assert (stats["hits"], stats["misses"]) == (2, 1)
    assert stats["saved_seconds"] == pytest.approx(2 * entry["compile_seconds"])
    assert "Hits:          2 of 3 (67%)" in command(openvino, "cache", "stats").stdout
    command(openvino, "cache", "clear")
    assert list(openvino.cache.iterdir()) == []


def test_the_counters_are_current_while_a_server_runs_and_a_second_has_its_own(openvino, tmp_path):
    stats = tmp_path / "shared.json"
    shared = {"STATS": stats}
    with serve(openvino, MODEL, settings=shared, check=False) as first:
        first.complete("Once", tokens=20)
        before = llama.read_counters(stats)["graphs_run"]
        assert before >= 20
        with serve(openvino, MODEL, settings=shared, check=False) as second:
            second.complete("Once", tokens=50)
        assert llama.read_counters(tmp_path / f"shared.{second.process.popen.pid}.json")["graphs_run"] >= 50
        assert llama.read_counters(stats)["graphs_run"] == before
        first.complete("Twice", tokens=5)
    assert llama.read_counters(stats)["graphs_run"] >= before + 5


def test_the_models_of_a_router_do_not_overwrite_each_other(openvino, tmp_path):
    (tmp_path / "models").mkdir()
    for name in ("a", "b"):
        (tmp_path / f"models/{name}.gguf").symlink_to(models.get(MODEL))
    words = ["llama-server", "--host", "127.0.0.1", "--port", 0, "--offline", "-c", 256, "-np", 1]
    words += ["--models-dir", tmp_path / "models", "--models-max", 1]
    process = start(openvino, "run", "--", *words, settings={"STATS": tmp_path / "stats.json"})
    try:
        router = Server(process)
        for name, tokens in (("a", 10), ("b", 40)):
            router.complete("Once", tokens=tokens, model=name, grammar="root ::= [a-z ]+")
    finally:
        process.popen.terminate()
        process.finish(check=False)
    few, many = sorted(json.loads(file.read_text())["graphs_run"] for file in tmp_path.glob("stats.*.json"))
    assert 10 <= few < 40 <= many
