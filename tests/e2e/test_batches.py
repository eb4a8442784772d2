"""Any batch size, prompt length and type of KV cache gives the distributions of ggml's CPU backend."""

from tests.e2e.harness import kl_limit
from tests.e2e.harness.answers import GEMMA, HYBRID, KINDS, LLAMA, each_kind, prompts_of
from tests.e2e.harness.matrix import matrix


def assert_whole_in_one_compile(run):
    run.assert_whole()
    assert run.counters["compiles"] == 1


@matrix(
    "model, sizes",
    KINDS,
    ["2/1", "7/3", "64/64", "100/33", "32/512", "2048/2048"],
    everyday=[(LLAMA, "2/1"), (GEMMA, "100/33"), (HYBRID, "7/3"), (HYBRID, "2048/2048")],
)
def test_any_batch_size(agree, model, sizes):
    batch, ubatch = sizes.split("/")
    longest = 600 if int(ubatch) > 3 else 70
    assert_whole_in_one_compile(agree(model, prompts_of(longest, 1, 10), "-b", batch, "-ub", ubatch))


@each_kind
def test_a_batch_of_one(compare, model):
    # llama-server cannot start with it on any backend.
    result = compare(model, "-b", 1, context=64)
    assert_whole_in_one_compile(result.run)
    assert result.kl <= kl_limit(model)


@matrix(
    "model, flash, whole",
    KINDS,
    ["on", "off"],
    [False, True],
    everyday=[(LLAMA, "off", False), (GEMMA, "on", False), (GEMMA, "off", True), (HYBRID, "on", False)],
)
def test_prompts_around_the_window_and_multiples_of_256(agree, model, flash, whole):
    # The window is 32. The generated tokens cross each edge too.
    lengths = [edge + offset for edge in (32, 256, 512) for offset in (-2, -1, 0, 1)]
    flags = ["-fa", flash, "-ub", 128, *(["--swa-full"] if whole else [])]
    assert_whole_in_one_compile(agree(model, prompts_of(*lengths), *flags))


@matrix(
    "model, kv, flash",
    KINDS,
    ["f16", "f32", "bf16", "q8_0", "q4_0"],
    ["on", "off"],
    everyday=[
        (LLAMA, "q4_0", "on"),
        (LLAMA, "bf16", "off"),
        (GEMMA, "f32", "on"),
        (GEMMA, "q8_0", "off"),
        (HYBRID, "q8_0", "on"),
        (HYBRID, "bf16", "on"),
    ],
)
def test_every_type_of_kv_cache(agree, model, kv, flash):
    # Without flash attention, llama.cpp quantizes only the keys.
    values = "f16" if flash == "off" and kv.startswith("q") else kv
    flags = ["-fa", flash, "-ctk", kv, "-ctv", values]
    assert_whole_in_one_compile(agree(model, prompts_of(1, 40, 300, count=24), *flags, kv=kv))
