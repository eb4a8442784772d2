"""whisper.cpp transcribes with the plug-in as without, given a ggml that is new enough to load it."""

import json
import re
import shutil
import subprocess

import pytest

from tests.e2e.harness.bindings import RUN, start_script
from tools import deps, models
from tools.paths import PLUGIN

pytestmark = pytest.mark.full

SENTENCE = "Good morning. This is a test of speech recognition on a small computer. Thank you very much."


@pytest.fixture
def speech(tmp_path):
    if not shutil.which("espeak-ng"):
        pytest.skip("needs espeak-ng to speak")
    path = tmp_path / "speech.wav"
    subprocess.run(["espeak-ng", "-v", "en-us+f3", "-s", "150", "-w", path, SENTENCE], check=True)
    return path


def transcribe(host, speech, *flags, ggml=None, check=True):
    """With `ggml`, that folder's libraries stand in for those that come with whisper.cpp."""
    program = deps.require("whisper.cpp") / "bin/whisper-cli"
    variables = {"GGML_BACKEND_PATH": str(PLUGIN)} if host.plugin else {}
    if ggml:
        variables["LD_PRELOAD"] = " ".join(f"{ggml}/libggml{part}.so.0" for part in ("-base", "-cpu", ""))
    command = [
        program,
        "-m",
        models.get("whisper-tiny-f16"),
        "-f",
        speech,
        "-t",
        2,
        "--no-timestamps",
        *flags,
    ]
    return host.spawn(command, variables).finish(check)


def words(text):
    return set(re.findall(r"\w+", text.lower()))


def test_its_own_ggml_is_too_old_and_the_plugin_says_so(openvino, speech):
    run = transcribe(openvino, speech, check=False)
    assert re.search(r"ggml-openvino: .*ggml 0\.9\.5", run.log)
    assert (run.status, run.counters) == (0, {})


@pytest.mark.parametrize("attention", ["--flash-attn", "--no-flash-attn"])
def test_the_same_transcript_on_a_newer_ggml(openvino, ggml, speech, attention):
    newer = deps.require("llama.cpp") / "lib"
    expected = transcribe(ggml, speech, attention, ggml=newer)
    actual = transcribe(openvino, speech, attention, ggml=newer)
    print(expected.stdout, actual.stdout)
    assert len(words(expected.stdout) & words(SENTENCE)) >= 0.8 * len(words(SENTENCE))
    assert actual.stdout == expected.stdout
    assert actual.counters["refused_ops"] == {}


def test_two_copies_of_ggml_in_one_process_are_both_served(openvino, ggml, speech):
    def turns(host, wrapper=()):
        packages = ["llama-cpp-python", "pywhispercpp", "platformdirs"]
        files = (models.get("smollm2-q8_0"), models.get("whisper-tiny-f16"), speech)
        run = start_script(host, packages, "transcribe_beside_llama.py", *files, wrapper=wrapper).finish()
        return json.loads(run.stdout), run

    expected, _ = turns(ggml)
    actual, run = turns(openvino, RUN)
    assert len(words(expected[1]["text"]) & words(SENTENCE)) >= 0.8 * len(words(SENTENCE))
    assert [turn["text"] for turn in actual] == [turn["text"] for turn in expected]
    assert all(turn["graphs"] > 0 for turn in actual)
    assert run.counters["refused_ops"] == {}
