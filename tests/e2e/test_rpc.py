"""One model spread over two RPC servers on loopback, each with the plug-in and a cache of its own."""

import socket
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from tests.e2e.harness import Host, kl_divergence, kl_limit
from tests.e2e.harness.bindings import RUN, generate, in_tree_libraries
from tests.e2e.harness.host import TIMEOUT
from tools import deps, llama

pytestmark = pytest.mark.full

ADDRESS = "127.0.0.1"


@contextmanager
def rpc_server(host, settings):
    with socket.create_server((ADDRESS, 0)) as spare:
        port = spare.getsockname()[1]
    script = Path(__file__).with_name("serve_rpc.py")
    words = [*RUN, sys.executable, script, deps.require("in-tree") / "lib/libggml.so.1", f"{ADDRESS}:{port}"]
    process = host.spawn(words, in_tree_libraries() | llama.plugin_variables(settings))
    try:
        deadline = time.monotonic() + TIMEOUT
        while not is_listening(port):
            assert process.popen.poll() is None, "the server ended before it listened"
            assert time.monotonic() < deadline
            time.sleep(0.05)
        yield process, f"{ADDRESS}:{port}"
    finally:
        process.popen.kill()
        process.finish(check=False)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex((ADDRESS, port)) == 0


def spread(client, hosts, model, settings):
    """Returns the logits, and each server's log. A server never frees its backend, so it leaves no
    counters.
    """
    with ExitStack() as stack:
        servers = [stack.enter_context(rpc_server(host, settings)) for host in hosts]
        endpoints = [endpoint for _, endpoint in servers]
        logits, _ = generate(client, "in-tree", model, *endpoints, variables=in_tree_libraries())
    return logits, [process.log() for process, _ in servers]


@pytest.mark.parametrize("model", ["llama-f32", "qwen35moe-f32"])
def test_two_servers_share_a_model_and_start_warm(ggml, tmp_path, model):
    hosts = [Host(tmp_path / name, plugin=True) for name in ("first", "second")]
    cold, logs = spread(ggml, hosts, model, {})
    assert all("model cache WROTE" in log for log in logs)
    assert kl_divergence(generate(ggml, "llama-cpp-python", model)[0], cold) <= kl_limit(model, split=True)

    warm, logs = spread(ggml, hosts, model, {"COMPILED_MODEL_CACHE_ONLY": 1})
    assert all("model cache HIT" in log for log in logs)
    assert kl_divergence(cold, warm) <= kl_limit(model)
