"""`ggml-openvino doctor`. `test_hosts.py` has its verdicts on hosts that cannot load the plug-in."""

import shutil
import sys

import pytest

from tests.e2e.harness.command import COMMAND, command, report
from tools import deps, llama
from tools.paths import PLUGIN


def test_a_sound_machine_has_no_problem(openvino):
    found = report(openvino, "doctor", "llama-server", settings={"CACHE_MAX_SIZE": "1G"})
    assert found["problems"] == []
    assert found["plugin"] == str(PLUGIN)
    assert "CPU" in [device["name"] for device in found["devices"]]
    assert found["instruction_set"] in found["instruction_sets"]
    assert found["settings"]["GGML_OPENVINO_CACHE_MAX_SIZE"] == "1G"
    assert found["cache"] == {"folder": str(openvino.cache), "entry_count": 0, "size_bytes": 0}
    assert found["host"] == {
        "name": "llama-server",
        "can_load": True,
        "ggml": "ggml 0.12.0, with backend API 2",
    }
    assert not openvino.cache.exists()


def test_a_library_is_a_host_too(openvino):
    text = command(openvino, "doctor", deps.require("llama.cpp") / "lib/libllama.so").stdout
    assert "can load the plug-in: ggml 0.12.0" in text
    assert text.endswith("No problems found.\n")


def test_with_no_host_it_finds_them(openvino, tmp_path):
    library = tmp_path / "llama_cpp/lib/libllama.so"
    library.parent.mkdir(parents=True)
    library.symlink_to(deps.require("llama.cpp") / "lib/libllama.so")
    (tmp_path / "llama_cpp/__init__.py").write_text("raise SystemExit('it must not be imported')")
    (tmp_path / "python3").symlink_to(sys.executable)
    server = llama.program("llama-server")
    variables = {"PATH": f"{tmp_path}:{server.parent}:/bin", "PYTHONPATH": str(tmp_path)}
    variables["LD_LIBRARY_PATH"] = str(server.parents[1] / "lib")
    found = report(openvino, "doctor", variables=variables)
    assert [(host["name"], host["can_load"]) for host in found["hosts"]][:2] == [
        (str(server), True),
        (str(library), True),
    ]
    assert found["host"] is None
    assert "no llama-server" in command(openvino, "doctor", variables={"PATH": str(library.parent)}).stdout


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ({"DEVICE": "GPU.99"}, "this machine has: CPU"),
        ({"CACHE_MAX_SIZE": "lots"}, "such as 20G"),
        ({"COMPILED_MODEL_CACHE_ONLY": 1}, "ggml-openvino warm"),
    ],
)
def test_a_problem_is_told_once_with_its_remedy(openvino, settings, remedy):
    [problem] = report(openvino, "doctor", settings=settings, status=1)["problems"]
    assert remedy in problem


def test_a_cache_that_others_can_write_is_a_problem(openvino):
    openvino.cache.mkdir(parents=True)
    openvino.cache.chmod(0o777)
    [problem] = report(openvino, "doctor", status=1)["problems"]
    assert "mode 700" in problem


def test_a_misspelt_setting_is_only_a_warning(openvino):
    warnings = report(openvino, "doctor", settings={"DEVISE": "GPU"})["warnings"]
    assert sum(warning.startswith("GGML_OPENVINO_DEVISE") for warning in warnings) == 1


@pytest.mark.parametrize(("host", "remedy"), [("no-such-host", "PATH"), ("ls", "such as llama-server")])
def test_what_is_no_host_is_a_problem(openvino, host, remedy):
    [problem] = report(openvino, "doctor", host, status=1)["problems"]
    assert remedy in problem


def test_it_runs_without_openvino_and_says_so(openvino, tmp_path):
    (tmp_path / PLUGIN.name).write_bytes(PLUGIN.read_bytes().replace(b"libopenvino.so.", b"libopenvin0.so."))
    [problem] = report(openvino, "doctor", program=shutil.copy(COMMAND, tmp_path), status=1)["problems"]
    assert "libopenvin0.so" in problem
    assert "install the OpenVINO" in problem
