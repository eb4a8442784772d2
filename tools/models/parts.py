"""The pieces from which `designs.py` puts models together. Names and shapes are those of GGUF."""

from dataclasses import replace

from tools.models.design import Design, Part, Shapes
from tools.models.writer import Metadata

# Ways to make parts


def joined(*parts: Part) -> Part:
    return lambda d: {name: shape for part in parts for name, shape in part(d).items()}


def vectors(*names: str) -> Part:
    """Each is as wide as the model."""
    return lambda d: {f"{name}.weight": (d.width,) for name in names}


def norms(*names: str) -> Part:
    return vectors(*(f"{name}_norm" for name in names))


def biased(*parts: Part, but: str | None = None) -> Part:
    """Gives each product and norm a bias."""

    def part(d: Design) -> Shapes:
        shapes = joined(*parts)(d)
        names = [name.removesuffix(".weight") for name in shapes if name != f"{but}.weight"]
        return shapes | {
            f"{name}.bias": shapes[f"{name}.weight"][:-1] or shapes[f"{name}.weight"] for name in names
        }

    return part


def without(part: Part, *names: str) -> Part:
    return lambda d: {name: shape for name, shape in part(d).items() if name.rsplit(".", 1)[0] not in names}


def under(changes: Metadata, part: Part) -> Part:
    """The part as it would be with this metadata, for layers that differ from the rest."""
    return lambda d: part(replace(d, extra={**d.extra, **changes}))


def weights(**shapes: tuple[int, ...]) -> Shapes:
    return {f"{name}.weight": shape for name, shape in shapes.items()}


# Outside the layers


def embedding(d: Design) -> Shapes:
    return weights(token_embd=(d.vocabulary, d.width))


def output(d: Design) -> Shapes:
    return weights(output=(d.vocabulary, d.width))


def positions(d: Design) -> Shapes:
    return weights(position_embd=(d.context, d.width))


def token_types(d: Design) -> Shapes:
    return weights(token_types=(d.size("tokenizer.ggml.token_type_count"), d.width))


