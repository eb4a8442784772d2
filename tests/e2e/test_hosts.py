"""Hosts other than the stock one: backend API 3, and those that the plug-in must turn down."""

import pytest

from tests.e2e.harness.command import command, completion, report
from tools import deps, models
from tools.paths import BUILD

STAND_IN = BUILD / "stand-in/stand-in"


def test_api_3_computes_and_is_called_untested(openvino):
    run = command(openvino, "run", "--", STAND_IN)
    assert run.stdout == "OPENVINO0: 11 22 33 44\n"
    assert run.counters["nodes_run"] == 1
    assert "backend API 3, is newer than any that we have tested" in run.messages[0]


@pytest.mark.parametrize(
    ("program", "variables", "message"),
    [
        (STAND_IN, {"STAND_IN_VERSION": "0.9.7", "STAND_IN_API": "2"}, "ggml 0.9.7 is too old"),
        (STAND_IN, {"STAND_IN_API": "4"}, "backend API 4, is newer than we know"),
        (STAND_IN, {"STAND_IN_VERSION": "1.0.0"}, "newer than we know"),
        (f"{STAND_IN}-static", {}, "-DBUILD_SHARED_LIBS=ON"),
    ],
    ids=["old", "new API", "new version", "static"],
)
def test_an_unfit_host_is_told_why_and_so_is_the_doctor(openvino, program, variables, message):
    run = command(openvino, "run", "--", program, variables=variables, status=1)
    assert message in run.messages[0]
    assert "the backend declined" in run.log
    found = report(openvino, "doctor", program, variables=variables, status=1)
    assert not found["host"]["can_load"]
    assert message in found["problems"][0]


def test_a_host_with_no_loader_is_not_started(openvino):
    program = f"{STAND_IN}-no-loader"
    assert "-DBUILD_SHARED_LIBS=ON" in command(openvino, "run", "--", program, status=2).log
    assert "-DBUILD_SHARED_LIBS=ON" in command(openvino, "doctor", program, status=1).stdout


@pytest.mark.full
def test_llama_cpp_8224_is_too_old(openvino):
    name, *flags = completion(models.get("llama-f32"))
    program = deps.require("llama.cpp-8224") / "bin" / name
    [message] = command(openvino, "run", "--", program, *flags, status=1).messages
    assert "too old" in message
    assert "too old" in command(openvino, "doctor", program, status=1).stdout
