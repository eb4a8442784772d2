"""The pieces that take the place of a plain residual connection, or add to its streams."""

from tools.models.design import Design, Shapes
from tools.models.parts import vectors, weights

_HALVES = ("hc_attn", "hc_ffn")


def _streams(d: Design) -> int:
    return d.size("hyper_connection.count")


def _mixers(d: Design, names: tuple[str, ...], outputs: int, scales: int) -> Shapes:
    shapes = weights(fn=(outputs, _streams(d) * d.width), base=(outputs,), scale=(scales,))
    return {f"{name}_{end}": shape for name in names for end, shape in shapes.items()}


def hyper_connections(d: Design) -> Shapes:
    """Each half of a layer has weights to read the streams, to write them and to mix them."""
    return _mixers(d, _HALVES, (2 + _streams(d)) * _streams(d), 3)


def unmixed_hyper_connections(d: Design) -> Shapes:
    return _mixers(d, _HALVES, 2 * _streams(d), 2)


def stream_merger(d: Design) -> Shapes:
    return _mixers(d, ("output_hc",), _streams(d), 1)


def _gates(d: Design, name: str) -> Shapes:
    width, rank = _streams(d) * d.width, d.size("hyper_connection.low_rank")
    shapes = weights(norm=(width,), down=(rank, width), up=(width, rank))
    return {f"{name}_{end}": shape for end, shape in shapes.items()}


def gated_hyper_connections(d: Design) -> Shapes:
    """They read the streams through a gate for each channel."""
    writers = {f"{name}_inject.weight": (_streams(d), _streams(d) * d.width) for name in _HALVES}
    return _gates(d, "hc_attn") | _gates(d, "hc_ffn") | writers


def gated_stream_merger(d: Design) -> Shapes:
    return _gates(d, "output_hc")


# With attention residuals, each half of a layer attends to the outputs of the blocks of layers before it.
attention_residuals = vectors("attn_res_score", "ffn_res_score")


def dense_connections(d: Design) -> Shapes:
    """A small network weighs earlier layers' inputs, once for attention and once for the residual."""
    hidden, outputs = d.size("mudd.feed_forward_length"), 2 * d.size("mudd.tap_count")
    return weights(mudd_down=(hidden, d.width), mudd_up=(outputs, hidden)) | {"mudd_up.bias": (outputs,)}


def ngram_table(d: Design) -> Shapes:
    """Hashes of the last few tokens pick its rows. Each head has a range of them."""
    sizes = d.extra["ple.head_vocab_sizes"]
    assert isinstance(sizes, list)
    return weights(per_layer_token_embd=(int(sum(sizes)), d.size("embedding_length_per_layer_input")))


def _ngram_width(d: Design) -> int:
    heads = (d.size("ple.ngram_size") - 1) * d.size("ple.heads_per_ngram")
    return heads * d.size("embedding_length_per_layer_input")


def convolved_ngrams(d: Design) -> Shapes:
    width = _streams(d) * d.width
    return {f"ple_norm_{name}.weight": (width,) for name in ("key", "query", "conv")} | weights(
        ple_key=(width, _ngram_width(d)),
        ple_value=(d.width, _ngram_width(d)),
        ple_conv1d=(width, d.size("ple.conv_kernel")),
    )


def engram(d: Design) -> Shapes:
    """The n-grams give a key for each stream, and one value."""
    streams = _streams(d)
    return weights(engram_kv=((streams + 1) * d.width, _ngram_width(d)), engram_gate=(streams, d.width))
