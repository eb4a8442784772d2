"""Seeded models of realistic widths, for benchmarks and for counting what a device does."""

from dataclasses import replace

from tools.models.designs import ARCHITECTURES, SMALL
from tools.models.presets import DELTA_NET, MAMBA2, TIED

LLAMA_1B = replace(
    SMALL["llama"], ends=TIED, layers=16, width=2048, hidden=8192, heads=32, kv_heads=8, vocabulary=49152
)
LLAMA_8B = replace(
    SMALL["llama"], layers=32, width=4096, hidden=14336, heads=32, kv_heads=8, head=128, vocabulary=128256
)
# Qwen3-30B-A3B at half its width, with half its experts and a sixth of its layers.
QWEN3MOE_900M = replace(
    SMALL["qwen3moe"],
    extra={"expert_count": 64, "expert_used_count": 8, "expert_feed_forward_length": 512},
    layers=8,
    width=1024,
    heads=16,
    head=128,
    vocabulary=32768,
)

# Their weights are drawn as quantized blocks.
LARGE = {
    "llama-1b": LLAMA_1B,
    "llama-8b": LLAMA_8B,
    "qwen3moe-900m": QWEN3MOE_900M,
    # The layers and experts of Granite 3's MoE of this size.
    "qwen3moe-1300m": replace(
        QWEN3MOE_900M, extra={**QWEN3MOE_900M.extra, "expert_count": 32}, layers=24, kv_heads=8, head=64
    ),
    # Qwen3.5 0.8B, with a fifth of its vocabulary.
    "qwen35-550m": replace(
        SMALL["qwen35"],
        ends=TIED,
        kinds=(*3 * SMALL["qwen35"].kinds[:1], SMALL["qwen35"].kinds[1]),
        extra={
            **DELTA_NET,
            "full_attention_interval": 4,
            "rope.dimension_count": 64,
            "rope.dimension_sections": [11, 11, 10, 0],
            "ssm.inner_size": 2048,
            "ssm.state_size": 128,
            "ssm.time_step_rank": 16,
            "ssm.group_count": 16,
        },
        layers=24,
        width=1024,
        hidden=3584,
        heads=8,
        head=256,
        vocabulary=49152,
    ),
    # Gemma 3 4B's layers, of which it has 34, with an eighth of its vocabulary.
    "gemma3-650m": replace(
        SMALL["gemma3"],
        ends=TIED,
        extra={**SMALL["gemma3"].extra, "attention.sliding_window": 1024},
        layers=6,
        width=2560,
        hidden=10240,
        heads=8,
        kv_heads=4,
        head=256,
        vocabulary=32768,
    ),
    "mamba2-370m": replace(
        ARCHITECTURES["mamba2"],
        ends=TIED,
        extra={
            **MAMBA2,
            "ssm.inner_size": 3072,
            "ssm.state_size": 128,
            "ssm.time_step_rank": 48,
            "ssm.group_count": 1,
        },
        layers=20,
        width=1536,
        heads=48,
        vocabulary=49152,
    ),
    "rwkv7-400m": replace(ARCHITECTURES["rwkv7"], layers=24, width=1024, hidden=4096, vocabulary=49152),
}

# gpt-oss-20b's layers, of which it has 24, with half its experts and a sixth of its vocabulary.
GPT_OSS_1900M = replace(
    ARCHITECTURES["gptoss"],
    extra={
        **ARCHITECTURES["gptoss"].extra,
        "attention.sliding_window": 128,
        "expert_count": 16,
        "expert_feed_forward_length": 2880,
    },
    width=2880,
    hidden=2880,
    heads=64,
    kv_heads=8,
    vocabulary=32768,
)
# Four layers of the 1 B Llama, to time each format in.
LLAMA_260M = replace(LLAMA_1B, layers=4, vocabulary=8192)
