"""The layers, metadata and gains that the rows of `designs.py` and `newer_designs.py` share."""

from tools.models import parts as p
from tools.models.design import Layer
from tools.models.writer import Metadata

ENDS = (p.embedding, p.norms("output"), p.output)
TIED = (p.embedding, p.norms("output"))

NORMS = p.norms("attn", "ffn")
POST_NORMS = p.norms("post_attention", "post_ffw")
NORMS_AROUND_ATTENTION = p.norms("attn", "post_attention")
LLAMA = Layer(NORMS, p.attention, p.gated)
QWEN3 = Layer(NORMS, p.attention, p.head_norms, p.gated)
QWEN3MOE = Layer(NORMS, p.attention, p.head_norms, p.experts)
QWEN_EXPERTS = p.joined(p.experts, p.gated_shared_expert)
GEMMA = p.joined(NORMS, p.head_norms, POST_NORMS, p.gated)
BIASED_ROUTING = p.joined(p.experts, p.routing_bias, p.shared_expert)

LAYER_NORM: Metadata = {"attention.layer_norm_epsilon": 1e-5}
HALF_ROTATED: Metadata = {"rope.dimension_count": 32}
YARN: Metadata = {
    "rope.scaling.type": "yarn",
    "rope.scaling.factor": 4.0,
    "rope.scaling.original_context_length": 64,
}
# Rounding can flip the last choice of expert, even between two runs of ggml. The fourth counts for little.
MOE: Metadata = {"expert_count": 8, "expert_used_count": 4, "expert_feed_forward_length": 256}
SIGMOID_MOE: Metadata = {
    **MOE,
    "expert_gating_func": 2,
    "expert_weights_norm": True,
    "expert_weights_scale": 1.25,
    "expert_shared_count": 1,
    "leading_dense_block_count": 1,
}
DELTA_NET: Metadata = {
    "full_attention_interval": 2,
    **HALF_ROTATED,
    "rope.dimension_sections": [6, 5, 5, 0],
    "ssm.conv_kernel": 4,
    "ssm.inner_size": 256,
    "ssm.state_size": 64,
    "ssm.time_step_rank": 4,
    "ssm.group_count": 2,
}
MAMBA: Metadata = {
    "ssm.conv_kernel": 4,
    "ssm.inner_size": 512,
    "ssm.state_size": 16,
    "ssm.time_step_rank": 32,
}
MAMBA2: Metadata = {**MAMBA, "ssm.state_size": 64, "ssm.time_step_rank": 16, "ssm.group_count": 2}
LATENT: Metadata = {
    **HALF_ROTATED,
    "attention.q_lora_rank": 128,
    "attention.kv_lora_rank": 128,
    "attention.key_length": 96,
    "attention.value_length": 64,
}
ABSORBED: Metadata = {
    **LATENT,
    "attention.key_length": 160,
    "attention.value_length": 128,
    "attention.key_length_mla": 96,
    "attention.value_length_mla": 64,
}
GRANITE: Metadata = {
    "embedding_scale": 1.5,
    "residual_scale": 0.75,
    "attention.scale": 0.1,
    "logit_scale": 1.25,
}

# Gemma multiplies embeddings by the root of their width.
SCALED_EMBEDDING = {"token_embd.weight": 1 / 16}
UNSCALED_SCORES = {**SCALED_EMBEDDING, "attn_q_norm.weight": 1 / 4}
# A sigmoid weighs the chosen experts about equally, so a flip of one must count for little in another way.
SIGMOID_ROUTER = {"ffn_gate_inp.weight": 1 / 2, "ffn_down_exps.weight": 1 / 3}
