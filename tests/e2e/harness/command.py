"""Runs the `ggml-openvino` command as a user does who has the stock llama.cpp on PATH."""

import json
import os

from tools import llama
from tools.paths import BUILD

COMMAND = BUILD / "ggml-openvino"


def start(host, *words, settings=None, variables=None, program=COMMAND):
    path = f"{llama.program('llama-server').parent}:{os.defpath}"
    return host.spawn(
        [program, *words], {"PATH": path} | llama.plugin_variables(settings or {}) | (variables or {})
    )


def command(host, *words, status=0, **options):
    run = start(host, *words, **options).finish(check=False)
    assert run.status == status
    return run


def report(host, *words, **options):
    return json.loads(command(host, *words, "--json", **options).stdout)


def completion(model, *flags):
    """The words of a short llama-completion."""
    return ["llama-completion", "-m", model, "-no-cnv", "-c", 256, "-p", "Once", "-n", 4, "-lv", 4, *flags]
