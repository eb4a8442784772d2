"""The seeded models that the stock host cannot run, a row each. `designs.py` adds them to its own."""

from dataclasses import replace

from tools.models import family_parts as f
from tools.models import parts as p
from tools.models import residual_parts as r
from tools.models import sparse_parts as s
from tools.models.design import Design, Layer, Part
from tools.models.presets import (
    ABSORBED,
    BIASED_ROUTING,
    DELTA_NET,
    ENDS,
    GEMMA,
    GRANITE,
    HALF_ROTATED,
    LAYER_NORM,
    LLAMA,
    MAMBA2,
    MOE,
    NORMS,
    NORMS_AROUND_ATTENTION,
    POST_NORMS,
    QWEN3,
    QWEN3MOE,
    QWEN_EXPERTS,
    SIGMOID_MOE,
    SIGMOID_ROUTER,
    TIED,
    UNSCALED_SCORES,
    YARN,
)
from tools.models.writer import Metadata


def _dense_first(*parts: Part, experts: Part = BIASED_ROUTING) -> tuple[Layer, ...]:
    return (Layer(*parts, p.gated), *3 * [Layer(*parts, experts)])


def _hybrid(linear: Part, full: Part, experts: Part = BIASED_ROUTING) -> tuple[Layer, ...]:
    """Linear and full attention in turn. The first layer is dense."""
    second = Layer(full, experts)
    return (Layer(linear, p.gated, kv_heads=0), second, Layer(linear, experts, kv_heads=0), second)


def _ngrams(*layers: int) -> Metadata:
    """Each of the layers hashes pairs and triples of tokens, with two heads for either."""
    sizes = [101, 103, 107, 109] * len(layers)
    return {
        "ple.layers": list(layers),
        "ple.ngram_size": 3,
        "ple.heads_per_ngram": 2,
        "ple.layer_multipliers": [1000003, 2000003, 3000017] * len(layers),
        "ple.head_vocab_sizes": sizes,
        "ple.head_offsets": [sum(sizes[:index]) for index in range(len(sizes))],
        "embedding_length_per_layer_input": 64,
    }


_MLA = p.joined(NORMS, p.latent_attention)
_NORMED = p.joined(NORMS, p.attention, p.head_norms)
_UNBIASED_ROUTING = p.joined(p.experts, p.shared_expert)
_DEEPSEEK4 = p.joined(NORMS, s.shared_row_attention, p.sinks, r.hyper_connections, _UNBIASED_ROUTING)
_KIMI_ENDS = (*ENDS, p.vectors("output_res_score"))
_KIMI_LINEAR = p.joined(NORMS, r.attention_residuals, f.kimi_delta_net)
_KIMI_FULL = p.joined(_MLA, r.attention_residuals, p.channel_gate)
_KIMI_EXPERTS = p.joined(p.latent_experts("expert_latent_length", "routed"), p.routing_bias, p.shared_expert)
_HUNYUAN4 = p.joined(_MLA, p.sinks, p.channel_gate, r.unmixed_hyper_connections)
_MISTRAL4 = p.joined(_MLA, f.scalable_softmax)
_MISTRAL4_UNROTATED = p.under({"rope.dimension_count": 0}, _MISTRAL4)
_DOTS3 = p.joined(_MLA, f.rotated_key_norm, p.head_gate)
_DOTS3_WINDOW = p.under({"attention.kv_lora_rank": 64}, _DOTS3)
_INKLING = p.joined(p.norms("ffn"), p.vectors("ffn_res_query"), p.fused_experts, p.routing_bias)
_INKLING_WINDOW = p.joined(_INKLING, p.norms("attn"), f.relative_attention("attention.sliding_window"))
_INKLING_ENDS = (*ENDS, p.norms("token_embd"), p.vectors("output_res_query"))
_INKLING_FULL = p.joined(
    _INKLING, f.separate_attention_inputs, f.relative_attention("attention.relative_extent")
)

