"""Plays a host that forks or aborts, as the JSON argument says. It prints what it saw, as JSON."""

import ctypes
import json
import os
import signal
import sys
import time
from ctypes import c_bool, c_void_p

from libllama import load_model, make_batch, open_context, open_library

PATIENCE = 60


def decode(api, context, count):
    return api.llama_decode(context, make_batch(count * [7], count * [0]))


def in_child(work):
    """The exit status of a forked child, which leaves through the C library's exit handlers."""
    if (child := os.fork()) == 0:
        signal.alarm(PATIENCE)
        ctypes.CDLL(None).exit(abs(work()))
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def fork(api, model):
    def use(context):
        status = decode(api, context, 3)
        api.llama_free(context)
        return status

    # With more threads, ggml's own OpenMP does not survive a fork.
    context = open_context(api, model, context=256, threads=(1, 1))
    seen = {"before": in_child(lambda: use(context)), "first": decode(api, context, 3)}
    seen["after"] = in_child(lambda: use(context))
    seen["idle"] = in_child(lambda: 0)
    return seen | {"parent": use(context)}


def abort(api, model):
    context = open_context(api, model, context=2048)
    deadline = None

    @ctypes.CFUNCTYPE(c_bool, c_void_p)
    def is_late(_):
        return deadline is not None and time.monotonic() > deadline

    api.llama_set_abort_callback(c_void_p(context), is_late, None)
    decode(api, context, 512)
    start = time.monotonic()
    seen = {"whole": decode(api, context, 512)}
    deadline = time.monotonic() + (time.monotonic() - start) / 4
    seen["aborted"] = decode(api, context, 512)
    deadline = None
    seen["next"] = decode(api, context, 512)
    api.llama_free(context)
    return seen


def main(scene, model, library, newer, plugin, device):
    api = open_library(library, newer, plugin)
    print(json.dumps({"fork": fork, "abort": abort}[scene](api, load_model(api, model, device))))


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
