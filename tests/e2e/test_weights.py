"""Programs that hold weights are never mixed up, and no weights are held more often than they must be."""

import os
import re
import shutil
from pathlib import Path

import gguf
import numpy as np
import pytest

from tests.e2e.harness import serve
from tests.e2e.harness.answers import ask, prompt, prompts_of
from tests.e2e.harness.library import decode, job
from tools import models

pytestmark = pytest.mark.targets("portable")

MODEL = "llama-q4_k_m"


def offloaded_bytes(model):
    tensors = gguf.GGUFReader(models.get(model)).tensors
    return sum(tensor.n_bytes for tensor in tensors if tensor.name != "token_embd.weight")


def change_a_block(file):
    [tensor] = (
        each for each in gguf.GGUFReader(file, "r+").tensors if each.name == "blk.2.attn_output.weight"
    )
    tensor.data[100, 50] ^= 0xFF
    tensor.data.flush()


def test_models_that_differ_in_one_block_share_no_program(openvino, tmp_path):
    twin = Path(shutil.copy(models.get(MODEL), tmp_path / "twin.gguf"))
    change_a_block(twin)

    both = [job(MODEL, [5]), job(twin, [5])]
    cold, [first, second] = decode(openvino, both)
    assert cold.counters["compiles"] == 2
    assert not np.array_equal(first, second)
    # One after the other, they may well be mapped at the same address.
    warm, again = decode(openvino, both[1:], both[:1])
    assert (warm.counters["compiles"], warm.counters["disk_hits"]) == (0, 2)
    assert np.array_equal(again, [second, first])


def test_a_file_that_changes_under_a_server_does_not_reach_the_cache(openvino, tmp_path):
    file = Path(shutil.copy(models.get(MODEL), tmp_path / "changing.gguf"))
    with serve(openvino, file) as server:
        ask(server, prompt(5), 1)
        change_a_block(file)
        # Its sampler joins the graph, which then needs another program.
        body = {"prompt": prompt(100), "n_predict": 1, "backend_sampling": True}
        status, _ = server.request("POST", "/completion", body)
    assert (status, server.run.counters["disk_writes"]) == (500, 1)
    assert any("file has changed since it was loaded" in line for line in server.run.messages)


def test_every_byte_is_hashed_once(openvino):
    with serve(openvino, MODEL) as server:
        prompts_of(1, 9, 40)(server)
    assert server.run.counters["bytes_hashed"] == offloaded_bytes(MODEL)


def test_a_program_above_the_cap_is_skipped_with_a_message(openvino):
    run = openvino.complete(MODEL, settings={"CACHE_MAX_SIZE": "1M"})
    assert any(re.search("not stored, as the cap is 1.*CACHE_MAX_SIZE", line) for line in run.messages)
    assert {file.name for file in openvino.cache.iterdir()} == {"ovcache.lock", "ovcache.stats"}


def resident_share(server, name):
    """Of the mappings of the files with that in their path."""
    sizes = re.findall(
        rf"{re.escape(name)}.*\nSize: +(\d+) kB\n(?:.*\n)*?Rss: +(\d+) kB",
        Path(f"/proc/{server.process.popen.pid}/smaps").read_text(),
    )
    return sum(int(resident) for _, resident in sizes) / sum(int(size) for size, _ in sizes)


def test_neither_the_file_nor_the_blob_stays_in_memory(openvino):
    model = "smollm2-q4_0"
    for _ in ("cold", "warm"):
        with serve(openvino, model) as server:
            # It has warmed up. Each later run maps the scales again, and the kernel what lies around them.
            assert resident_share(server, models.get(model).name) < 0.1
            assert resident_share(server, str(openvino.cache)) < 0.1


def test_a_context_that_cannot_fit_fails_at_load_and_says_why(openvino):
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    bytes_per_cell = 30 * 2 * 192 * 2
    run = openvino.complete("smollm2-q4_0", "-c", 2 * memory // bytes_per_cell, "--fit", "off", check=False)
    assert run.status > 0
    assert any(
        re.search("CPU has .* of memory, too little for .* lower -ngl or -c", line) for line in run.messages
    )