_EVERY_OTHER = [True, False, True, False]
_WINDOWS: Metadata = {
    "attention.sliding_window": 32,
    "attention.sliding_window_pattern": _EVERY_OTHER,
    "rope.freq_base_swa": 10000.0,
}
_ROPE_IN_WINDOWS: Metadata = {**_WINDOWS, "attention.rope_pattern": _EVERY_OTHER}
_SHARED_MOE: Metadata = {**SIGMOID_MOE, "expert_shared_feed_forward_length": 256}
_ALL_MOE: Metadata = {**_SHARED_MOE, "leading_dense_block_count": 0}
_CLAMPED: Metadata = {"swiglu_clamp_exp": 2.0, "swiglu_clamp_shexp": 1.5}
_SITU: Metadata = {"activation.situ_beta": 2.0, "activation.situ_linear_beta": 3.0}
# A score is exactly 0 where ReLU silences every head, and backends break ties differently: so, many heads.
_INDEXER: Metadata = {
    "attention.indexer.head_count": 16,
    "attention.indexer.key_length": 64,
    "attention.indexer.top_k": 48,
}
_DSA: Metadata = {**ABSORBED, **SIGMOID_MOE, **_INDEXER}
_STREAMS: Metadata = {
    "hyper_connection.count": 4,
    "hyper_connection.sinkhorn_iterations": 20,
    "hyper_connection.epsilon": 1e-6,
}
_KDA: Metadata = {"ssm.conv_kernel": 4, "kda.head_dim": 64, "kda.gate_lower_bound": -0.5}
_KIMI: Metadata = {
    **ABSORBED,
    **SIGMOID_MOE,
    **_KDA,
    **_SITU,
    "expert_latent_length": 128,
    "attn_res.block_size": 2,
}
_RELATIVE: Metadata = {
    **MOE,
    **_WINDOWS,
    **_SITU,
    "expert_weights_scale": 1.25,
    "attn_res.block_size": 2,
    "shortconv.l_cache": 4,
    "attention.qk_clip": 10.0,
    "attention.relative_length": 16,
    "attention.relative_extent": 64,
    "attention.relative_clip": 4.0,
    "attention.log_scale_floor": 32,
    "attention.log_scale_alpha": 0.1,
    "vocab_size": 512,
    "vocab_size_unpadded": 512,
    "final_logit_softcapping": 10.0,
}
_COMPRESSED: Metadata = {
    **_ALL_MOE,
    **_CLAMPED,
    **_INDEXER,
    **_STREAMS,
    **HALF_ROTATED,
    **YARN,
    "expert_gating_func": 4,
    "hash_layer_count": 0,
    "attention.sliding_window": 32,
    "attention.q_lora_rank": 128,
    "attention.output_group_count": 2,
    "attention.output_lora_rank": 64,
    "attention.compress_rope_freq_base": 160000.0,
}

# Rounding can flip an indexer's last choice too, so attention is flatter and weaker here. Attending to
# every row instead of the chosen ones still moves the logits by many times the limit.
_SPARSE = {**SIGMOID_ROUTER, "attn_q.weight": 1 / 2, "attn_q_b.weight": 1 / 2, "attn_output.weight": 1 / 3}

