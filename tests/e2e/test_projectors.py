"""Image and audio projectors (`--mmproj`) in llama-server, against ggml's CPU backend."""

import base64
import functools
import io
import re
import wave

import numpy as np
import pytest

from tests.e2e.harness import MODES, Host, kl_divergence, kl_limit
from tests.e2e.harness.answers import ask, converse, worst_kl
from tests.e2e.harness.command import command
from tests.e2e.harness.matrix import every_target_in_full, matrix
from tools import llama, models
from tools.models.projectors import PROJECTORS

SAMPLE_RATE = 16000


def picture(seed, width, height):
    """A PPM file of squares in random colours, which straddle the patches."""
    side = 10
    colours = np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)
    pixels = colours[np.arange(height) // side][:, np.arange(width) // side]
    return f"P6 {width} {height} 255\n".encode() + pixels.tobytes()


def sound(seed, seconds):
    """A WAV file of tones at random pitches, four to a second."""
    pitches = np.random.default_rng(seed).uniform(100, 4000, 4 * seconds).repeat(SAMPLE_RATE // 4)
    samples = 20000 * np.sin(2 * np.pi * pitches.cumsum() / SAMPLE_RATE)
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setnchannels(1)
        writer.setsampwidth(2)
        writer.setframerate(SAMPLE_RATE)
        writer.writeframes(samples.astype("<i2").tobytes())
    return file.getvalue()


# The first two of each differ in content alone. The third picture's size gives Qwen another graph.
MEDIA = {
    "vision": [picture(0, 168, 140), picture(1, 168, 140), picture(2, 84, 196)],
    "audio": [sound(0, 30), sound(1, 30)],
}


def media_for(family):
    return MEDIA[PROJECTORS[family].medium]


def text_model(family):
    return f"{PROJECTORS[family].text}-f32"


def describe(host, family, *flags):
    """Asks about each of the projector's media in turn. Returns the answers and the `Run`."""

    def dialogue(server):
        marker = server.request("GET", "/props")[1]["media_marker"]
        prompts = [
            {"prompt_string": f"{marker}it is", "multimodal_data": [base64.b64encode(medium).decode()]}
            for medium in media_for(family)
        ]
        return [ask(server, prompt, cache_prompt=False) for prompt in prompts]

    projector = models.get(f"{family}-mmproj-f16")
    return converse(host, text_model(family), dialogue, "--mmproj", projector, *flags)


@pytest.fixture(scope="session")
def expected(tmp_path_factory):
    """The answers of ggml's CPU backend, each computed once."""
    host = Host(tmp_path_factory.mktemp("projectors"), plugin=False)
    return functools.cache(lambda family, *flags: describe(host, family, *flags)[0])


def assert_agrees(family, reference, actual):
    limit = kl_limit(text_model(family))
    assert worst_kl(reference, actual) <= limit
    # Agreement would mean nothing if the text model paid no heed to the projector.
    apart = kl_divergence(actual[0].values, actual[1].values)
    print(f"KL divergence between two media: {apart:.6f}")
    assert apart > 20 * limit


def assert_projector_is_whole(run, device=llama.DEVICE):
    """libmtmd names its backend, and reports the splits of its own graph. One split leaves ggml nothing."""
    assert f"CLIP using {device} backend" in run.log
    assert set(re.findall(r"graph splits = (\d+), nodes", run.log)) == {"1"}
    assert run.counters["refused_ops"] == {}


@every_target_in_full
@matrix("family", PROJECTORS, everyday=[("gemma3",), ("qwen25vl",), ("ultravox",)])
def test_a_projector_runs_with_its_text_model(openvino, expected, family):
    answers, run = describe(openvino, family, *MODES["flash"])
    assert_agrees(family, expected(family, *MODES["flash"]), answers)
    assert_projector_is_whole(run)
    run.assert_whole()


@every_target_in_full
@matrix("family, mode", PROJECTORS, ("flash", "plain"), everyday=[("qwen3vl", "plain")])
def test_a_projector_runs_alone(openvino, expected, family, mode):
    """With the text model left to ggml, the counters hold nothing but the projector's work."""
    answers, run = describe(openvino, family, *MODES[mode], "-ngl", 0, "--no-op-offload")
    assert_agrees(family, expected(family, *MODES[mode]), answers)
    assert_projector_is_whole(run)
    # libmtmd follows a sound with 30 seconds of silence, which take a graph of their own.
    graphs_each = 2 if PROJECTORS[family].medium == "audio" else 1
    assert run.counters["graphs_run"] == graphs_each * len(media_for(family))


@pytest.fixture
def under_run(openvino, tmp_path):
    """Shows llama-mtmd-cli a picture, under `ggml-openvino run`."""
    image = tmp_path / "picture.ppm"
    image.write_bytes(MEDIA["vision"][0])
    words = ["llama-mtmd-cli", "-m", models.get("gemma3-f32"), "--mmproj", models.get("gemma3-mmproj-f16")]
    words += ["--image", image, "-p", "it is", "-c", 256, "-n", 2, "--no-warmup", "-lv", 4]
    return lambda *flags, **options: command(openvino, "run", "--", *words, *flags, **options)


def test_run_needs_no_flag_for_the_projector(under_run):
    run = under_run()
    assert_projector_is_whole(run)
    run.assert_whole()


@pytest.mark.full
def test_the_text_models_device_does_not_place_the_projector(under_run):
    run = under_run("-dev", "none")
    assert_projector_is_whole(run)
    assert run.counters["graphs_run"] == 1


@pytest.mark.full
def test_libmtmds_variable_chooses_the_device(under_run):
    variables = {"MTMD_BACKEND_DEVICE": "OPENVINO1"}
    run = under_run("-dev", "none", settings={"DEVICE": "CPU,CPU"}, variables=variables)
    assert_projector_is_whole(run, "OPENVINO1")
    assert run.counters["graphs_run"] == 1


@pytest.mark.full
def test_a_projector_can_be_left_to_ggml(under_run):
    run = under_run("--no-mmproj-offload")
    assert "CLIP using CPU backend" in run.log
    run.assert_whole()
