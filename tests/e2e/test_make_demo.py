"""`make demo`, on the build that is there."""

import pytest

from tools import models
from tools.paths import ROOT


def demo(host, *variables):
    command = ["make", "-C", ROOT, "--no-print-directory", "--assume-old=all", "demo", *variables]
    # The variables of a make that runs these tests are not this one's.
    return host.spawn(command, {"MAKEFLAGS": "", "MODEL": "", "PROMPT": ""}).finish(check=False)


def test_demo_prints_an_answer_its_speed_and_its_compiles(openvino):
    run = demo(openvino, "PROMPT=What is the capital of France? Answer in one word.")
    assert run.status == 0
    assert "Paris" in run.stdout
    assert "tokens/s" in run.stdout
    assert "compiles    1 " in run.stdout


def test_demo_takes_its_arguments_as_typed(openvino, tmp_path):
    model = tmp_path / "Anna's $5 model.gguf"
    model.symlink_to(models.get("llama-f32"))
    prompt = """-n "It's" $HOME, $(CURDIR), `date` and a \\n; #1"""
    run = demo(openvino, f"MODEL={model}", f"PROMPT={prompt}")
    assert run.status == 0
    assert f"{model.name}> {prompt}\n" in run.stdout


@pytest.mark.parametrize(
    ("variable", "complaint"), [("MODEL=absent.gguf", "not a file"), ("GGML_OPENVINO_DEVICE=CPUU", "CPUU")]
)
def test_demo_fails_clearly(openvino, variable, complaint):
    run = demo(openvino, variable)
    assert run.status != 0
    assert complaint in run.log
    assert "Traceback" not in run.log
