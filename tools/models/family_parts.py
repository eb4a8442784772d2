"""The pieces that only one family of `newer_designs.py` has."""

from dataclasses import replace

from tools.models import parts as p
from tools.models.design import Design, Part, Shapes
from tools.models.parts import weights


def hash_routing(d: Design) -> Shapes:
    return weights(ffn_gate_tid2eid=(d.vocabulary, d.size("expert_used_count")))


def scalable_softmax(d: Design) -> Shapes:
    return {"attn_ssmax.weight": (d.heads,), "attn_ssmax.bias": (d.heads,)}


def kimi_delta_net(d: Design) -> Shapes:
    """Its output gate has full rank."""
    gate = weights(ssm_g=(d.heads * d.size("kda.head_dim"), d.width))
    return p.without(p.delta_net_with_channel_decays, "ssm_g_a", "ssm_g_b")(d) | gate


def ling_delta_net(d: Design) -> Shapes:
    """Both its gates have full rank."""
    gate = (d.heads * d.size("kda.head_dim"), d.width)
    shapes = p.without(p.delta_net_with_channel_gates, "ssm_f_b", "ssm_g_b")(d)
    return shapes | weights(ssm_f_a=gate, ssm_g_a=gate)


def rotated_key_norm(d: Design) -> Shapes:
    return weights(attn_k_norm=(d.size("rope.dimension_count"),))


def lightning_attention(d: Design) -> Shapes:
    norm = weights(attn_norm_2=(d.heads * d.head,))
    return p.fused_attention(replace(d, kv_heads=d.heads)) | p.channel_gate(d) | norm


def attention_with_value_experts(d: Design) -> Shapes:
    count = d.size("attention.value_expert_count")
    values = weights(attn_v_gate=(count, d.width), attn_v_exps=(count, d.kv_heads * d.head, d.width))
    return p.attention_with_keys_as_values(d) | values


def value_embedding(d: Design) -> Shapes:
    return weights(value_embd=(d.vocabulary, d.kv_heads * d.head))


def exclusive_attention(d: Design) -> Shapes:
    """Each head's output loses its part along the token's own value."""
    own = weights(
        attn_ve_gate=(d.kv_heads, d.width),
        attn_xsa_alpha=(d.heads,),
        attn_resid_scale=(1,),
        ffn_resid_scale=(1,),
    )
    return p.attention(d) | p.head_gate(d) | own


def convolved_attention(d: Design) -> Shapes:
    """The queries and keys go through a depthwise convolution, then through one within each head."""
    heads, taps = d.heads + d.kv_heads, d.size("ssm.conv_kernel")
    return p.attention(d) | {
        "ssm_conv1d.weight": (heads * d.head, taps),
        "ssm_conv1d.bias": (heads * d.head,),
        "cca_conv_grp.weight": (taps, heads, d.head, d.head),
        "cca_conv_grp.bias": (heads * d.head,),
        "cca_temp.weight": (d.kv_heads,),
    }


def experts_with_deep_router(d: Design) -> Shapes:
    """The router's last choice is to use no expert."""
    hidden, choices = d.size("router_hidden_size"), d.size("expert_count") + 1
    square = (hidden, hidden)
    layers = weights(ffn_gate_inp=(hidden, d.width), ffn_router_fc1=square, ffn_router_fc2=square)
    rest = weights(ffn_router_eda=(hidden,), ffn_router_norm=(hidden,), ffn_router_out=(choices, hidden))
    return p.fused_experts(d) | p.biased(lambda _: layers)(d) | rest | {"exp_probs_b.bias": (choices,)}


def relative_attention(extent_key: str) -> Part:
    """Each query makes its own bias for every distance up to an extent, and its own sink."""

    def part(d: Design) -> Shapes:
        rank, taps = d.size("attention.relative_length"), d.size("shortconv.l_cache")
        own = weights(
            attn_q_clip=(d.heads, d.head),
            attn_sink_proj=(d.heads, d.width),
            attn_rel=(d.heads * rank, d.width),
            attn_rel_clip=(d.heads, rank),
            attn_rel_bias=(d.size(extent_key), rank),
            attn_k_conv=(d.kv_heads * d.head, taps),
            attn_v_conv=(d.kv_heads * d.head, taps),
            attn_post_conv=(d.width, taps),
            ffn_post_conv=(d.width, taps),
        )
        return p.attention(d) | p.channel_gate(d) | own

    return part


