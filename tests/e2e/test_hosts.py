"""Hosts other than the stock one: later ones whose layouts hold, and those that must be turned down."""

import signal
import time

import pytest

from tests.e2e.harness.command import command, completion, report, start
from tools import deps, models
from tools.paths import BUILD

STAND_IN = BUILD / "stand-in/stand-in"


@pytest.mark.parametrize("api", ["2", "7"])
def test_a_host_whose_layouts_hold_is_served_however_new(openvino, api):
    run = command(openvino, "run", "--", STAND_IN, variables={"STAND_IN_API": api})
    assert run.stdout == "OPENVINO0: 11 22 33 44\n"
    assert (run.counters["nodes_run"], run.counters["ops_proved"]) == (1, 1)
    assert run.messages[0].startswith(f"serving ggml 7.0.0, with backend API {api}; we have not tested")


@pytest.mark.parametrize(
    ("program", "variables", "message"),
    [
        (STAND_IN, {"STAND_IN_VERSION": "0.9.7"}, "ggml 0.9.7 is too old"),
        (STAND_IN, {"STAND_IN_VERSION": ""}, "gives no version number"),
        *(
            (STAND_IN, {"STAND_IN_CHANGE": layout}, f"its {layout} has another layout")
            for layout in ("buffer", "buffer type", "device", "backend", "tensor", "graph")
        ),
        (f"{STAND_IN}-static", {}, "-DBUILD_SHARED_LIBS=ON"),
    ],
    ids=["old", "no version", "buffer", "buffer type", "device", "backend", "tensor", "graph", "static"],
)
def test_an_unfit_host_is_told_why_and_so_is_the_doctor(openvino, program, variables, message):
    run = command(openvino, "run", "--", program, variables=variables, status=1)
    [refusal, declined] = run.log.splitlines()
    assert message in refusal
    assert declined == "stand-in: the backend declined"
    found = report(openvino, "doctor", program, variables=variables, status=1)
    assert not found["host"]["can_load"]
    assert message in found["problems"][0]


def test_a_host_with_no_loader_is_not_started(openvino):
    program = f"{STAND_IN}-no-loader"
    assert "-DBUILD_SHARED_LIBS=ON" in command(openvino, "run", "--", program, status=2).log
    assert "-DBUILD_SHARED_LIBS=ON" in command(openvino, "doctor", program, status=1).stdout


@pytest.mark.parametrize(("flags", "idle"), [((), False), (("-ngl", 0), True), (("-dev", "none"), True)])
def test_a_plugin_that_ran_nothing_says_so_at_exit(openvino, flags, idle):
    words = completion(models.get("llama-f32"), *flags, "--log-disable")
    messages = command(openvino, "run", "--", *words).messages
    assert [line.startswith("loaded, but ran nothing") and "-ngl" in line for line in messages] == idle * [
        True
    ]


@pytest.mark.full
def test_llama_cpp_8224_is_too_old(openvino):
    name, *flags = completion(models.get("llama-f32"))
    program = deps.require("llama.cpp-8224") / "bin" / name
    [message] = command(openvino, "run", "--", program, *flags, status=1).messages
    assert "too old" in message
    assert "too old" in command(openvino, "doctor", program, status=1).stdout


@pytest.mark.full
def test_an_ollama_with_a_patched_ggml_is_refused_in_one_line(openvino):
    """Its own ggml is inside the program. Its CPU backends bring a second, which gives no version."""
    prefix = deps.require("ollama-0.24")
    variables = {"OLLAMA_LIBRARY_PATH": str(prefix / "lib/ollama"), "HOME": str(openvino.folder)}
    process = start(openvino, "run", "--", prefix / "bin/ollama", "runner", "--port", 0, variables=variables)
    while process.popen.poll() is None and "Server listening on 127.0.0.1" not in process.log():
        time.sleep(0.05)
    process.popen.terminate()
    run = process.finish(check=False)
    assert "Server listening on 127.0.0.1" in run.log
    assert run.status == -signal.SIGTERM
    [message] = run.messages
    assert "Ollama before 0.30" in message
