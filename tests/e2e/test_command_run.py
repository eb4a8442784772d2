"""`ggml-openvino run` and `path`."""

import json
import signal
import subprocess
import sys

import pytest

from tests.e2e.harness.command import COMMAND, command, completion, report, start
from tools import models
from tools.paths import PLUGIN


def environment_under_run(host, *words, **options):
    script = "import json, os; print(json.dumps(dict(os.environ)))"
    return json.loads(command(host, "run", "--", sys.executable, "-c", script, *words, **options).stdout)


def test_a_stock_program_needs_no_flag(openvino):
    command(openvino, "run", "--", *completion(models.get("llama-f32"))).assert_whole()


def test_the_users_choice_of_device_stands(openvino):
    run = command(openvino, "run", *completion(models.get("llama-f32"), "-dev", "none"))
    assert not run.counters.get("graphs_run")
    assert "LLAMA_ARG_DEVICE" not in run.log
    assert environment_under_run(openvino, variables={"LLAMA_ARG_DEVICE": "X"})["LLAMA_ARG_DEVICE"] == "X"
    assert "LLAMA_ARG_DEVICE" not in environment_under_run(openvino, "--rpc", "127.0.0.1:1")


def test_each_device_of_a_list_is_named(openvino):
    found = environment_under_run(openvino, settings={"DEVICE": "CPU,CPU"})
    assert found["LLAMA_ARG_DEVICE"] == "OPENVINO0,OPENVINO1"


def test_another_backends_path_stands_and_ours_still_loads(openvino):
    variables = {"GGML_BACKEND_PATH": "libggml-other.so"}
    run = command(openvino, "run", "--", *completion(models.get("llama-f32")), variables=variables)
    run.assert_whole()
    assert "libggml-other.so" in run.log


@pytest.mark.parametrize("separator", [["--"], []])
def test_arguments_pass_untouched(openvino, separator):
    words = ["", "--help", "-hf", "--json", "--", "[a,b]", "{}", "two words", "é", "run", "--version"]
    run = command(openvino, "run", *separator, "printf", r"%s\n", *words)
    assert run.stdout.split("\n")[:-1] == words


def test_the_exit_status_is_the_programs_or_a_shells(openvino, tmp_path):
    command(openvino, "run", "--", "sh", "-c", "exit 41", status=41)
    assert "no-such-program" in command(openvino, "run", "--", "no-such-program", status=127).log
    command(openvino, "run", "--", tmp_path, status=126)
    assert "needs a command" in command(openvino, "run", "--", status=2).log


def test_the_program_takes_the_commands_place_and_its_signals(openvino):
    process = start(openvino, "run", "--", "sh", "-c", "echo $$; kill -USR1 $$")
    run = process.finish(check=False)
    assert (run.status, int(run.stdout)) == (-signal.SIGUSR1, process.popen.pid)


def test_a_bad_setting_stops_it_before_the_program_starts(openvino):
    run = command(openvino, "run", "--", "echo", "started", settings={"TARGET": "fast"}, status=2)
    assert (run.stdout, "GGML_OPENVINO_TARGET" in run.log) == ("", True)


def test_other_programs_get_neither_openvino_nor_libstdcxx(openvino):
    maps = command(openvino, "run", "--", "cat", "/proc/self/maps").stdout
    assert "ggml-openvino-preload.so" in maps
    assert "libopenvino" not in maps
    assert "libstdc++" not in maps


def test_path_names_the_plugin(openvino):
    assert command(openvino, "path").stdout == f"{PLUGIN}\n"
    assert report(openvino, "path") == {"path": str(PLUGIN)}


@pytest.mark.parametrize("name", ["run", "path", "doctor", "check", "warm", "bench", "ollama", "completion"])
def test_each_command_has_help(name):
    assert name in subprocess.check_output([COMMAND, "--help"], text=True)
    assert f"ggml-openvino {name}" in subprocess.check_output([COMMAND, name, "--help"], text=True)
