"""What a user sees of the device and the settings, good and bad."""

import re
from pathlib import Path

import pytest

from tools import models
from tools.llama import DEVICE

MODEL = "llama-f32"


def list_devices(host, **settings):
    run = host.run("llama-completion", None, "--list-devices", settings=settings, check=False)
    assert run.status == 0
    return run


def assert_failed_cleanly(run):
    """A negative status is a signal, such as an abort."""
    assert run.status > 0
    assert not run.counters.get("graphs_run")


def test_device_is_listed_with_its_name_and_memory(openvino):
    listed = re.search(rf"{DEVICE}: (.+) \((\d+) MiB, (\d+) MiB free\)", list_devices(openvino).stdout)
    assert listed
    processor = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())[1]
    assert processor.split()[0] in listed[1]
    assert 0 < int(listed[3]) <= int(listed[2])


@pytest.mark.parametrize(
    "command",
    [("llama-completion", MODEL, "-no-cnv", "-p", "Hi", "-n", 1), ("llama-simple", MODEL, "-n", 1)],
    ids=["asked for by name", "taken if there"],
)
@pytest.mark.parametrize("device", ["CPUU", "GPU.99"])
def test_wrong_device_is_an_error_that_lists_the_real_ones(openvino, device, command):
    run = openvino.run(*command, settings={"DEVICE": device}, check=False)
    assert any(device in message and re.search(r"\bCPU\b", message) for message in run.messages)
    assert_failed_cleanly(run)


@pytest.mark.parametrize(
    ("name", "value"), [("TARGET", "fastest"), ("CACHE_MAX_SIZE", "plenty"), ("PROFILING", "perhaps")]
)
def test_bad_value_is_an_error_that_names_the_setting(openvino, name, value):
    run = openvino.complete(MODEL, settings={name: value}, check=False)
    assert any(f"GGML_OPENVINO_{name}" in message and value in message for message in run.messages)
    assert_failed_cleanly(run)


def test_unknown_setting_gets_a_warning_with_the_nearest(openvino):
    run = openvino.complete(MODEL, settings={"DEVISE": "GPU"})
    run.assert_whole()
    assert any("GGML_OPENVINO_DEVISE" in line and "GGML_OPENVINO_DEVICE" in line for line in run.messages)


def test_settings_are_read_as_people_type_them(openvino, tmp_path):
    settings = {"DEVICE": " cpu.0 ", "TARGET": "", "CACHE_MAX_SIZE": "20 GiB", "LOG_UNSUPPORTED_OPS": "Yes"}
    settings |= {
        "CACHE_DIR": f'"{tmp_path}/my cache"',
        "PROPERTIES": "inference_num_threads=1;log_level=log_none",
    }
    run = openvino.complete(MODEL, settings=settings)
    run.assert_whole()
    assert run.counters["threads"] == 1
    [entry] = (tmp_path / "my cache").glob("*.ovcache")
    assert entry.stat().st_size < models.get(MODEL).stat().st_size / 10, "it holds weights, as for an NPU"
