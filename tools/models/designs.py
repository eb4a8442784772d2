"""The seeded models, a row each. The tests run every row of `ARCHITECTURES`, and the manual lists them."""

from dataclasses import replace

from tools.models import parts as p
from tools.models.design import Design, Layer
from tools.models.newer_designs import NEWER_ARCHITECTURES
from tools.models.presets import (
    ABSORBED,
    BIASED_ROUTING,
    DELTA_NET,
    ENDS,
    GEMMA,
    GRANITE,
    HALF_ROTATED,
    LATENT,
    LAYER_NORM,
    LLAMA,
    MAMBA,
    MAMBA2,
    MOE,
    NORMS,
    NORMS_AROUND_ATTENTION,
    POST_NORMS,
    QWEN3,
    QWEN3MOE,
    QWEN_EXPERTS,
    SCALED_EMBEDDING,
    SIGMOID_MOE,
    SIGMOID_ROUTER,
    TIED,
    UNSCALED_SCORES,
    YARN,
)
from tools.models.writer import Metadata

_BIASED_ENDS = (p.embedding, p.biased(p.norms("output")), p.output)
_EMBEDDING_NORM = p.biased(p.norms("token_embd"))

_BIASED_QKV = p.biased(p.attention, but="attn_output")
_MIXTRAL = Layer(NORMS, p.attention, p.experts)
_QWEN2 = Layer(NORMS, _BIASED_QKV, p.gated)
_GPT = Layer(p.biased(NORMS, p.fused_attention, p.ungated))
_GEMMA4_EXPERTS = p.joined(
    p.fused_scaled_experts, p.vectors("pre_ffw_norm_2", "post_ffw_norm_1", "post_ffw_norm_2")
)
_LATENT_DENSE = Layer(NORMS, p.latent_attention, p.gated)
_BERT_NORMS = p.biased(p.norms("attn_output", "layer_output"))

_WINDOW: Metadata = {"attention.sliding_window": 32, "attention.sliding_window_pattern": 2}
_RWKV: Metadata = {**LAYER_NORM, "wkv.head_size": 64}
_GEMMA4: Metadata = {
    "attention.sliding_window": 32,
    "attention.sliding_window_pattern": [True, False, True, False],
    "attention.key_length_swa": 64,
    "attention.value_length_swa": 64,
    "rope.dimension_count_swa": 64,
    "rope.freq_base_swa": 10000.0,
    "final_logit_softcapping": 10.0,
    "embedding_length_per_layer_input": 0,
}
_ENCODER: Metadata = {**LAYER_NORM, "attention.causal": False, "tokenizer.ggml.token_type_count": 2}

# Tied to the output as well, they would make the model repeat its input.
_SCALED_TIED_EMBEDDING = {"token_embd.weight": 1 / 4, "output_norm.weight": 4}

