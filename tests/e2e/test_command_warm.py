"""`ggml-openvino warm`."""

import shlex
import signal
import tempfile
import time
from pathlib import Path

import pytest

from tests.e2e.harness import serve
from tests.e2e.harness.answers import GEMMA, HYBRID, LLAMA, ask, ask_together, prompt
from tests.e2e.harness.command import command, report, start
from tests.e2e.harness.host import TIMEOUT
from tools import llama, models

ONLY = {"COMPILED_MODEL_CACHE_ONLY": 1}


def full(*values):
    return pytest.param(*values, marks=pytest.mark.full)


@pytest.mark.parametrize(
    ("model", "flags"),
    [
        (LLAMA, ("-np", 2, "-ub", 128)),
        full(LLAMA, ("-np", 3, "-fa", "off", "-kvu")),
        full(GEMMA, ("-np", 2)),
        full(HYBRID, ("-np", 3)),
    ],
)
def test_a_server_with_the_same_flags_never_compiles(openvino, model, flags):
    flags = ("-c", 3072, *flags)
    assert report(openvino, "warm", models.get(model), *flags)["compiled"] > 0
    with serve(openvino, model, *flags, settings=ONLY) as server:
        ask(server, prompt(700))
        ask(server, prompt(1))
        ask_together(server, [(prompt(length), 5) for length in (3, 300, 65, 130, 17)], clients=3)
    assert server.run.counters["compiles"] == 0
    assert server.run.counters["disk_hits"] > 0


@pytest.mark.full
def test_each_bucket_of_the_static_target_is_covered(openvino):
    flags, static = ("-np", 1, "-c", 1024, "-ub", 64), {"TARGET": "static"}
    run = command(openvino, "warm", models.get(LLAMA), *flags, settings=static)
    assert "[3/6] every batch size, in a context of 1024 tokens" in run.messages
    with serve(openvino, LLAMA, *flags, settings=static | ONLY) as server:
        for length in (900, 1, 30, 330, 517):
            ask(server, prompt(length))
    assert server.run.counters["compiles"] == 0


def test_a_cache_that_would_fail_requests_is_an_error(openvino, tmp_path):
    # This host's second server builds other graphs than its first.
    script = tmp_path / "llama-server"
    script.write_text(
        '#!/bin/sh\n[ "$GGML_OPENVINO_COMPILED_MODEL_CACHE_ONLY" = on ] &&\n'
        '  set -- "$@" --rope-freq-base 5 --no-warmup\n'
        f'exec {shlex.quote(str(llama.program("llama-server")))} "$@"\n'
    )
    script.chmod(0o700)
    run = command(openvino, "warm", "--llama-cpp", tmp_path, models.get(LLAMA), "-np", 1, "-c", 256, status=2)
    assert "24 of 24 new requests needed a program that the cache lacks" in run.log


@pytest.mark.full
def test_a_context_shift_is_covered(openvino):
    flags = ("-np", 1, "-c", 256, "--context-shift")
    command(openvino, "warm", models.get(LLAMA), *flags)
    with serve(openvino, LLAMA, *flags, settings=ONLY) as server:
        ask(server, prompt(240), count=40)
    assert "context shift" in server.run.log


@pytest.mark.full
def test_an_embedding_server_is_covered(openvino):
    flags = ("-np", 2, "-c", 1024, "--embeddings", "--pooling", "mean")
    command(openvino, "warm", models.get(LLAMA), *flags)
    with serve(openvino, LLAMA, *flags, settings=ONLY) as server:
        assert len(server.post("/embedding", content=[prompt(100), prompt(9)])) == 2


def test_it_takes_a_services_flags_and_shows_progress(openvino):
    words = ("warm", models.get(LLAMA), "-np", 1, "-c", 256, "--host", "127.0.0.1", "--api-key", "made-up")
    first = command(openvino, *words, settings=ONLY)
    assert "[1/3] short prompts" in first.messages
    assert str(openvino.cache) in first.stdout
    again = report(openvino, *words)
    assert again["compiled"] == 0 < again["already_cached"]


def test_a_cache_that_keeps_nothing_is_an_error(openvino):
    words = ("warm", models.get(LLAMA), "-np", 1, "-c", 256)
    assert "cache is off" in command(openvino, *words, settings={"CACHE_DIR": "off"}, status=2).log
    assert "could be stored" in command(openvino, *words, settings={"CACHE_MAX_SIZE": "1K"}, status=2).log


def test_a_signal_ends_the_server_and_leaves_nothing(openvino):
    # pytest's own folders are too deep for a socket.
    with tempfile.TemporaryDirectory() as scratch:
        process = start(openvino, "warm", models.get(LLAMA), variables={"TMPDIR": scratch})
        deadline = time.monotonic() + TIMEOUT
        while not list(Path(scratch).glob("*/server.sock")):
            assert process.popen.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.01)
        pid = process.popen.pid
        [server] = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        process.popen.terminate()
        assert process.finish(check=False).status == -signal.SIGTERM
        assert not Path("/proc", server).exists()
        assert not list(Path(scratch).iterdir())
