// Finds attention for the device's fused op, whether ggml's graph has flash attention or a softmax between
// two matmuls.

#include "lower/rules/attention.h"

#include <openvino/op/broadcast.hpp>
#include <openvino/op/constant.hpp>
#include <openvino/op/reduce_max.hpp>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "lower/axes.h"
#include "lower/rule.h"
#include "targets/device/builder.h"
#include "targets/device/capped_attention.h"
#include "targets/device/fused_ops.h"
#include "targets/device/rules/rules.h"

namespace ggml_openvino::device {
namespace {

using namespace lower;
using graph::Guard;
using graph::Node;
using graph::size;
using graph::TensorId;
using namespace ov::op;

/// What the mask has for a hidden cell. The fused kernels are written for that, and not for minus infinity.
constexpr float hidden = -65504;

/// The kernels work on heads in tiles of so many channels.
constexpr std::int32_t tile = 16;

struct AttentionPattern {
    TensorId q;
    TensorId k;
    TensorId v;
    TensorId mask;
    TensorId sinks;
    float scale;
    bool transposes_v;           ///< Its cells lie along axis 0.
    std::optional<SoftCap> cap;  ///< It comes before the scale.
    std::int32_t shared_heads = 0;
    std::int32_t width = 0;
    std::int32_t value_width = 0;
};

/// Fills in the sizes, unless they vary or do not suit the fused op.
std::optional<AttentionPattern> with_sizes(DeviceBuilder& builder, Lowering& l, AttentionPattern pattern) {
    graph::Assumptions& assumptions = l.assumptions();
    const auto steady = [&](TensorId tensor, int axis) {
        return static_cast<std::int32_t>(assumptions.steady(size(tensor, axis)).value_or(0));
    };
    const auto same = [&](TensorId a, TensorId b, int axis) {
        return assumptions.assume(Guard::same(size(a, axis), size(b, axis)));
    };
    const auto is_weight = [&](TensorId tensor) { return l.graph()[tensor].role == graph::Role::weight; };
    const auto [q, k, v] = std::array{pattern.q, pattern.k, pattern.v};
    if (!builder.capabilities().fused_attention || is_weight(k) || is_weight(v)) {
        return std::nullopt;
    }
    pattern.shared_heads = steady(k, 2);
    pattern.width = steady(k, 0);
    pattern.value_width = steady(v, pattern.transposes_v ? 1 : 0);
    const bool suits =
        pattern.shared_heads > 0 && pattern.width > 0 && pattern.value_width > 0 && steady(q, 2) > 0 &&
        same(k, v, 2) && same(q, k, 3) && same(q, v, 3) && assumptions.assume(Guard::nonzero(size(k, 1))) &&
        assumptions.assume(Guard::nonzero(size(q, 3))) &&
        (pattern.mask == graph::absent || assumptions.assume(Guard::same(size(pattern.mask, 0), size(k, 1))));
    const bool suits_cap = !pattern.cap || (pattern.sinks == graph::absent &&
                                            (pattern.mask == graph::absent || steady(pattern.mask, 2) == 1));
    return suits && suits_cap ? std::optional(pattern) : std::nullopt;
}

Value in_f16(const Value& x) {
    return converted(x, ov::element::f16);
}

/// Layers share what is made from their mask.
Value from_mask(Lowering& l, std::string_view what, const Value& mask, const std::function<Value()>& build) {
    return l.shared({{graph::Name(what)}, 0, {mask}}, [&] { return std::vector{build()}; }).front();
}

/// The sinks become one more cell, whose value is 0 and whose key picks one more channel of the queries. The
/// op's own input for sinks would keep the GQA broadcast from fusing.
void make_cell_of_sinks(Lowering& l, const AttentionPattern& pattern, AttentionOperands& operands) {
    const auto zeros_after = [](const Value& x, int axis, std::int32_t count) {
        return extended(to_f32(x), axis, integers({count}));
    };
    const auto spread = [&](const Value& x, const Value& sizes) {
        return make<v3::Broadcast>(x, sizes, BroadcastType::BIDIRECTIONAL);
    };
    const auto widened = [&](const Value& x, std::int32_t width, float first) {
        std::vector<float> cell(static_cast<std::size_t>(width + tile));
        cell[static_cast<std::size_t>(width)] = first;
        const Value cells = concat({l.sizes().size(pattern.q, 3), integers({1, pattern.shared_heads, 1})}, 0);
        return in_f16(reshape_keeping(concat({zeros_after(x, 3, tile), spread(floats(cell), cells)}, 1),
                                      {0, 0, pattern.shared_heads, width + tile}));
    };
    const Value rows =
        concat({l.sizes().size(pattern.q, 3), integers({1}), l.sizes().size(pattern.q, 1), integers({1})}, 0);
    const Value sinks = zeros_after(reshape(l.read(pattern.sinks), integers({1, -1, 1, 1})), 3, tile - 1) /
                        scalar(pattern.scale);
    operands.queries = concat({operands.queries, in_f16(spread(sinks, rows))}, 3);
    operands.keys = widened(operands.keys, pattern.width, 1);
    operands.values = widened(operands.values, pattern.value_width, 0);
    if (const std::optional<Value> mask = operands.mask) {
        operands.mask = from_mask(l, "PAD", *mask, [&] { return in_f16(zeros_after(*mask, 3, 1)); });
    }
}

/// [sequences, heads, tokens, width]
Value attend(DeviceBuilder& builder, Lowering& l, const AttentionPattern& pattern) {
    const bool has_sinks = pattern.sinks != graph::absent;
    const auto heads = static_cast<std::int32_t>(l.assumptions().fix(size(pattern.q, 2)));
    const std::int32_t narrowest = builder.capabilities().matrix_engines ? tile : 64;
    // Only for such heads is the op sure to stay fused, as a cache with no copy needs it to.
    const bool is_plain = pattern.width >= narrowest && !has_sinks && !pattern.cap && heads > 1 &&
                          pattern.width == pattern.value_width && pattern.width % tile == 0 &&
                          pattern.width <= 256 && l.graph()[pattern.k].root != l.graph()[pattern.v].root;
    const auto cells_of = [&](TensorId view, std::int32_t width, bool is_transposed) {
        if (const auto cut = is_plain && !is_transposed
                                 ? builder.resident().attended(view, pattern.shared_heads, width)
                                 : std::nullopt) {
            return *cut;
        }
        const Value cells = is_transposed ? transpose(l.read(view), {0, 3, 1, 2}) : swap_middle(l.read(view));
        return in_f16(reshape_keeping(cells, {0, 0, pattern.shared_heads, width}));
    };
    Value queries = l.read(pattern.q);
    if (const ov::PartialShape& shape = queries.get_partial_shape();
        shape[1].is_dynamic() || shape[3].is_dynamic()) {
        queries = reshape_keeping(queries, {0, heads, 0, pattern.width});
    }
    AttentionOperands operands{in_f16(queries), cells_of(pattern.k, pattern.width, false),
                               cells_of(pattern.v, pattern.value_width, pattern.transposes_v), std::nullopt,
                               pattern.scale};
    if (pattern.mask != graph::absent) {
        const Value mask = fitted_mask(l, pattern.mask, pattern.q);
        operands.mask = from_mask(l, "CLAMP", mask, [&] { return in_f16(maximum(mask, scalar(hidden))); });
    }
    if (pattern.cap) {
        return to_f32(capped_attention(l, operands, *pattern.cap));
    }
    if (!has_sinks) {
        return to_f32(fused_attention(operands));
    }
    make_cell_of_sinks(l, pattern, operands);
    return slice(to_f32(fused_attention(operands)), 3, integers({0}), integers({pattern.value_width}));
}

/// ALiBi gets the plain decomposition, since it has a mask for each head.
bool flash_attention(DeviceBuilder& builder, Lowering& l, const Node& node) {
    const auto [q, k, v, mask, sinks, lists] = unpack<6>(node.sources);
    const float scale = node.op.f32_param(0);
    const float limit = node.op.f32_param(2);
    if (scale <= 0 || node.op.f32_param(1) != 0 || lists != graph::absent) {
        return false;
    }
    const auto cap = limit != 0 ? std::optional(SoftCap{scalar(scale / limit), scalar(limit)}) : std::nullopt;
    const auto pattern = with_sizes(builder, l, {q, k, v, mask, sinks, cap ? 1 : scale, false, cap});
    if (!pattern) {
        return false;
    }
    Value output = swap_middle(attend(builder, l, *pattern));
    if (mask != graph::absent && sinks == graph::absent) {
        // A token that attends to nothing gets zeros.
        const Value cells = fitted_mask(l, mask, q);
        const Value attends = from_mask(l, "ARGMAX", cells, [&] {
            return swap_middle(
                less(scalar(hidden), make<v1::ReduceMax>(cells, integers({3}), /*keep_dims=*/true)));
        });
        output = select(attends, output, scalar(0));
    }
    l.write(node.result, output);
    return true;
}

/// The nodes after `first`, if they have these ops, each taking the whole result of the one before.
std::vector<const Node*> chain_after(const DeviceBuilder& builder, const graph::Graph& graph,
                                     const Node& first, std::initializer_list<std::string_view> ops) {
    std::vector<const Node*> chain;
    for (const std::string_view op : ops) {
        const Node& previous = chain.empty() ? first : *chain.back();
        const Node* next = sole_reader(builder, graph, previous);
        if (next == nullptr || next->op.name != op || next->sources[0] != previous.result) {
            return {};
        }
        chain.push_back(next);
    }
    return chain;
}

/// What lies between the two matmuls: a softmax, with or without soft-capping before it.
std::vector<const Node*> between_matmuls(const DeviceBuilder& builder, const graph::Graph& graph,
                                         const Node& scores) {
    const auto adds_bias = [](const Node* node) {
        return node->op.name == "SCALE" && node->op.params[1] != 0;
    };
    const auto capped = chain_after(builder, graph, scores, {"SCALE", "TANH", "SCALE", "SOFT_MAX"});
    return capped.empty() || std::ranges::any_of(capped, adds_bias)
               ? chain_after(builder, graph, scores, {"SOFT_MAX"})
               : capped;
}

/// The pattern whose first matmul this is.
std::optional<AttentionPattern> match_from_scores(DeviceBuilder& builder, Lowering& l, const Node& scores) {
    const std::vector<const Node*> between = between_matmuls(builder, l.graph(), scores);
    const Node* softmax = between.empty() ? nullptr : between.back();
    if (softmax == nullptr || softmax->op.f32_param(0) <= 0 || softmax->op.f32_param(1) != 0) {
        return std::nullopt;
    }
    const Node* last = sole_reader(builder, l.graph(), *softmax);
    if (last == nullptr || last->op.name != "MUL_MAT" || last->sources[1] != softmax->result ||
        l.graph()[last->sources[0]].root == softmax->result) {
        return std::nullopt;
    }
    const auto changes = [&](TensorId tensor, const Node& reader) {
        return tensor != graph::absent && builder.uses().is_written_between(tensor, reader, *last);
    };
    const auto [k, q] = unpack<2>(scores.sources);
    const auto [same, mask, sinks] = unpack<3>(softmax->sources);
    if (changes(q, scores) || changes(k, scores) || changes(mask, *softmax) || changes(sinks, *softmax)) {
        return std::nullopt;
    }
    const auto factor = [&](std::size_t place) { return l.runtime_scalar(between[place]->op.params[0]); };
    const auto cap = between.size() > 1 ? std::optional(SoftCap{factor(0), factor(2)}) : std::nullopt;
    return with_sizes(builder, l, {q, k, last->sources[0], mask, sinks, softmax->op.f32_param(0), true, cap});
}

/// All the work waits for the second matmul, since V may be made only just before that.
bool first_matmul_of_attention(DeviceBuilder& builder, Lowering& l, const Node& node) {
    if (!match_from_scores(builder, l, node)) {
        return false;
    }
    for (const Node* each : between_matmuls(builder, l.graph(), node)) {
        l.claim(*each);
    }
    return true;
}

bool second_matmul_of_attention(DeviceBuilder& builder, Lowering& l, const Node& node) {
    const graph::UseLists::Nodes softmax = builder.uses().writers(node.sources[1]);
    if (softmax.size() != 1 || softmax[0]->op.name != "SOFT_MAX" || !l.is_claimed(*softmax[0])) {
        return false;
    }
    const Node* scores = softmax[0];
    while (scores->op.name != "MUL_MAT") {
        scores = builder.uses().writers(scores->sources[0]).front();
    }
    l.write(node.result, attend(builder, l, match_from_scores(builder, l, *scores).value()));
    return true;
}

constexpr std::array table{
    DeviceRule{"FLASH_ATTN_EXT", flash_attention},
    DeviceRule{"MUL_MAT", second_matmul_of_attention},
    DeviceRule{"MUL_MAT", first_matmul_of_attention},
};

}  // namespace

std::span<const DeviceRule> fused_attention_rules() {
    return table;
}

}  // namespace ggml_openvino::device
