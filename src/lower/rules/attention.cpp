// Attention as one op, and the soft-max that stands between two products when flash attention is off.

#include <openvino/op/broadcast.hpp>
#include <openvino/op/reduce_max.hpp>
#include <openvino/op/softmax.hpp>
#include <openvino/op/tanh.hpp>

#include <limits>

#include "kernels/alibi.h"
#include "lower/axes.h"
#include "lower/batched.h"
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
        slopes.push_back(kernels::alibi_slope(max_bias, head, heads));
    }
    return per_head(reals(slopes));
}

/// What turns scores into weights.
struct Weighing {
    TensorId rows;  ///< Has the sizes of the scores along axes 1 to 3.
    graph::Number length;
    TensorId mask;
    TensorId sinks;
    float max_bias;
};

/// A mask may have more rows than the scores, and repeats over heads and sequences.
Value fitted_mask(Lowering& l, const Weighing& how) {
    Value value = l.read(how.mask);
    if (l.sizes().is_static()) {
        value = l.sizes().fitted(value, how.rows, {1});
    } else if (!l.assumptions().assume(Guard::same(size(how.mask, 1), size(how.rows, 1)))) {
        value = slice(value, 2, integers({0}), l.sizes().size(how.rows, 1));
    }
    return l.sizes().broadcastable(value, how.mask, how.rows, {3, 2});
}

Value softmax_rows(const Value& x) {
    return make<ov::op::v8::Softmax>(x, 3);
}

Value weigh(Lowering& l, Value scores, const Weighing& how) {
    if (how.mask != graph::absent) {
        Value mask = fitted_mask(l, how);
        if (how.max_bias > 0) {
            mask = mask * l.sizes().fitted(alibi_slopes(how.max_bias, l.assumptions().fix(size(how.rows, 2))),
                                           how.rows, {2});
        }
        scores = scores + mask;
    }
    scores = l.sizes().masked(scores, 0, how.length, unattended);
    if (how.sinks == graph::absent) {
        return softmax_rows(scores);
    }
    // A sink is one more score in each row, whose share is dropped.
    const Value column =
        concat({slice(l.sizes().shape(how.rows), 0, integers({0}), integers({3})), integers({1})}, 0);
    const Value sinks = make<ov::op::v3::Broadcast>(per_head(l.read(how.sinks)), column);
    return slice(softmax_rows(concat({scores, sinks}, 3)), 3, integers({0}), integers({-1}));
}

void soft_max(Lowering& l, const Node& node) {
    const auto [scores, mask, sinks] = unpack<3>(node.sources);
    l.write(node.result, weigh(l, l.read(scores) * real(node.op.real_param(0)),
                               {scores, size(scores, 0), mask, sinks, node.op.real_param(1)}));
}

void flash_attention(Lowering& l, const Node& node) {
    const auto [q, k, v, mask, sinks] = unpack<5>(node.sources);
    const float scale = node.op.real_param(0);
    const float max_bias = node.op.real_param(1);
    const float softcap = node.op.real_param(2);
    if (l.has_kernels()) {
        l.launch("attend", {l.as_f32(q), k, v, mask, sinks}, {node.result}, {scale, max_bias, softcap});
        return;
    }
    const auto channels = [&](TensorId x) { return l.sizes().exact(l.read(x), x, 0); };
    const Value queries = channels(q) * real(softcap != 0 ? scale / softcap : scale);
    Value scores = multiply_batches(l, {queries, q}, {channels(k), k}, /*transpose_w=*/true);
    if (softcap != 0) {
        scores = make<ov::op::v0::Tanh>(scores) * real(softcap);
    }
    const Weighing how{q, size(k, 1), mask, sinks, max_bias};
    const Value weights = weigh(l, l.sizes().fitted(scores, q, {3, 2}), how);
    Value mixed = multiply_batches(l, {weights, q}, {l.sizes().masked(l.read(v), 1, size(v, 1)), v},
                                   /*transpose_w=*/false);
    if (mask != graph::absent) {
        // A token that attends to nothing gets zeros, where the soft-max gives NaN.
        const Value cells = l.sizes().masked(fitted_mask(l, how), 0, size(mask, 0), unattended);
        const Value best = make<ov::op::v1::ReduceMax>(cells, integers({3}), /*keep_dims=*/true);
        mixed = select(less(real(std::numeric_limits<float>::lowest()), best),
                       l.sizes().fitted(mixed, q, {3, 2}), real(0));
    }
    l.write(node.result, transpose(mixed, {0, 2, 1, 3}));
}

using namespace types;

constexpr std::array table{
    // Parameters 3 and 4 are hints: the precision of sums, and a bound on the cells that are not masked.
    Rule{.op = "FLASH_ATTN_EXT",
         .lower = flash_attention,
         .sources = {floating, decodable, decodable, floating | optional, f32 | optional},
         .result = f32,
         .params = 5,
         .padded = Padded::all},
    Rule{.op = "SOFT_MAX",
         .lower = soft_max,
         .sources = {f32, floating | optional, f32 | optional},
         .params = 2,
         .padded = Padded::all},
};

}  // namespace

std::span<const Rule> attention_rules() {
    return table;
}

}  // namespace ggml_openvino::lower
