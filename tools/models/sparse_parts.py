"""The pieces of sparse attention: an indexer scores the cached rows, and a compressor pools them."""

from tools.models.design import Design, Part, Shapes
from tools.models.parts import biased, weights


def _indexer_sizes(d: Design) -> tuple[int, int]:
    return d.size("attention.indexer.head_count"), d.size("attention.indexer.key_length")


def indexer_queries(d: Design) -> Shapes:
    """They come from the latent queries, if there are any. Each token also weighs the heads."""
    heads, head = _indexer_sizes(d)
    source = d.size("attention.q_lora_rank") or d.width
    return {"indexer.attn_q_b.weight": (heads * head, source), "indexer.proj.weight": (heads, d.width)}


def lightning_indexer(d: Design) -> Shapes:
    _, head = _indexer_sizes(d)
    norm = {"indexer.k_norm.weight": (head,), "indexer.k_norm.bias": (head,)}
    return indexer_queries(d) | norm | {"indexer.attn_k.weight": (head, d.width)}


def pooling_indexer(d: Design) -> Shapes:
    """It scores blocks of keys, which it pools with learned weights."""
    _, head = _indexer_sizes(d)
    block = d.size("attention.indexer.kpool")
    pooling = weights(indexer_compressor_gate=(head, d.width), indexer_compressor_ape=(block, head))
    return lightning_indexer(d) | pooling


def indexer_with_scalable_softmax(d: Design) -> Shapes:
    heads, _ = _indexer_sizes(d)
    own = biased(lambda _: {"indexer.q_norm.weight": (d.width,), "indexer.ssmax.weight": (heads,)})
    return lightning_indexer(d) | own(d)


def block_indexer(d: Design) -> Shapes:
    """It scores blocks of keys, and has no weights for its heads."""
    heads, head = _indexer_sizes(d)
    return {
        "indexer.q_proj.weight": (heads * head, d.width),
        "indexer.k_proj.weight": (head, d.width),
        "indexer.q_norm.weight": (head,),
        "indexer.k_norm.weight": (head,),
    }


def shared_row_attention(d: Design) -> Shapes:
    """One cached row is both key and value for all heads. The output goes through groups of low rank."""
    query, groups = d.size("attention.q_lora_rank"), d.size("attention.output_group_count")
    ranks = groups * d.size("attention.output_lora_rank")
    return weights(
        attn_q_a=(query, d.width),
        attn_q_a_norm=(query,),
        attn_q_b=(d.heads * d.head, query),
        attn_kv=(d.head, d.width),
        attn_kv_a_norm=(d.head,),
        attn_output_a=(ranks, d.heads * d.head // groups),
        attn_output_b=(d.width, ranks),
    )


def _compressor(owner: str, width: int, head: int, block: int) -> Shapes:
    # Blocks of four overlap, so each token has a share in two of them.
    row = 2 * head if block == 4 else head
    shapes = weights(kv=(row, width), gate=(row, width), ape=(block, row), norm=(head,))
    return {f"{owner}_compressor_{name}": shape for name, shape in shapes.items()}


def compressor(block: int) -> Part:
    return lambda d: _compressor("attn", d.width, d.head, block)


def compressing_indexer(d: Design) -> Shapes:
    _, head = _indexer_sizes(d)
    return indexer_queries(d) | _compressor("indexer", d.width, head, 4)


def indexed_compressor(d: Design) -> Shapes:
    """The indexer's keys come from the compressed rows, which later layers read too."""
    _, head = _indexer_sizes(d)
    keys = {"indexer.attn_k.weight": (head, d.head), "indexer.k_norm.weight": (head,)}
    row = (d.head, d.width)
    return keys | weights(attn_compressor_kv=row, attn_compressor_gate=row, attn_compressor_norm=(d.head,))
