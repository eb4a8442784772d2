"""Several devices at once, their drivers, and the properties that users pass to them."""

import re

import pytest

from tests.e2e.harness import kl_limit
from tests.e2e.harness.answers import HYBRID, LLAMA, converse, prompts_of, worst_kl
from tests.e2e.harness.matrix import every_target, every_target_in_full
from tests.e2e.harness.ports import ports


@every_target
@pytest.mark.parametrize("model", [LLAMA, pytest.param(HYBRID, marks=pytest.mark.full)])
def test_layers_are_split_over_two_devices(openvino, ggml, model):
    expected, _ = converse(ggml, model, prompts_of(9, 1))
    flags = ["-dev", "OPENVINO0,OPENVINO1", "-ts", "1,1"]
    settings = {"DEVICE": "CPU,CPU", "DEBUG_INPUT": 1}
    actual, run = converse(openvino, model, prompts_of(9, 1), *flags, settings=settings)
    assert worst_kl(expected, actual) <= kl_limit(model, split=True)
    assert (run.splits, run.counters["refused_ops"]) == (3, {})
    assert any(port.name.startswith("OPENVINO1#") for port in ports(run))


@every_target_in_full
@pytest.mark.parametrize("count", [1, 2])
def test_tensors_are_split_over_devices(openvino, ggml, count):
    expected, _ = converse(ggml, LLAMA, prompts_of(9, 1, 70), "-fa", "on")
    flags = ["-dev", ",".join(f"OPENVINO{index}" for index in range(count)), "-sm", "tensor", "-fa", "on"]
    settings = {"DEVICE": ",".join(count * ["CPU"])}
    actual, run = converse(openvino, LLAMA, prompts_of(9, 1, 70), *flags, settings=settings)
    assert worst_kl(expected, actual) <= kl_limit(LLAMA, split=True)
    assert run.counters["refused_ops"] == {}


def listing(host, vendors, devices):
    wrapper = ["env", f"OCL_ICD_VENDORS={vendors}"]
    process = host.start(
        "llama-completion", None, "--list-devices", settings={"DEVICE": devices}, wrapper=wrapper
    )
    run = process.finish(check=False)
    assert run.status == 0
    return dict(re.findall(r"(OPENVINO\d): (.+) \(", run.stdout))


@pytest.mark.parametrize("driver", [None, "libmissing.so", "libm.so.6", "libpocl.so.2"])
def test_listing_survives_a_missing_or_foreign_opencl_driver(openvino, tmp_path, driver):
    if driver:
        (tmp_path / "vendor.icd").write_text(driver)
    listed = listing(openvino, tmp_path, "CPU,GPU")
    assert listed["OPENVINO0"] != "unusable"
    assert listed["OPENVINO1"] == "unusable"


@pytest.mark.targets("portable")
def test_only_properties_that_shape_a_program_are_in_its_key(openvino):
    def run_with(properties):
        return openvino.complete(LLAMA, tokens=2, settings={"PROPERTIES": properties})

    assert run_with("").counters["compiles"] == 1
    one_thread = run_with("inference_num_threads=1, ENABLE_CPU_PINNING=NO")
    assert (one_thread.counters["compiles"], one_thread.counters["threads"]) == (0, 1)
    other = run_with("DYNAMIC_QUANTIZATION_GROUP_SIZE=0")
    assert other.counters["compiles"] == 1
    assert any(line.startswith("model cache MISS the compile properties differ") for line in other.messages)


@pytest.mark.parametrize(
    ("properties", "reason"),
    [
        ("TURBO=1", "CPU has no property TURBO.*NUM_STREAMS"),
        ("NUM_STREAMS=lots", "NUM_STREAMS cannot be 'lots'"),
    ],
)
def test_a_bad_property_stops_the_host_with_the_reason(openvino, properties, reason):
    run = openvino.complete(LLAMA, settings={"PROPERTIES": properties}, check=False)
    assert run.status > 0
    assert any(re.search(f"GGML_OPENVINO_PROPERTIES: {reason}", line) for line in run.messages)
