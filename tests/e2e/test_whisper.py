"""whisper.cpp transcribes with the plug-in as without, given a ggml that is new enough to load it."""

import re
import shutil
import subprocess

import pytest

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
    newer = deps.require("llama-cpp-python") / "llama_cpp/lib"
    expected = transcribe(ggml, speech, attention, ggml=newer)
    actual = transcribe(openvino, speech, attention, ggml=newer)
    print(expected.stdout, actual.stdout)
    assert len(words(expected.stdout) & words(SENTENCE)) >= 0.8 * len(words(SENTENCE))
    assert actual.stdout == expected.stdout
    assert actual.counters["refused_ops"] == {}