# fmt: off
_ROWS = {
    "deepseek32": Design(
        "DeepSeek-V3.2", "deepseek32", "Sparse MLA with a lightning indexer, YaRN",
        ENDS, _dense_first(_MLA, s.lightning_indexer),
        {**_DSA, **YARN, "rope.scaling.yarn_log_multiplier": 0.1}, _SPARSE, kv_heads=1),
    # llama.cpp divides by zero if its heads are the same size as its indexer's.
    "deepseek4": Design(
        "DeepSeek-V4", "deepseek4", "Hyper-connections, sparse and compressed attention, hash routing",
        (*ENDS, r.stream_merger),
        (Layer(_DEEPSEEK4, f.hash_routing),
         Layer(_DEEPSEEK4, p.routing_bias, s.compressor(4), s.compressing_indexer),
         Layer(_DEEPSEEK4, p.routing_bias, s.compressor(128)),
         Layer(_DEEPSEEK4, p.routing_bias, s.compressor(4), s.compressing_indexer)),
        {**_COMPRESSED, "hash_layer_count": 1, "attention.compress_ratios": [0, 4, 128, 4],
         "attention.indexer.top_k": 12}, _SPARSE, kv_heads=1, head=128),
    "deepseek41": Design(
        "DeepSeek-V4.1", "deepseek41", "Shared compressed caches, a two-stage indexer, n-gram embeddings",
        (*ENDS, r.ngram_table),
        (Layer(_DEEPSEEK4, p.routing_bias),
         Layer(_DEEPSEEK4, p.routing_bias, s.indexed_compressor, s.indexer_queries, r.engram),
         Layer(_DEEPSEEK4, p.routing_bias, p.without(s.indexed_compressor, "attn_compressor_gate"),
               s.indexer_queries),
         Layer(_DEEPSEEK4, p.routing_bias, s.indexer_queries)),
        {**_COMPRESSED, **_ngrams(1), "engram.pad_token_id": 0, "engram.token_map": list(range(512)),
         "attention.compress_ratios": [0, 2, 1, 1], "attention.kv_source_layers": [1, 2],
         "attention.indexer.source_layers": [1, 2, 3], "attention.indexer.top_k": 32,
         "attention.indexer.candidate_source_layer": 2, "attention.indexer.candidate_block_size": 4,
         "attention.indexer.candidate_top_k_blocks": 16}, _SPARSE, kv_heads=1),
    "qwen4exp": Design(
        "Qwen3.8-Flash-Next", "qwen4exp", "Gated hyper-connections, block-sparse attention, n-grams",
        (p.embedding, p.output, r.gated_stream_merger, r.ngram_table),
        (Layer(r.gated_hyper_connections, p.delta_net, QWEN_EXPERTS),
         Layer(r.gated_hyper_connections, p.gated_attention, s.block_indexer, QWEN_EXPERTS),
         Layer(r.gated_hyper_connections, p.delta_net, r.convolved_ngrams, QWEN_EXPERTS),
         Layer(r.gated_hyper_connections, p.gated_attention, s.block_indexer, QWEN_EXPERTS)),
        {**DELTA_NET, **MOE, **_INDEXER, **_ngrams(2), "ple.conv_kernel": 4, "ple.eos_token_id": 2,
         "hyper_connection.count": 4, "hyper_connection.low_rank": 32,
         "attention.compress_ratios": [0, 4, 0, 4]}, {"output.weight": 2, "attn_output.weight": 2}),
    "glmdsa": Design(
        "GLM-5", "glm-dsa", "Sparse MLA whose layers share an indexer's choice",
        ENDS, (Layer(_MLA, s.lightning_indexer, p.gated), Layer(_MLA, BIASED_ROUTING),
               Layer(_MLA, s.lightning_indexer, BIASED_ROUTING), Layer(_MLA, BIASED_ROUTING)),
        {**_DSA, "attention.indexer.types": _EVERY_OTHER}, _SPARSE, kv_heads=1),
    "glm5next": Design(
        "GLM-5 Next", "glm5-next", "Hyper-connections, delta net, sparse MLA with pooled indexer keys",
        ENDS, _hybrid(p.joined(NORMS, r.hyper_connections, p.delta_net_with_channel_decays),
                      p.joined(_MLA, r.hyper_connections, s.pooling_indexer)),
        {**_DSA, **_KDA, **_STREAMS, **_CLAMPED, "rope.dimension_count": 0, "attention.key_length": 128,
         "attention.indexer.kpool": 4, "attention.indexer.kpool_select_tail": True}, _SPARSE, kv_heads=1),
    "kimik3": Design(
        "Kimi K3", "kimi-k3", "Attention residuals, delta net, gated MLA, latent experts",
        _KIMI_ENDS, _hybrid(_KIMI_LINEAR, _KIMI_FULL, _KIMI_EXPERTS), _KIMI, SIGMOID_ROUTER, kv_heads=1),
    "kimik31": Design(
        "Kimi K3.1", "kimi-k31", "Attention residuals, delta net, sparse MLA",
        _KIMI_ENDS, _hybrid(_KIMI_LINEAR, p.joined(_KIMI_FULL, s.lightning_indexer), _KIMI_EXPERTS),
        {**_KIMI, **_INDEXER, **LAYER_NORM}, _SPARSE, kv_heads=1),
    "minimaxm3": Design(
        "MiniMax-M3", "minimax-m3", "Block-sparse attention with a choice for each key head",
        ENDS, _dense_first(_NORMED, experts=p.joined(BIASED_ROUTING, s.block_indexer)),
        {**SIGMOID_MOE, **HALF_ROTATED, **_INDEXER, "attention.indexer.head_count": 2,
         "attention.indexer.block_size": 4, "attention.indexer.top_k": 12,
         "attention.indexer.local_blocks": 1}, _SPARSE),
    "minimax01": Design(
        "MiniMax-01", "minimax-01", "Lightning attention, scaled residuals",
        ENDS, (Layer(NORMS, f.lightning_attention, p.experts), Layer(NORMS, p.attention, p.experts)),
        {**MOE, **HALF_ROTATED, "full_attention_interval": 2, "residual_scale": 1.5}, hidden=256),
    "mistrallarge4": Design(
        "Mistral Large 4", "mistral-large4", "Sparse MLA, scalable softmax, shared caches, NoPE layers",
        (*ENDS, p.rope_factors("freqs")),
        (Layer(_MISTRAL4, s.indexer_with_scalable_softmax, p.gated), Layer(_MISTRAL4, _UNBIASED_ROUTING),
         Layer(_MISTRAL4_UNROTATED, s.indexer_with_scalable_softmax, _UNBIASED_ROUTING),
         Layer(p.without(_MISTRAL4_UNROTATED, "attn_kv_a_mqa", "attn_kv_a_norm"), _UNBIASED_ROUTING)),
        {**_DSA, **LAYER_NORM, **YARN, "attention.q_lora_rank": 0, "attention.indexer.types": _EVERY_OTHER,
         "attention.rope_pattern": [True, True, False, False], "attention.kv_source_map": [0, 1, 2, 2],
         "final_logit_softcapping": 10.0}, _SPARSE, kv_heads=1, head=32),
    "hunyuan4": Design(
        "Hy4", "hy_v4", "Hyper-connections without mixing, sparse MLA with sinks and a gate",
        (*ENDS, r.stream_merger),
        (Layer(_HUNYUAN4, s.lightning_indexer, p.gated), Layer(_HUNYUAN4, BIASED_ROUTING),
         Layer(_HUNYUAN4, s.lightning_indexer, BIASED_ROUTING), Layer(_HUNYUAN4, BIASED_ROUTING)),
        {**_DSA, **_STREAMS, "swiglu_clamp_exp": 2.0, "hyper_connection.magnitude": 2.0,
         "attention.indexer.types": _EVERY_OTHER}, _SPARSE, kv_heads=1),
    "dots3": Design(
        "dots3-note", "dots3note", "Sparse MLA and MLA in a window, of different ranks",
        ENDS, (Layer(_DOTS3_WINDOW, p.gated), Layer(_DOTS3, s.lightning_indexer, BIASED_ROUTING),
               Layer(_DOTS3_WINDOW, BIASED_ROUTING), Layer(_DOTS3, s.lightning_indexer, BIASED_ROUTING)),
        {**_DSA, **_WINDOWS, "attention.indexer.types": [False, True, False, True],
         "attention.kv_lora_rank_swa": 64, "attention.key_length_swa": 96, "attention.value_length_swa": 64,
         "attention.key_length_mla_swa": 96, "attention.value_length_mla_swa": 64}, _SPARSE, kv_heads=1),
    "xing4": Design(
        "Xing 4.0", "xing4_0", "Hyper-connections, MLA",
        ENDS, _dense_first(_MLA, r.hyper_connections), {**ABSORBED, **SIGMOID_MOE, **_STREAMS},
        SIGMOID_ROUTER, kv_heads=1),
    "ling3": Design(
        "Ling 3", "bailingmoe3", "Delta net with bounded gates, MLA with a gate per head",
        ENDS, _hybrid(p.joined(NORMS, f.ling_delta_net), p.joined(_MLA, p.head_gate)),
        {**ABSORBED, **_SHARED_MOE, **_KDA, **_CLAMPED, "kda.safe_gate": True}, SIGMOID_ROUTER, kv_heads=1),
    "inkling2": Design(
        "Inkling 2", "inkling2", "Relative position biases and sinks for each query, dynamic convolutions",
        _INKLING_ENDS, (Layer(_INKLING_WINDOW), Layer(_INKLING_FULL),
                        Layer(_INKLING_WINDOW, p.vectors("attn_res_query")), Layer(_INKLING_FULL)),
        _RELATIVE, SIGMOID_ROUTER),
    "inkling2loop": Design(
        "Inkling 2, looped", "inkling2_loop", "Layers that run twice, with gates between the passes",
        _INKLING_ENDS, (Layer(_INKLING_WINDOW), Layer(_INKLING_FULL),
                        Layer(_INKLING_WINDOW, p.vectors("attn_res_query"), f.loop_gates),
                        Layer(_INKLING_FULL, f.loop_gates)),
        {**_RELATIVE, "loop.start": 2, "loop.end": 4, "loop.count": 2, "loop.gate_rank": 32,
         "loop.varying": True}, SIGMOID_ROUTER),
    # Its one layer of each kind runs in both passes, and it counts a block for each time.
    "metis16": Design(
        "Metis 1.6", "metis16", "Streams along the innermost axis, a memory across passes, Mamba 2",
        (*ENDS, f.depth_memory),
        (Layer(NORMS, f.stream_mixers, p.mamba2, f.remembering_experts),
         Layer(NORMS, f.stream_mixers, f.attention_by_pass, f.remembering_experts)),
        {**MOE, **MAMBA2, "block_count": 4, "attention.head_count_kv": [0, 2, 0, 2], "ssm.norm_epsilon": 1e-5,
         "expert_shared_feed_forward_length": 256, "moe_latent_size": 128, "hyper_connection.count": 4,
         "metis.pass_count": 2, "metis.memory_length": 32, "metis.route_length": 32,
         "metis.continuation_logit_limit": 4.0, "attention.pass_lora_rank": 32}, layers=2),
    "zaya1": Design(
        "ZAYA1", "zaya1", "Convolved queries and keys, a router that may skip the experts",
        (*ENDS, p.biased(p.vectors("res_scale_in"))),
        (Layer(NORMS, f.convolved_attention, f.experts_with_deep_router,
               p.vectors("attn_res_scale_hs", "ffn_res_scale_hs"),
               p.biased(p.vectors("attn_resid_scale", "ffn_resid_scale"))),),
        {**MOE, **HALF_ROTATED, "expert_used_count": 1, "ssm.conv_kernel": 2, "router_hidden_size": 64},
        {"exp_probs_b.bias": 1 / 8, "ffn_router_out.weight": 2}),
    "limite": Design(
        "Limite", "limite", "Dense connections between layers, value embeddings, exclusive attention",
        (p.embedding, p.output, f.value_embedding),
        (*3 * [Layer(f.exclusive_attention, p.gated)],
         Layer(f.exclusive_attention, p.gated, r.dense_connections)),
        {**_WINDOWS, "attention.scale": 0.125, "attention.xsa_epsilon": 1e-4, "mudd.tap_count": 4,
         "mudd.feed_forward_length": 32, "mudd.tap_indices": [*12 * [-1], 0, 1, 2, 3],
         "final_logit_sigmoid_capping": [20.0, 1.0, 5.0]}, {"value_embd.weight": 8}),
    "k2horizon": Design(
        "K2 Horizon", "k2-horizon", "Experts for the values, grouped RMS norms",
        ENDS, (Layer(NORMS, p.attention, p.norms_across_heads, p.channel_gate, p.gated),
               *3 * [Layer(NORMS, f.attention_with_value_experts, p.norms_across_heads, p.channel_gate,
                           BIASED_ROUTING)]),
        {**_SHARED_MOE, "attention.group_norm_groups": 2, "attention.value_expert_count": 4,
         "attention.value_expert_used_count": 3}, SIGMOID_ROUTER),
    # The tests' made-up tokens have one switch in their first prompt, and the other among the single ones.
    "graniteswitch": Design(
        "Granite Switch", "graniteswitch", "LoRA adapters that tokens switch on",
        ENDS, (Layer(NORMS, p.fused_attention, p.gated, f.switched_adapters),),
        {**GRANITE, "adapters.count": 2, "adapters.lora_rank": 32, "adapters.router_gain": 15.0,
         "adapters.token_ids_activate": [238, 72], "adapters.token_ids_substitute": [100, 200]},
        {"lora_b": 1 / 2}),
    "graniteswa": Design(
        "Granite SWA", "granite_swa", "Attention sinks, a sliding window, layers without RoPE",
        ENDS, (Layer(*LLAMA.parts, p.sinks),), {**GRANITE, **_ROPE_IN_WINDOWS}),
    "cohere2moe": Design(
        "Cohere 2 MoE", "cohere2moe", "A sliding window, parallel residuals, experts",
        TIED, _dense_first(p.norms("attn"), p.attention, experts=_UNBIASED_ROUTING),
        {**_SHARED_MOE, **_WINDOWS, "logit_scale": 0.9}, SIGMOID_ROUTER),
    "hunyuan3": Design(
        "Hy3", "hy_v3", "Normed heads, sigmoid routing",
        ENDS, _dense_first(_NORMED, experts=_UNBIASED_ROUTING), _SHARED_MOE, SIGMOID_ROUTER),
    "laguna": Design(
        "Laguna", "laguna", "A softplus gate per head, YaRN outside the windows",
        ENDS, _dense_first(_NORMED, p.head_gate),
        {**_SHARED_MOE, **_WINDOWS, **YARN, **HALF_ROTATED, "rope.dimension_count_swa": 64}, SIGMOID_ROUTER),
    "beam": Design(
        "Beam", "beam", "Gated attention, attention temperature, experts",
        ENDS, _dense_first(_NORMED, POST_NORMS, f.biased_channel_gate,
                           experts=p.joined(p.experts, p.routing_bias)),
        {**SIGMOID_MOE, **_WINDOWS, "final_logit_softcapping": 10.0, "attention.temperature_scale": 0.3,
         "attention.temperature_length": 32}, SIGMOID_ROUTER),
    "flint": Design(
        "Flint", "flint", "Attention sinks, layers without RoPE, experts",
        ENDS, _dense_first(_NORMED, p.sinks), {**_SHARED_MOE, **_ROPE_IN_WINDOWS}, SIGMOID_ROUTER),
    "kolibri1": Design(
        "Kolibri 1", "kolibri1", "Routing by biased logits, norms after each half",
        ENDS, (Layer(_NORMED, POST_NORMS, BIASED_ROUTING),), {**_ALL_MOE, **_WINDOWS}, SIGMOID_ROUTER),
    "maple": Design(
        "Maple", "maple", "Clamped experts, a sliding window",
        ENDS, (QWEN3MOE,), {**MOE, **_WINDOWS, "swiglu_clamp_exp": 2.0}),
    "mellum": Design(
        "Mellum 2", "mellum", "Experts, YaRN outside the windows",
        ENDS, (QWEN3MOE,), {**MOE, **_WINDOWS, **YARN}),
    "clover": Design(
        "Clover MoE", "clover_moe", "Gated delta net, gated attention, experts",
        ENDS, (Layer(NORMS_AROUND_ATTENTION, p.delta_net, QWEN_EXPERTS),
               Layer(NORMS_AROUND_ATTENTION, p.gated_attention, QWEN_EXPERTS)),
        {**DELTA_NET, **MOE, "expert_shared_count": 1, "expert_shared_feed_forward_length": 512}),
    "maioncoder": Design(
        "Maion Coder", "maion-coder", "Latent experts in every other layer",
        ENDS, (Layer(p.attention, GEMMA),
               Layer(_NORMED, POST_NORMS, p.latent_experts("moe_latent_size", "latent"))),
        {**MOE, **_WINDOWS, "interleave_moe_layer_step": 2, "moe_latent_size": 128}),
    "musespark": Design(
        "Muse Spark", "muse-spark", "Weighted residuals, normed latent experts",
        ENDS, (Layer(_NORMED, p.channel_gate, p.norms("post_ffw"), f.normed_latent_experts, p.routing_bias,
                     p.vectors("attn_resid_alpha", "attn_resid_beta", "ffn_resid_alpha", "ffn_resid_beta")),),
        {**_ALL_MOE, **_WINDOWS, "moe_latent_size": 128, "post_norm_epsilon": 1e-8, "logit_scale": 0.9,
         "final_logit_softcapping": 10.0}, SIGMOID_ROUTER),
    "museglimmer": Design(
        "Muse Glimmer", "muse-glimmer", "Gated attention, soft-capped logits",
        ENDS, (Layer(p.attention, p.channel_gate, GEMMA),),
        {**_WINDOWS, "logit_scale": 0.9, "final_logit_softcapping": 10.0}),
    "lfm3": Design(
        "LFM3", "lfm3", "Gated short convolutions, a sliding window, a gate per head",
        (*ENDS, p.rope_factors("freqs")),
        (Layer(NORMS, p.short_convolution, p.gated, kv_heads=0), *2 * [Layer(*QWEN3.parts, p.head_gate)]),
        {**_WINDOWS, "attention.sliding_window_pattern": [False, True, False, False],
         "shortconv.l_cache": 3}),
    "ricursive": Design(
        "Ricursive", "ricursive", "Value residuals, clamped SwiGLU",
        ENDS, (Layer(p.attention, p.channel_gate, f.value_residual, GEMMA),),
        {**_ROPE_IN_WINDOWS, "swiglu_clamp": 2.0}),
    "domynedge": Design(
        "Domyn Edge", "domynedge", "Normed keys, partial RoPE in the windows",
        ENDS, (Layer(p.attention, p.without(GEMMA, "attn_q_norm")),),
        {**_ROPE_IN_WINDOWS, "rope.dimension_count_swa": 32}),
    "spark25": Design(
        "Spark 2.5", "spark2_5", "A gate per head, a sliding window",
        ENDS, (Layer(*LLAMA.parts, p.head_gate),), _WINDOWS),
    "sensenova": Design(
        "SenseNova U1, text", "sensenova_u1", "A RoPE for each part of a head",
        ENDS, (QWEN3,), {"rope.freq_base_spatial": 10000.0}),
    "talkie": Design(
        "Talkie", "talkie", "Norms without weights, the embedding added to each layer",
        (p.embedding, p.output), (Layer(p.attention, f.query_gains, p.gated, p.output_scale),),
        {"logit_scale": 0.9}),
    "nanbeige": Design(
        "Nanbeige", "nanbeige", "Layers that run twice",
        ENDS, (LLAMA,), {"num_loops": 2}, layers=2),
    # Its two stacks have a layer each, and it counts a block for each time that one runs.
    "hrm": Design(
        "HRM-Text", "hrm_text", "Two stacks that run in nested cycles",
        (p.embedding, p.output, f.initial_state), (Layer(p.attention, p.channel_gate, p.gated),),
        {"block_count": 6, "hrm.layers_per_stack": 1, "hrm.h_cycles": 2, "hrm.l_cycles": 2}, layers=2),
    "embeddinggemma2": Design(
        "EmbeddingGemma 2", "gemma-embedding2", "An encoder with inputs per layer and a projected output",
        (*TIED, p.without(p.layer_embeddings, "per_layer_token_embd"), f.embedding_projection),
        (Layer(GEMMA, p.attention, p.layer_input, p.output_scale),),
        {**_WINDOWS, "attention.causal": False, "embedding_length_per_layer_input": 32}, UNSCALED_SCORES,
        "encoder"),
}
# fmt: on

NEWER_ARCHITECTURES = {name: replace(design, host="llama-cpp-python") for name, design in _ROWS.items()}
