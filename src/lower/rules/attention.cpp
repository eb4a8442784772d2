// Attention as one op, and the soft-max that stands between two products when flash attention is off.

#include <openvino/op/broadcast.hpp>
#include <openvino/op/softmax.hpp>

#include "kernels/alibi.h"
#include "lower/lowering.h"
#include "lower/rule.h"

namespace ggml_openvino::lower {
namespace {

using graph::Guard;
using graph::Node;
using graph::size;
using graph::TensorId;

void flash_attention(Lowering& l, const Node& node) {
    const auto& operands = node.sources;
    l.launch("attend", {l.as_f32(operands[0]), operands[1], operands[2], operands[3], operands[4]},
             {node.result}, {node.op.real_param(0), node.op.real_param(1), node.op.real_param(2)});
}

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

/// A mask may have more rows than the scores, and repeats over heads and sequences.
Value fitted_mask(Lowering& l, TensorId mask, TensorId scores) {
    Value value = l.read(mask);
    if (!l.assumptions().assume(Guard::same(size(mask, 1), size(scores, 1)))) {
        value = slice(value, 2, integers({0}), l.sizes().size(scores, 1));
    }
    return l.sizes().broadcastable(value, mask, scores, {3, 2});
}

Value softmax_rows(const Value& x) {
    return make<ov::op::v8::Softmax>(x, 3);
}

void soft_max(Lowering& l, const Node& node) {
    const TensorId scores = node.sources[0];
    Value x = l.read(scores) * real(node.op.real_param(0));
    if (node.sources[1] != graph::absent) {
        Value mask = fitted_mask(l, node.sources[1], scores);
        if (const float max_bias = node.op.real_param(1); max_bias > 0) {
            mask = mask * alibi_slopes(max_bias, l.assumptions().fix(size(scores, 2)));
        }
        x = x + mask;
    }
    if (node.sources[2] == graph::absent) {
        l.write(node.result, softmax_rows(x));
        return;
    }
    // A sink is one more score in each row, whose share is dropped.
    const Value column =
        concat({slice(l.sizes().shape(scores), 0, integers({0}), integers({3})), integers({1})}, 0);
    const Value sinks = make<ov::op::v3::Broadcast>(per_head(l.read(node.sources[2])), column);
    l.write(node.result, slice(softmax_rows(concat({x, sinks}, 3)), 3, integers({0}), integers({-1})));
}

using namespace types;

constexpr std::array table{
    // Parameters 3 and 4 are hints: the precision of sums, and a bound on the cells that are not masked.
    Rule{.op = "FLASH_ATTN_EXT",
         .lower = flash_attention,
         .sources = {floating, decodable, decodable, floating | optional, f32 | optional},
         .result = f32,
         .params = 5},
    Rule{.op = "SOFT_MAX",
         .lower = soft_max,
         .sources = {f32, floating | optional, f32 | optional},
         .params = 2},
};

}  // namespace

std::span<const Rule> attention_rules() {
    return table;
}

}  // namespace ggml_openvino::lower
