// Attention as one op, and the softmax that stands between two matmuls when flash attention is off.

#include <openvino/op/broadcast.hpp>
#include <openvino/op/reduce_max.hpp>
#include <openvino/op/softmax.hpp>
#include <openvino/op/tanh.hpp>

#include <limits>
#include <optional>

#include "base/alibi.h"
#include "lower/axes.h"
#include "lower/gqa_broadcast.h"
#include "lower/lowering.h"
#include "lower/rule.h"

namespace ggml_openvino::lower {
namespace {

using graph::Guard;
using graph::Node;
using graph::size;
using graph::TensorId;

constexpr float unattended = -std::numeric_limits<float>::infinity();

Value per_head(const Value& numbers) {
    return reshape(numbers, integers({1, -1, 1, 1}));
}

Value alibi_slopes(float max_bias, std::int64_t heads) {
    std::vector<float> slopes;
    slopes.reserve(static_cast<std::size_t>(heads));
    for (std::int64_t head = 0; head < heads; ++head) {
        slopes.push_back(alibi_slope(max_bias, head, heads));
    }
    return per_head(floats(slopes));
}

/// A mask may have more rows than the scores, and repeats over heads and sequences. `rows` has the sizes of
/// the scores along axes 1 to 3.
Value fitted_mask(Lowering& l, TensorId mask, TensorId rows) {
    Value value = l.read(mask);
    if (l.sizes().pads()) {
        value = l.sizes().fitted(value, rows, {1});
    } else if (!l.assumptions().assume(Guard::same(size(mask, 1), size(rows, 1)))) {
        value = slice(value, 2, integers({0}), l.sizes().size(rows, 1));
    }
    return l.sizes().broadcastable(value, mask, rows, {3, 2});
}

/// What turns scores into weights.
struct SoftmaxTerms {
    graph::Number length;
    std::optional<Value> bias{};
    std::optional<Value> sinks{};  ///< One more score for each row, whose share is dropped.
};

SoftmaxTerms softmax_terms(Lowering& l, TensorId rows, graph::Number length, TensorId mask, TensorId sinks,
                           float max_bias) {
    SoftmaxTerms how{length};
    if (mask != graph::absent) {
        how.bias = fitted_mask(l, mask, rows);
        if (max_bias > 0) {
            how.bias = *how.bias * l.sizes().fitted(
                                       alibi_slopes(max_bias, l.assumptions().fix(size(rows, 2))), rows, {2});
        }
    }
    if (sinks != graph::absent) {
        const Value column =
            concat({slice(l.sizes().shape(rows), 0, integers({0}), integers({3})), integers({1})}, 0);
        how.sinks = make<ov::op::v3::Broadcast>(per_head(l.read(sinks)), column);
    }
    return how;
}

Value masked_softmax(Lowering& l, const Value& scores, const SoftmaxTerms& how) {
    const auto softmax = [](const Value& x) { return make<ov::op::v8::Softmax>(x, 3); };
    const Value biased = l.sizes().masked(how.bias ? scores + *how.bias : scores, 0, how.length, unattended);
    return how.sinks ? slice(softmax(concat({biased, *how.sinks}, 3)), 3, integers({0}), integers({-1}))
                     : softmax(biased);
}

void soft_max(Lowering& l, const Node& node) {
    const auto [scores, mask, sinks] = unpack<3>(node.sources);
    l.write(node.result,
            masked_softmax(l, l.read(scores) * scalar(node.op.f32_param(0)),
                           softmax_terms(l, scores, size(scores, 0), mask, sinks, node.op.f32_param(1))));
}

/// For what has a row for each token, and may be the same for all heads. Layers share the result.
Value folded_rows(Lowering& l, const GqaBroadcast& gqa, TensorId q, const Value& x) {
    if (!gqa.folds()) {
        return x;
    }
    if (x.get_partial_shape()[1] != 1) {
        const Value heads = concat({l.sizes().size(q, 2), integers({1, 1})}, 0);
        return gqa.folded(make<ov::op::v3::Broadcast>(x, heads, ov::op::BroadcastType::BIDIRECTIONAL));
    }
    const auto repeat = [&] {
        return std::vector{concat(std::vector(static_cast<std::size_t>(gqa.group()), x), 2)};
    };
    return l.shared({{graph::Name("FLASH_ATTN_EXT")}, gqa.group(), {x}}, repeat).front();
}

/// The rows of K or V that each sequence's list names. Padding is masked, so any row serves for it.
Value listed_rows(const Value& cache, const Value& lists) {
    return transpose(gather(squeeze(cache, {0}), maximum(squeeze(lists, {0, 1}), integer(0)), 1),
                     {1, 0, 2, 3});
}

/// Heads stay folded from the first matmul to the second, so that OpenVINO can fuse all between them.
Value attend(Lowering& l, const Node& node) {
    const auto [q, k, v, mask, sinks, lists] = unpack<6>(node.sources);
    const float scale = node.op.f32_param(0);
    const float softcap = node.op.f32_param(2);
    const GqaBroadcast keys(l, q, k);
    const GqaBroadcast values(l, q, v);
    const auto channels = [&](TensorId x) { return l.sizes().exact(l.read(x), x, 0); };
    Value key_rows = channels(k);
    Value value_rows = l.read(v);
    graph::Number cells = size(k, 1);
    if (lists != graph::absent) {
        const Value ids = l.read_ids(node, 5, size(k, 1), formats::IdKind::cell);
        key_rows = listed_rows(key_rows, ids);
        value_rows = listed_rows(value_rows, ids);
        cells = size(lists, 0);
    }
    const Value queries = keys.folded(channels(q) * scalar(softcap != 0 ? scale / softcap : scale));
    Value scores = dot_each(queries, keys.spread(key_rows));
    if (softcap != 0) {
        scores = make<ov::op::v0::Tanh>(scores) * scalar(softcap);
    }
    SoftmaxTerms how = softmax_terms(l, q, cells, mask, sinks, node.op.f32_param(1));
    for (std::optional<Value>* rows : {&how.bias, &how.sinks}) {
        if (*rows) {
            *rows = folded_rows(l, keys, q, **rows);
        }
    }
    Value weights = masked_softmax(l, scores, how);
    if (keys.folds() != values.folds() || keys.group() != values.group()) {
        weights = values.folded(keys.unfolded(weights));
    }
    return values.unfolded(matmul(weights, values.spread(l.sizes().masked(value_rows, 1, cells))));
}

void flash_attention(Lowering& l, const Node& node) {
    const auto [q, k, v, mask] = unpack<4>(node.sources);
    Value output = attend(l, node);
    if (mask != graph::absent) {
        // A token that attends to nothing gets zeros, where the softmax gives NaN.
        const Value cells = l.sizes().masked(fitted_mask(l, mask, q), 0, size(mask, 0), unattended);
        const Value best = make<ov::op::v1::ReduceMax>(cells, integers({3}), /*keep_dims=*/true);
        const Value attends = less(scalar(std::numeric_limits<float>::lowest()), best);
        // One more axis keeps OpenVINO 2026.5's CPU plugin from fusing this into the matmul, which it gets
        // wrong for some heads.
        output = squeeze(select(unsqueeze(attends, {2}), unsqueeze(output, {2}), scalar(0)), {2});
    }
    l.write(node.result, swap_middle(output));
}

void soft_max_shapes(Shapes& s) {
    const auto [cells, tokens, heads, sequences] = s.result(s.source(0, any_shape({16, 3, 6, 2})));
    s.source(1, {at_least(cells), at_least(tokens), divisor_of(heads, 1), divisor_of(sequences, 2)},
             mask_elements);
    s.source(2, {heads});
}

void flash_attention_shapes(Shapes& s) {
    const auto [width, tokens, heads, sequences] =
        s.source(0, any_shape({long_row, 3, 6, 2}), uniform(-0.25F, 0.25F));
    const Size streams = s.has(5) ? Size(1) : divisor_of(sequences, 2);
    const std::int64_t length = s.source(1, {width, any(12), divisor_of(heads, 2), streams})[1];
    const std::int64_t value_width = s.source(2, {any(long_row), length, divisor_of(heads, 2), streams})[0];
    const std::int64_t cells =
        s.has(5) ? s.source(5, {any(8), sequences}, ids_below(length, formats::IdKind::cell))[0] : length;
    s.source(3, {at_least(cells), at_least(tokens), divisor_of(heads, 1), divisor_of(sequences, 2)},
             mask_elements);
    s.source(4, {heads});
    s.result({value_width, heads, tokens, sequences});
    s.param(4, s.param(4) != 0 ? cells : 0);
}

using namespace types;

constexpr std::array table{
    // Parameters 3 and 4 are hints: the precision of sums, and a bound on the cells that are not masked.
    Rule{.op = "FLASH_ATTN_EXT",
         .lower = flash_attention,
         .sources = {floating, decodable, decodable, floating | optional, f32 | optional, i32 | optional},
         .result = f32,
         .params = 5,
         .shapes = flash_attention_shapes,
         .padded = Padded::all,
         .never_empty = {false, true, false, true}},
    Rule{.op = "SOFT_MAX",
         .lower = soft_max,
         .sources = {f32, floating | optional, f32 | optional},
         .params = 2,
         .shapes = soft_max_shapes,
         .padded = Padded::all},
};

}  // namespace

std::span<const Rule> attention_rules() {
    return table;
}

}  // namespace ggml_openvino::lower
