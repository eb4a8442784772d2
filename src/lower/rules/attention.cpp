// Attention as one op, and the softmax that stands between two matmuls when flash attention is off.

#include "lower/rules/attention.h"

#include <openvino/op/broadcast.hpp>
#include <openvino/op/reduce_max.hpp>
#include <openvino/op/shape_of.hpp>
#include <openvino/op/softmax.hpp>
#include <openvino/op/tanh.hpp>

#include <limits>
#include <optional>
#include <utility>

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
constexpr float lowest = std::numeric_limits<float>::lowest();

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

/// What turns scores into weights.
struct SoftmaxTerms {
    std::optional<Value> bias{};
    std::optional<Value> sinks{};  ///< One more score for each row, whose share is dropped.
};

SoftmaxTerms softmax_terms(Lowering& l, TensorId rows, TensorId mask, TensorId sinks, float max_bias) {
    SoftmaxTerms how;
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

/// `biased` are the scores with their bias, and minus infinity for padding.
Value softmax_beside(const Value& biased, const std::optional<Value>& sinks) {
    const auto softmax = [](const Value& x) { return make<ov::op::v8::Softmax>(x, 3); };
    return sinks ? slice(softmax(concat({biased, *sinks}, 3)), 3, integers({0}), integers({-1}))
                 : softmax(biased);
}

void soft_max(Lowering& l, const Node& node) {
    const auto [scores, mask, sinks] = unpack<3>(node.sources);
    const SoftmaxTerms how = softmax_terms(l, scores, mask, sinks, node.op.f32_param(1));
    const Value scaled = l.read(scores) * scalar(node.op.f32_param(0));
    const Value biased =
        l.sizes().masked(how.bias ? scaled + *how.bias : scaled, 0, size(scores, 0), unattended);
    l.write(node.result, softmax_beside(biased, how.sinks));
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

/// The operands of attention's two matmuls and of the softmax between them, with their heads folded.
struct AttentionTerms {
    Value queries;
    Value keys;
    Value values;
    SoftmaxTerms softmax;
    Value flaws{};  ///< If there is a bias: 0 or NaN for each cell.
};

/// Makes the sinks one more cell, whose value is 0 and whose key picks one more channel of the queries.
/// Joined to the scores instead, they would keep OpenVINO from fusing attention, and it would hold all scores
/// at once.
void make_cell_of_sinks(Lowering& l, AttentionTerms& terms) {
    const Value one = integers({1});
    const Value outer =
        slice(make<ov::op::v3::ShapeOf>(terms.keys, ov::element::i32), 0, integers({0}), integers({3}));
    const Value channel = make<ov::op::v3::Broadcast>(scalar(0), concat({outer, one}, 0));
    terms.queries = concat({terms.queries, *std::exchange(terms.softmax.sinks, std::nullopt)}, 3);
    terms.keys = concat({extended(terms.keys, 2, one), extended(channel, 2, one, 1)}, 3);
    terms.values = extended(terms.values, 2, one);
    if (std::optional<Value>& bias = terms.softmax.bias) {
        terms.flaws = extended(terms.flaws, 3, one);
        bias = l.shared({{graph::Name("PAD")}, 1, {*bias}},
                        [&] { return std::vector{extended(*bias, 3, one)}; })[0];
    }
}

/// A hidden cell may hold anything, such as an earlier request's overflow, and multiplying by 0 does not hide
/// a NaN. So each cell whose values are not all finite gets zeros for them, and a NaN to add to its scores.
void move_flaws_to_scores(AttentionTerms& terms) {
    // In a KV cache all heads of a cell are neighbours, so OpenVINO drops this transpose and fuses the one
    // below.
    const Value cells = swap_middle(terms.values);
    const Value flaws = zero_or_nan(cells, {2, 3});
    terms.values = swap_middle(select(equal(flaws, scalar(0)), cells, scalar(0)));
    terms.flaws = transpose(flaws, {0, 2, 3, 1});
}

/// Adding minus infinity does not hide a NaN either, so the scores of hidden cells are replaced.
Value with_bias(Lowering& l, const Value& scores, const Value& bias) {
    const auto find_visible = [&] { return std::vector{less(scalar(lowest), bias)}; };
    const Value visible = l.shared({{graph::Name("STEP")}, 0, {bias}}, find_visible).front();
    return select(visible, scores + bias, scalar(unattended));
}

/// Heads stay folded from the first matmul to the second, so that OpenVINO can fuse all between them.
Value attend(Lowering& l, const Node& node) {
    const auto [q, k, v, mask, sinks, lists] = unpack<6>(node.sources);
    const float scale = node.op.f32_param(0);
    const float softcap = node.op.f32_param(2);
    const GqaBroadcast keys(l, q, k);
    const GqaBroadcast values(l, q, v);
    const auto channels = [&](TensorId x) { return l.sizes().exact(l.read(x), x, 0); };
    AttentionTerms terms{keys.folded(channels(q) * scalar(softcap != 0 ? scale / softcap : scale)),
                         channels(k), l.sizes().masked(l.read(v), 0, size(v, 0)),
                         softmax_terms(l, q, mask, sinks, node.op.f32_param(1))};
    graph::Number cells = size(k, 1);
    if (lists != graph::absent) {
        const Value ids = l.read_ids(node, 5, size(k, 1), formats::IdKind::cell);
        terms.keys = listed_rows(terms.keys, ids);
        terms.values = listed_rows(terms.values, ids);
        cells = size(lists, 0);
    }
    terms.keys = keys.spread(terms.keys);
    terms.values = values.spread(terms.values);
    std::optional<Value>& bias = terms.softmax.bias;
    for (std::optional<Value>* rows : {&bias, &terms.softmax.sinks}) {
        if (*rows) {
            *rows = folded_rows(l, keys, q, **rows);
        }
    }
    if (l.sizes().is_padded(cells)) {
        // Padding is hidden as masked cells are.
        bias = l.sizes().masked(bias.value_or(scalar(0)), 0, cells, unattended);
    }
    if (bias) {
        move_flaws_to_scores(terms);
    }
    // Soft-capping must not reach the sinks.
    if (terms.softmax.sinks && softcap == 0) {
        make_cell_of_sinks(l, terms);
    }

    Value scores = dot_each(terms.queries, terms.keys);
    if (softcap != 0) {
        scores = make<ov::op::v0::Tanh>(scores) * scalar(softcap);
    }
    Value weights =
        softmax_beside(bias ? with_bias(l, scores + terms.flaws, *bias) : scores, terms.softmax.sinks);
    if (keys.folds() != values.folds() || keys.group() != values.group()) {
        weights = values.folded(keys.unfolded(weights));
    }
    return values.unfolded(matmul(weights, terms.values));
}

void flash_attention(Lowering& l, const Node& node) {
    const auto [q, k, v, mask] = unpack<4>(node.sources);
    Value output = attend(l, node);
    if (mask != graph::absent) {
        // A token that attends to nothing gets zeros, where the softmax gives NaN.
        const Value cells = l.sizes().masked(fitted_mask(l, mask, q), 0, size(mask, 0), unattended);
        const Value best = make<ov::op::v1::ReduceMax>(cells, integers({3}), /*keep_dims=*/true);
        const Value attends = less(scalar(lowest), best);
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

Value fitted_mask(Lowering& l, TensorId mask, TensorId rows) {
    Value value = l.read(mask);
    if (l.sizes().pads()) {
        value = l.sizes().fitted(value, rows, {1});
    } else if (!l.assumptions().assume(Guard::same(size(mask, 1), size(rows, 1)))) {
        value = slice(value, 2, integers({0}), l.sizes().size(rows, 1));
    }
    return l.sizes().broadcastable(value, mask, rows, {3, 2});
}

std::span<const Rule> attention_rules() {
    return table;
}

}  // namespace ggml_openvino::lower