# fmt: off
ARCHITECTURES = {
    "llama": Design(
        "Llama 2", "llama", "Grouped heads, RoPE, SwiGLU",
        ENDS, (LLAMA,)),
    "llama3": Design(
        "Llama 3", "llama", "RoPE frequency factors",
        (*ENDS, p.rope_factors("freqs")), (LLAMA,), heads=8, head=32),
    "llama4": Design(
        "Llama 4", "llama4", "Experts weighted at their input, layers without RoPE",
        ENDS, (LLAMA, Layer(NORMS, p.attention, p.experts, p.shared_expert)),
        {**MOE, "expert_used_count": 1, "interleave_moe_layer_step": 2}, SIGMOID_ROUTER),
    "mistral": Design(
        "Mistral 3", "mistral3", "YaRN, attention temperature",
        ENDS, (LLAMA,), {**YARN, "attention.temperature_scale": 0.3}),
    "mixtral": Design(
        "Mixtral", "llama", "Experts",
        ENDS, (_MIXTRAL,), MOE, hidden=256),
    "smollm3": Design(
        "SmolLM3", "smollm3", "Layers without RoPE, tied embeddings",
        TIED, (LLAMA,)),
    "qwen2": Design(
        "Qwen2", "qwen2", "Biased queries, keys and values; NeoX RoPE",
        ENDS, (_QWEN2,)),
    "qwen2moe": Design(
        "Qwen2 MoE", "qwen2moe", "Experts, a gated shared expert",
        ENDS, (Layer(NORMS, _BIASED_QKV, QWEN_EXPERTS),), MOE),
    "qwen2vl": Design(
        "Qwen2-VL, text", "qwen2vl", "Multi-section RoPE",
        ENDS, (_QWEN2,), {"rope.dimension_sections": [8, 12, 12, 0]}),
    "qwen3": Design(
        "Qwen3", "qwen3", "Normed heads",
        ENDS, (QWEN3,)),
    "qwen3moe_top4": Design(
        "Qwen3 MoE", "qwen3moe", "Experts",
        ENDS, (QWEN3MOE,), MOE),
    "qwen3vl": Design(
        "Qwen3-VL, text", "qwen3vl", "Interleaved multi-section RoPE, inputs to several layers",
        ENDS, (QWEN3,), {"rope.dimension_sections": [12, 10, 10, 0], "n_deepstack_layers": 2}),
    "qwen3next": Design(
        "Qwen3-Next", "qwen3next", "Gated delta net with fused gates, experts",
        ENDS, (Layer(NORMS_AROUND_ATTENTION, p.delta_net_with_fused_gates, QWEN_EXPERTS),
                Layer(NORMS_AROUND_ATTENTION, p.gated_attention, QWEN_EXPERTS)), {**DELTA_NET, **MOE}),
    "qwen35": Design(
        "Qwen3.5", "qwen35", "Gated delta net, gated attention",
        ENDS, (Layer(NORMS_AROUND_ATTENTION, p.delta_net, p.gated),
                Layer(NORMS_AROUND_ATTENTION, p.gated_attention, p.gated)), DELTA_NET),
    "qwen35moe_top4": Design(
        "Qwen3.5 MoE", "qwen35moe", "Gated delta net, gated attention, experts",
        ENDS, (Layer(NORMS_AROUND_ATTENTION, p.delta_net, QWEN_EXPERTS),
                Layer(NORMS_AROUND_ATTENTION, p.gated_attention, QWEN_EXPERTS)),
        {**DELTA_NET, **MOE}),
    "gemma": Design(
        "Gemma", "gemma", "One key head, GEGLU",
        TIED, (LLAMA,), gains=_SCALED_TIED_EMBEDDING, kv_heads=1, head=128),
    "gemma2": Design(
        "Gemma 2", "gemma2", "Soft-capped scores and logits, a sliding window",
        TIED, (Layer(NORMS, p.attention, POST_NORMS, p.gated),),
        {**_WINDOW, "attn_logit_softcapping": 4.0, "final_logit_softcapping": 5.0}, _SCALED_TIED_EMBEDDING),
    "gemma3": Design(
        "Gemma 3", "gemma3", "A sliding window with its own RoPE base",
        ENDS, (Layer(NORMS, p.attention, GEMMA),), _WINDOW, SCALED_EMBEDDING),
    # Its layers share their caches from the twenty-first on, so it needs more than that.
    "gemma3n": Design(
        "Gemma 3n", "gemma3n", "Four residual streams, embeddings per layer, shared caches, sparsity",
        (*ENDS, p.layer_embeddings, p.stream_projections),
        (Layer(GEMMA, p.attention, p.layer_input, p.streams),),
        {"attention.sliding_window": 32, "embedding_length_per_layer_input": 256},
        {**UNSCALED_SCORES, "altup_correct_coef.weight": 1 / 4, "altup_predict_coef.weight": 1 / 8,
         "post_ffw_norm.weight": 1 / 4, "post_norm.weight": 1 / 2},
        layers=22, width=64, hidden=128, heads=2, kv_heads=1, head=32),
    "gemma4": Design(
        "Gemma 4", "gemma4", "Head sizes and windows by layer, embeddings per layer, shared caches",
        (*ENDS, p.layer_embeddings, p.rope_factors("freqs")),
        (Layer(GEMMA, p.attention, p.layer_input, p.output_scale, head=64),
         Layer(GEMMA, p.attention, p.layer_input, p.output_scale, hidden=768)),
        {**_GEMMA4, "embedding_length_per_layer_input": 32, "attention.shared_kv_layers": 2},
        UNSCALED_SCORES, head=128),
    "gemma4moe": Design(
        "Gemma 4 MoE", "gemma4", "Head sizes and counts by layer, keys as values, fused and scaled experts",
        (*ENDS, p.rope_factors("freqs")),
        (Layer(GEMMA, p.attention, _GEMMA4_EXPERTS, head=64),
         Layer(GEMMA, p.attention_with_keys_as_values, _GEMMA4_EXPERTS, kv_heads=1)),
        {**_GEMMA4, **MOE}, {**UNSCALED_SCORES, "ffn_gate_inp.scale": 16}, head=128),
    "phi2": Design(
        "Phi-2", "phi2", "Parallel residuals, partial RoPE",
        (p.embedding, p.biased(p.norms("output"), p.output)),
        (Layer(p.biased(p.norms("attn"), p.attention, p.ungated)),), {**LAYER_NORM, **HALF_ROTATED}),
    "phi3": Design(
        "Phi-3", "phi3", "Fused projections, LongRoPE",
        (*ENDS, p.rope_factors("factors_long", "factors_short")),
        (Layer(NORMS, p.fused_attention, p.fused_gated),),
        {"rope.scaling.original_context_length": 64, "rope.scaling.attn_factor": 1.2},
        width=192, heads=2, head=96),
    "granite": Design(
        "Granite 3", "granite", "Scaled embeddings, residuals, scores and logits",
        ENDS, (LLAMA,), GRANITE),
    "granitemoe": Design(
        "Granite 3 MoE", "granitemoe", "Experts",
        ENDS, (_MIXTRAL,), {**GRANITE, **MOE}, hidden=256),
    "granitehybrid": Design(
        "Granite 4 hybrid", "granitehybrid", "Mamba 2, attention without RoPE, experts",
        ENDS, (Layer(NORMS, p.mamba2, p.experts, p.shared_expert, kv_heads=0),
                Layer(NORMS, p.attention, p.experts, p.shared_expert)),
        {**GRANITE, **MAMBA2, **MOE, "expert_shared_feed_forward_length": 256,
         "rope.scaling.finetuned": False},
        hidden=256),
    "deepseek2": Design(
        "DeepSeek-V2", "deepseek2", "MLA over a latent cache, YaRN, a shared expert",
        ENDS, (_LATENT_DENSE, *3 * [Layer(NORMS, p.latent_attention, p.experts, p.shared_expert)]),
        {**ABSORBED, **YARN, **MOE, "expert_shared_count": 1, "leading_dense_block_count": 1,
         "rope.scaling.yarn_log_multiplier": 0.0707}, kv_heads=1),
    "deepseek3": Design(
        "DeepSeek-V3", "deepseek2", "Unequal key and value heads, biased routing by groups",
        ENDS, (_LATENT_DENSE, *3 * [Layer(NORMS, p.latent_attention, BIASED_ROUTING)]),
        {**LATENT, **SIGMOID_MOE, "expert_group_count": 4, "expert_group_used_count": 3},
        SIGMOID_ROUTER, kv_heads=4),
    "kimilinear": Design(
        "Kimi Linear", "kimi-linear", "Delta net with a gate per channel, MLA, experts",
        ENDS, (Layer(NORMS, p.delta_net_with_channel_gates, p.gated, kv_heads=0),
                Layer(NORMS, p.latent_attention, BIASED_ROUTING),
                Layer(NORMS, p.delta_net_with_channel_gates, BIASED_ROUTING, kv_heads=0),
                Layer(NORMS, p.latent_attention, BIASED_ROUTING)),
        {**ABSORBED, **SIGMOID_MOE, "attention.q_lora_rank": 0, "ssm.conv_kernel": 4, "kda.head_dim": 64},
        SIGMOID_ROUTER, kv_heads=1),
    "gptoss": Design(
        "gpt-oss", "gpt-oss", "Attention sinks, a sliding window, biased experts, YaRN",
        ENDS, (Layer(NORMS_AROUND_ATTENTION, p.sinks, p.biased(p.attention, p.experts)),),
        {**_WINDOW, **YARN, **MOE}, heads=8),
    "glm4": Design(
        "GLM-4", "glm4", "Partial RoPE, norms after each half",
        ENDS, (Layer(NORMS, _BIASED_QKV, POST_NORMS, p.fused_gated),), HALF_ROTATED),
    "glm4moe": Design(
        "GLM-4.5", "glm4moe", "Biased sigmoid routing",
        ENDS, (Layer(NORMS_AROUND_ATTENTION, _BIASED_QKV, p.head_norms, p.gated),
                *3 * [Layer(NORMS_AROUND_ATTENTION, _BIASED_QKV, p.head_norms, BIASED_ROUTING)]),
        {**HALF_ROTATED, **SIGMOID_MOE}, SIGMOID_ROUTER),
    "mamba": Design(
        "Mamba", "mamba", "Selective scan with a decay per channel",
        ENDS, (Layer(p.norms("attn"), p.mamba),), MAMBA, hidden=0, heads=0, kv_heads=0),
    "mamba2": Design(
        "Mamba 2", "mamba2", "Selective scan with heads and groups",
        ENDS, (Layer(p.norms("attn"), p.mamba2),), MAMBA2, hidden=0, heads=16, kv_heads=0),
    "jamba": Design(
        "Jamba", "jamba", "Mamba, attention and experts in turn",
        ENDS, (Layer(NORMS, p.mamba, p.selection_norms, p.gated, kv_heads=0), _MIXTRAL),
        {**MAMBA, **MOE}, {"ssm_out.weight": 1 / 4}, hidden=256),
    "falconh1": Design(
        "Falcon-H1", "falcon-h1", "Mamba 2 and attention side by side",
        ENDS, (Layer(p.norms("attn"), p.mamba2, p.attention, p.gated, p.bare_norm),), MAMBA2),
    "nemotronh": Design(
        "Nemotron-H", "nemotron_h", "Layers that are Mamba 2, attention or squared ReLU alone",
        ENDS,
        (Layer(p.norms("attn"), p.mamba2, kv_heads=0, hidden=0),
         Layer(p.norms("attn"), p.attention, hidden=0),
         Layer(p.norms("attn"), p.ungated, kv_heads=0)),
        {**MAMBA2, **LAYER_NORM}),
    "lfm2": Design(
        "LFM2", "lfm2", "Gated short convolutions",
        (p.embedding, p.norms("token_embd"), p.output),
        (Layer(NORMS, p.short_convolution, p.gated, kv_heads=0), QWEN3), {"shortconv.l_cache": 3}),
    "lfm2moe": Design(
        "LFM2 MoE", "lfm2moe", "Gated short convolutions, biased sigmoid routing",
        (p.embedding, p.norms("token_embd"), p.output),
        (Layer(NORMS, p.short_convolution, p.experts, p.routing_bias, kv_heads=0),
         Layer(*QWEN3MOE.parts, p.routing_bias)),
        {**MOE, "expert_gating_func": 2, "shortconv.l_cache": 3}, SIGMOID_ROUTER),
    "rwkv6": Design(
        "RWKV-6", "rwkv6", "WKV scan, token shifts",
        (*_BIASED_ENDS, _EMBEDDING_NORM), (Layer(p.rwkv6),),
        {**_RWKV, "time_mix_extra_dim": 32, "time_decay_extra_dim": 64, "rescale_every_n_layers": 2},
        heads=0, kv_heads=0),
    "rwkv7": Design(
        "RWKV-7", "rwkv7", "WKV scan with a delta rule, token shifts",
        (*_BIASED_ENDS, _EMBEDDING_NORM), (Layer(p.rwkv7),),
        {**_RWKV,
         **{f"attention.{name}_lora_rank": 32 for name in ("decay", "iclr", "value_residual_mix", "gate")}},
        heads=0, kv_heads=0),
    "gpt2": Design(
        "GPT-2", "gpt2", "Learned positions, layer norms, biases, GELU",
        (*_BIASED_ENDS, p.positions), (_GPT,), LAYER_NORM, kv_heads=4, context=2048),
    "gptneox": Design(
        "GPT-NeoX", "gptneox", "Parallel residuals, partial RoPE",
        _BIASED_ENDS, (_GPT,), {**LAYER_NORM, "use_parallel_residual": True, "rope.dimension_count": 16},
        kv_heads=4),
    "bloom": Design(
        "BLOOM", "bloom", "ALiBi over six heads",
        (*_BIASED_ENDS, _EMBEDDING_NORM), (_GPT,), LAYER_NORM, width=192, heads=6, kv_heads=6, head=32),
    "mpt": Design(
        "MPT", "mpt", "ALiBi, clamped projections",
        ENDS, (Layer(NORMS, p.fused_attention, p.ungated),),
        {**LAYER_NORM, "attention.max_alibi_bias": 8.0, "attention.clamp_kqv": 1.5}, kv_heads=4),
    "falcon": Design(
        "Falcon", "falcon", "One key head, parallel residuals",
        _BIASED_ENDS, (Layer(p.biased(p.norms("attn")), p.fused_attention, p.ungated),), LAYER_NORM,
        kv_heads=1),
    "starcoder2": Design(
        "StarCoder2", "starcoder2", "Heads of 80, layer norms, biases",
        _BIASED_ENDS, (Layer(p.biased(NORMS, p.attention, p.ungated)),), LAYER_NORM, width=320, head=80),
    "cohere2": Design(
        "Command R7B", "cohere2", "A sliding window, parallel residuals, scaled logits",
        TIED, (Layer(p.norms("attn"), p.attention, p.gated),),
        {**LAYER_NORM, **_WINDOW, "logit_scale": 0.9}),
    "olmo2": Design(
        "OLMo 2 and 3", "olmo2", "Norms across heads and after each half, a sliding window",
        ENDS, (Layer(p.attention, p.norms_across_heads, POST_NORMS, p.gated),), _WINDOW),
    "olmoe": Design(
        "OLMoE", "olmoe", "Experts without renormalized weights",
        ENDS, (Layer(*_MIXTRAL.parts, p.norms_across_heads),), MOE, hidden=256, kv_heads=4),
    "openelm": Design(
        "OpenELM", "openelm", "Head counts and widths by layer",
        TIED,
        tuple(Layer(NORMS, p.fused_attention, p.head_norms, p.gated, heads=2 * n, kv_heads=n, hidden=256 * n)
              for n in (1, 2, 3))),
    "apertus": Design(
        "Apertus", "apertus", "xIELU",
        ENDS, (Layer(NORMS, p.attention, p.head_norms, p.ungated),),
        {"xielu.alpha_n": [0.2, 0.5, 0.8, 0.3], "xielu.alpha_p": [0.1, -0.5, 0.4, 0.0], "xielu.beta": 0.5,
         "xielu.eps": -1e-6}, {"ffn_down.weight": 1 / 2}),
    "t5": Design(
        "T5", "t5", "An encoder and a decoder, relative position biases, cross-attention",
        (p.embedding, p.vectors("enc.output_norm", "dec.output_norm"), p.output),
        (Layer(p.encoder_and_decoder),),
        {"attention.relative_buckets_count": 32}, {"attn_q.weight": 1 / 8, "cross_attn_q.weight": 1 / 8},
        "encoder-decoder", layers=2, kv_heads=4),
    "bert": Design(
        "BERT", "bert", "An encoder without a cache",
        (p.embedding, p.positions, p.token_types, _EMBEDDING_NORM),
        (Layer(p.biased(p.attention, p.ungated), _BERT_NORMS),), _ENCODER, role="encoder", kv_heads=4,
        context=2048),
    "nomicbert": Design(
        "Nomic BERT", "nomic-bert", "An encoder with RoPE and SwiGLU",
        (p.embedding, p.token_types, _EMBEDDING_NORM), (Layer(p.fused_attention, p.gated, _BERT_NORMS),),
        _ENCODER, role="encoder", kv_heads=4),
    "modernbert": Design(
        "ModernBERT", "modern-bert", "An encoder with a window to both sides",
        (p.embedding, p.norms("token_embd", "output")), (Layer(NORMS, p.fused_attention, p.fused_gated),),
        {**_ENCODER, **_WINDOW}, role="encoder", kv_heads=4),
    **NEWER_ARCHITECTURES,
}
# fmt: on


def _top_two(design: Design) -> Design:
    return replace(design, extra={**design.extra, "expert_used_count": 2})


# These also have adapters, and stand in for the rest in tests of other things than architectures.
SMALL = {
    **{name: ARCHITECTURES[name] for name in ("llama", "gemma3", "qwen3", "qwen35")},
    **{name: _top_two(ARCHITECTURES[f"{name}_top4"]) for name in ("qwen3moe", "qwen35moe")},
}

# For a device that does a few million multiply-adds a second.
MICRO = {
    f"{name}_micro": replace(
        design, layers=2, width=64, hidden=64, vocabulary=320, extra={**design.extra, **extra}
    )
    for name, design, extra in (
        ("llama", SMALL["llama"], {}),
        ("gemma3", SMALL["gemma3"], {"attention.sliding_window": 4}),
        ("gemma2", replace(ARCHITECTURES["gemma2"], heads=20, kv_heads=10, head=16), {}),
        ("qwen3moe", SMALL["qwen3moe"], {"expert_count": 4, "expert_feed_forward_length": 64}),
        ("qwen35", SMALL["qwen35"], {"ssm.inner_size": 128, "ssm.state_size": 32}),
    )
}
