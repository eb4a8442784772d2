"""A server's memory follows its model and its context, and not the work that it has done."""

import random

import pytest

from tests.e2e.harness import Host, serve
from tests.e2e.harness.answers import prompt, prompts_of
from tests.e2e.harness.matrix import every_target

pytestmark = pytest.mark.full

# Without these flags, the server itself hoards copies of its state.
NO_COPIES = ["--cache-ram", 0, "--ctx-checkpoints", 0]


@every_target
@pytest.mark.parametrize("model", ["llama-q4_0", "qwen35moe-q4_k_m"])
def test_memory_is_flat_over_ten_thousand_tokens(openvino, model):
    lengths = random.Random(0).sample(range(1, 512), 50)
    with serve(openvino, model, *NO_COPIES) as server:
        # This meets every bucket that the rest will, and every shape: OpenVINO keeps kernels for each.
        prompts_of(1024, 2, 17, 65, 257, 514, 529, 577, *lengths)(server)
        sizes = []
        for length in lengths:
            server.complete(prompt(length), 200)
            sizes.append(server.process.resident_mib())
    print(f"resident MiB: {sizes[0]:.1f} at first, {max(sizes):.1f} at most, {sizes[-1]:.1f} at last")
    server.run.assert_whole()
    assert server.run.counters["graphs_run"] >= 10_000
    assert server.run.counters["live_programs"] <= openvino.programs_for(1)
    assert max(sizes) <= 1.05 * sizes[0]


def peak_mib(folder, target, model, depth):
    host = Host(folder / target, plugin=True, target=target)
    with serve(host, model, *NO_COPIES, "-fa", "on", "-c", depth + 256) as server:
        assert server.complete(prompt(depth))["timings"]["prompt_n"] == depth
        peak = server.process.peak_mib()
    server.run.assert_whole()
    return peak


@pytest.mark.parametrize(("model", "depth"), [("llama-f32", 16_384), ("gptoss-f32", 4096)])
def test_a_long_prompt_takes_little_more_on_portable_than_on_cpu(tmp_path, model, depth):
    """Each batch attends more cells than the last, so the heap cannot reuse what that one freed."""
    cpu, portable = (peak_mib(tmp_path, target, model, depth) for target in ("cpu", "portable"))
    print(f"peak MiB: {cpu:.0f} on cpu, {portable:.0f} on portable")
    assert portable <= 2.5 * cpu