def separate_attention_inputs(d: Design) -> Shapes:
    """Queries, keys and values each mix the earlier layers, and tokens weigh their convolutions' taps."""
    taps = (d.kv_heads * d.size("shortconv.l_cache"), d.width)
    own = weights(attn_k_conv_proj=taps, attn_v_conv_proj=taps, attn_res_query=(3, d.width))
    return p.norms("attn_q_inp", "attn_k_inp", "attn_v_inp")(d) | own


def loop_gates(d: Design) -> Shapes:
    """They let each of a layer's four inputs keep some of what it was in the pass before."""
    rank, inputs = d.size("loop.gate_rank"), ("q", "k", "v", "ffn")
    gate = weights(down=(rank, 2 * d.width), gain=(d.width, rank), forget=(d.width, rank))
    gates = {f"loop_{name}_ctrl_{end}": shape for name in inputs for end, shape in gate.items()}
    return gates | weights(loop_msg_query=(len(inputs), d.width))


def depth_memory(d: Design) -> Shapes:
    """Each pass writes an entry after its one attention layer and at its end. Later layers attend to them."""
    entry, route = d.size("metis.memory_length"), d.size("metis.route_length")
    streams = d.size("hyper_connection.count")
    biased = weights(
        depth_mem_query=(entry, d.width),
        depth_mem_key=(entry, entry),
        depth_mem_value=(entry, entry),
        depth_mem_out=(d.width, entry),
        depth_mem_stream_gate=(streams, d.width),
        cont_output=(1, route),
    )
    shapes = p.biased(lambda _: biased)(d) | weights(
        stream_embd=(d.width, streams),
        depth_mem_state_write=(entry, d.width),
        depth_mem_meta_write=(entry, route + 3),
        depth_mem_entry_bias=(2 * d.size("metis.pass_count"), entry),
        depth_mem_route_hist=(route, route),
        cont_hidden_route=(route, route),
    )
    for head in ("depth_mem_route", "cont_hidden"):
        shapes |= {f"{head}_{source}.weight": (route, d.width) for source in ("state", "retr", "diff")}
        shapes[f"{head}.bias"] = (route,)
    return shapes


def stream_mixers(d: Design) -> Shapes:
    row = (d.size("metis.pass_count"), d.size("hyper_connection.count"))
    shapes = weights(mix=(*row, row[-1]), read=row, write=row)
    return {f"hc_{half}_{end}": shape for half in ("attn", "ffn") for end, shape in shapes.items()}


def attention_by_pass(d: Design) -> Shapes:
    rank, shapes = d.size("attention.pass_lora_rank"), p.fused_attention(d)
    return shapes | weights(
        attn_pass_lora_down=(rank, d.width),
        attn_pass_lora_up=(shapes["attn_qkv.weight"][0], rank),
        attn_pass_gate=(d.size("metis.pass_count"),),
    )


def remembering_experts(d: Design) -> Shapes:
    """Latent experts whose router also sees a summary of its earlier choices."""
    count, width, route = d.size("expert_count"), d.size("moe_latent_size"), d.size("metis.route_length")
    latent = p.joined(p.fused_experts, p.routing_bias, p.shared_expert)(replace(d, width=width))
    router = {"ffn_gate_inp.weight": (count, width + route), "ffn_gate_inp.bias": (count,)}
    projections = weights(ffn_latent_down=(width, d.width), ffn_latent_up=(d.width, width))
    return latent | router | projections | weights(ffn_exp_embd=(count, route))


def switched_adapters(d: Design) -> Shapes:
    """A stack of LoRA factors for each product, with one more slot than there are adapters."""
    slots, rank = d.size("adapters.count") + 1, d.size("adapters.lora_rank")
    shapes: Shapes = {}
    for name, (rows, columns) in p.joined(p.attention, p.gated)(d).items():
        stem = name.removesuffix(".weight")
        shapes |= {f"{stem}.lora_a": (slots, rank, columns), f"{stem}.lora_b": (slots, rows, rank)}
    return shapes


def normed_latent_experts(d: Design) -> Shapes:
    width = (d.size("moe_latent_size"),)
    norms = weights(ffn_pre_exp_norm=width, ffn_post_exp_norm=width)
    return p.latent_experts("moe_latent_size", "latent")(d) | norms


def biased_channel_gate(d: Design) -> Shapes:
    return p.channel_gate(d) | {"attn_gate.bias": (d.heads,)}


def value_residual(_: Design) -> Shapes:
    return weights(attn_vres_lambda=(1,))


def query_gains(d: Design) -> Shapes:
    return weights(attn_q_norm=(d.heads, 1))


def initial_state(d: Design) -> Shapes:
    return {"hrm.z_l_init": (d.width,)}


def embedding_projection(d: Design) -> Shapes:
    return weights(output=(d.width, d.width))