def rope_factors(*names: str) -> Part:
    return lambda d: {f"rope_{name}.weight": (d.head // 2,) for name in names}


def layer_embeddings(d: Design) -> Shapes:
    width = d.size("embedding_length_per_layer_input")
    return weights(
        per_layer_token_embd=(d.vocabulary, d.layers * width),
        per_layer_model_proj=(d.layers * width, d.width),
        per_layer_proj_norm=(width,),
    )


# llama.cpp fixes these for Gemma 3n.
_STREAMS = 4
_LAUREL_RANK = 64


def stream_projections(d: Design) -> Shapes:
    shape = (_STREAMS - 1, d.width, d.width)
    return weights(altup_proj=shape, altup_unembd_proj=shape)


# Attention


def attention(d: Design) -> Shapes:
    return weights(
        attn_q=(d.heads * d.head, d.width),
        attn_k=(d.kv_heads * d.head, d.width),
        attn_v=(d.kv_heads * d.head, d.width),
        attn_output=(d.width, d.heads * d.head),
    )


def fused_attention(d: Design) -> Shapes:
    return weights(
        attn_qkv=((d.heads + 2 * d.kv_heads) * d.head, d.width), attn_output=(d.width, d.heads * d.head)
    )


def head_norms(d: Design) -> Shapes:
    return weights(attn_q_norm=(d.head,), attn_k_norm=(d.head,))


def norms_across_heads(d: Design) -> Shapes:
    return weights(attn_q_norm=(d.heads * d.head,), attn_k_norm=(d.kv_heads * d.head,))


def gated_attention(d: Design) -> Shapes:
    return attention(d) | head_norms(d) | weights(attn_q=(2 * d.heads * d.head, d.width))


def attention_with_keys_as_values(d: Design) -> Shapes:
    return without(attention, "attn_v")(d)


def head_gate(d: Design) -> Shapes:
    return weights(attn_gate=(d.heads, d.width))


def channel_gate(d: Design) -> Shapes:
    return weights(attn_gate=(d.heads * d.head, d.width))


def cache_scales(_: Design) -> Shapes:
    """An FP8 cache holds the keys and values divided by these."""
    return {"attn_k.k_scale": (1,), "attn_v.v_scale": (1,)}


def sinks(d: Design) -> Shapes:
    return weights(attn_sinks=(d.heads,))


def latent_attention(d: Design) -> Shapes:
    """With `key_length_mla` the cache holds the latent rows; without, whole keys and values."""
    absorbed = "_mla" if "attention.key_length_mla" in d.extra else ""
    key, value = (d.size(f"attention.{side}_length{absorbed}") for side in ("key", "value"))
    latent, rotated = d.size("attention.kv_lora_rank"), d.size("rope.dimension_count")
    shapes = weights(
        attn_kv_a_mqa=(latent + rotated, d.width),
        attn_kv_a_norm=(latent,),
        attn_output=(d.width, d.heads * value),
    )
    if rank := d.size("attention.q_lora_rank"):
        shapes |= weights(attn_q_a=(rank, d.width), attn_q_a_norm=(rank,), attn_q_b=(d.heads * key, rank))
    else:
        shapes |= weights(attn_q=(d.heads * key, d.width))
    if absorbed:
        return shapes | weights(attn_k_b=(d.heads, latent, key - rotated), attn_v_b=(d.heads, value, latent))
    return shapes | weights(attn_kv_b=(d.heads * (key - rotated + value), latent))


def encoder_and_decoder(d: Design) -> Shapes:
    """A layer of each of T5's stacks."""
    plain = joined(norms("attn"), attention)(d)
    mixer = {name.replace("attn_output", "attn_o"): shape for name, shape in plain.items()}
    buckets = weights(attn_rel_b=(d.size("attention.relative_buckets_count"), d.heads))
    both = mixer | buckets | joined(norms("ffn"), gated)(d)
    cross = {f"dec/cross_{name}": shape for name, shape in mixer.items()}
    return {f"{stack}/{name}": shape for stack in ("enc", "dec") for name, shape in both.items()} | cross


# Recurrence


def delta_net(d: Design) -> Shapes:
    heads, values = d.size("ssm.time_step_rank"), d.size("ssm.inner_size")
    channels = 2 * d.size("ssm.group_count") * d.size("ssm.state_size") + values
    return {
        "attn_qkv.weight": (channels, d.width),
        "attn_gate.weight": (values, d.width),
        "ssm_conv1d.weight": (channels, d.size("ssm.conv_kernel")),
        "ssm_dt.bias": (heads,),
        "ssm_a": (heads,),
        "ssm_alpha.weight": (heads, d.width),
        "ssm_beta.weight": (heads, d.width),
        "ssm_norm.weight": (d.size("ssm.state_size"),),
        "ssm_out.weight": (d.width, values),
    }


def delta_net_with_fused_gates(d: Design) -> Shapes:
    shapes = delta_net(d)
    del shapes["ssm_alpha.weight"], shapes["ssm_beta.weight"]
    return shapes | weights(ssm_ba=(2 * d.size("ssm.time_step_rank"), d.width))


def delta_net_with_channel_gates(d: Design) -> Shapes:
    head = d.size("kda.head_dim")
    inner = d.heads * head
    shapes: Shapes = {"ssm_a": (d.heads, 1), "ssm_dt.bias": (inner,)}
    for role in "qkv":
        shapes[f"attn_{role}.weight"] = (inner, d.width)
        shapes[f"ssm_conv1d_{role}.weight"] = (inner, 1, d.size("ssm.conv_kernel"))
    for gate in "fg":
        shapes |= {f"ssm_{gate}_a.weight": (head, d.width), f"ssm_{gate}_b.weight": (inner, head)}
    return shapes | weights(ssm_beta=(d.heads, d.width), ssm_norm=(head,), attn_output=(d.width, inner))


def delta_net_with_channel_decays(d: Design) -> Shapes:
    """Later models drop the last axis of the decay rates."""
    return delta_net_with_channel_gates(d) | {"ssm_a": (d.heads,)}


def mamba(d: Design) -> Shapes:
    inner, state, rank = d.size("ssm.inner_size"), d.size("ssm.state_size"), d.size("ssm.time_step_rank")
    return {
        "ssm_in.weight": (2 * inner, d.width),
        "ssm_conv1d.weight": (inner, d.size("ssm.conv_kernel")),
        "ssm_conv1d.bias": (inner,),
        "ssm_x.weight": (rank + 2 * state, inner),
        "ssm_dt.weight": (inner, rank),
        "ssm_dt.bias": (inner,),
        "ssm_a": (inner, state),
        "ssm_d": (inner,),
        "ssm_out.weight": (d.width, inner),
    }


def selection_norms(d: Design) -> Shapes:
    state = (d.size("ssm.state_size"),)
    return weights(ssm_dt_norm=(d.size("ssm.time_step_rank"),), ssm_b_norm=state, ssm_c_norm=state)


def mamba2(d: Design) -> Shapes:
    inner, heads, groups = d.size("ssm.inner_size"), d.size("ssm.time_step_rank"), d.size("ssm.group_count")
    channels = inner + 2 * groups * d.size("ssm.state_size")
    return {
        "ssm_in.weight": (inner + channels + heads, d.width),
        "ssm_conv1d.weight": (channels, d.size("ssm.conv_kernel")),
        "ssm_conv1d.bias": (channels,),
        "ssm_dt.bias": (heads,),
        "ssm_a": (heads, 1),
        "ssm_d": (heads, 1),
        "ssm_norm.weight": (groups, inner // groups),
        "ssm_out.weight": (d.width, inner),
    }


def short_convolution(d: Design) -> Shapes:
    return {
        "shortconv.conv.weight": (d.width, d.size("shortconv.l_cache")),
        "shortconv.in_proj.weight": (3 * d.width, d.width),
        "shortconv.out_proj.weight": (d.width, d.width),
    }


def _rwkv(d: Design) -> Shapes:
    return (
        biased(vectors("attn_norm", "attn_norm_2", "time_mix_ln"))(d)
        | {f"time_mix_{name}.weight": (d.width, d.width) for name in ("key", "value", "receptance", "output")}
        | vectors("channel_mix_lerp_k")(d)
        | weights(channel_mix_key=(d.hidden, d.width), channel_mix_value=(d.width, d.hidden))
    )


def rwkv6(d: Design) -> Shapes:
    mix, decay, head = d.size("time_mix_extra_dim"), d.size("time_decay_extra_dim"), d.size("wkv.head_size")
    own = weights(
        time_mix_lerp_fused=(5, 1, 1, d.width),
        time_mix_w1=(5 * mix, d.width),
        time_mix_w2=(5, d.width, mix),
        time_mix_first=(d.width // head, head),
        time_mix_decay_w1=(decay, d.width),
        time_mix_decay_w2=(d.width, decay),
        time_mix_gate=(d.width, d.width),
        channel_mix_receptance=(d.width, d.width),
    )
    return _rwkv(d) | own | vectors("time_mix_lerp_x", "time_mix_decay", "channel_mix_lerp_r")(d)


def rwkv7(d: Design) -> Shapes:
    shapes = _rwkv(d) | weights(time_mix_lerp_fused=(6, 1, 1, d.width))
    for letter, name in (("w", "decay"), ("a", "iclr"), ("v", "value_residual_mix"), ("g", "gate")):
        rank = d.size(f"attention.{name}_lora_rank")
        shapes[f"time_mix_{letter}1.weight"] = (rank, d.width)
        shapes[f"time_mix_{letter}2.weight"] = (d.width, rank)
    return shapes | vectors(*(f"time_mix_{name}" for name in ("w0", "a0", "v0", "k_k", "k_a", "r_k")))(d)


# Feed-forward


def _gated_unit(suffix: str, width: int, hidden: int, *count: int) -> Shapes:
    return {
        f"ffn_gate{suffix}.weight": (*count, hidden, width),
        f"ffn_up{suffix}.weight": (*count, hidden, width),
        f"ffn_down{suffix}.weight": (*count, width, hidden),
    }


def gated(d: Design) -> Shapes:
    return _gated_unit("", d.width, d.hidden)


def fused_gated(d: Design) -> Shapes:
    return weights(ffn_up=(2 * d.hidden, d.width), ffn_down=(d.width, d.hidden))


def ungated(d: Design) -> Shapes:
    return weights(ffn_up=(d.hidden, d.width), ffn_down=(d.width, d.hidden))


def experts(d: Design) -> Shapes:
    count, hidden = d.size("expert_count"), d.size("expert_feed_forward_length")
    return weights(ffn_gate_inp=(count, d.width)) | _gated_unit("_exps", d.width, hidden, count)


def fused_experts(d: Design) -> Shapes:
    count, hidden = d.size("expert_count"), d.size("expert_feed_forward_length")
    fused = weights(ffn_gate_up_exps=(count, 2 * hidden, d.width))
    return without(experts, "ffn_gate_exps", "ffn_up_exps")(d) | fused


def latent_experts(key: str, name: str) -> Part:
    """They work between two projections, at the width that `key` gives."""

    def part(d: Design) -> Shapes:
        width = d.size(key)
        projections = {f"ffn_{name}_down.weight": (width, d.width), f"ffn_{name}_up.weight": (d.width, width)}
        router = weights(ffn_gate_inp=(d.size("expert_count"), d.width))
        return experts(replace(d, width=width)) | router | projections

    return part


def fused_scaled_experts(d: Design) -> Shapes:
    count, hidden = d.size("expert_count"), d.size("expert_feed_forward_length")
    return {
        "ffn_gate_inp.weight": (count, d.width),
        "ffn_gate_inp.scale": (d.width,),
        "ffn_gate_up_exps.weight": (count, 2 * hidden, d.width),
        "ffn_down_exps.weight": (count, d.width, hidden),
        "ffn_down_exps.scale": (count,),
    }


def routing_bias(d: Design) -> Shapes:
    return {"exp_probs_b.bias": (d.size("expert_count"),)}


def shared_expert(d: Design) -> Shapes:
    return _gated_unit("_shexp", d.width, d.size("expert_feed_forward_length"))


def gated_shared_expert(d: Design) -> Shapes:
    return weights(ffn_gate_inp_shexp=(d.width,)) | _gated_unit("_shexp", d.width, d.hidden)


# The rest of a layer


def layer_input(d: Design) -> Shapes:
    width = d.size("embedding_length_per_layer_input")
    return weights(inp_gate=(width, d.width), proj=(d.width, width), post_norm=(d.width,))


def bare_norm(d: Design) -> Shapes:
    """Falcon-H1 stores this weight without the usual suffix."""
    return {"ffn_norm": (d.width,)}


def output_scale(_: Design) -> Shapes:
    return weights(layer_output_scale=(1,))


def streams(d: Design) -> Shapes:
    """Gemma 3n's alternating updates and its low-rank residual."""
    return vectors("altup_correct_scale", "altup_router_norm", "laurel_post_norm")(d) | weights(
        altup_correct_coef=(_STREAMS, _STREAMS),
        altup_predict_coef=(_STREAMS * _STREAMS, _STREAMS),
        altup_router=(_STREAMS, d.width),
        laurel_l=(_LAUREL_RANK, d.width),
        laurel_r=(d.width, _LAUREL_RANK),
    )
