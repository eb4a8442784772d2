// Hyper-connections: a residual of several streams, which are merged before a block and mixed after it.

#include <openvino/op/sigmoid.hpp>
#include <openvino/op/softmax.hpp>

#include "lower/axes.h"
#include "lower/lowering.h"
#include "lower/rule.h"

namespace ggml_openvino::lower {
namespace {

using namespace ov::op;
using graph::Node;

/// From [1, 1, tokens, streams] to [1, tokens, streams, 1].
Value by_stream(const Value& weights) {
    return transpose(weights, {0, 2, 3, 1});
}

/// Parameter 0 is a factor. Parameter 1 says that the weights are gates, one for each element.
void merge(Lowering& l, const Node& node) {
    const Value given = l.read(node.sources[1]);
    const Value weights = node.op.params[1] != 0 ? make<v0::Sigmoid>(given) : by_stream(given);
    const Value merged = sum(l.read(node.sources[0]) * weights, 2) * real(node.op.real_param(0));
    l.write(node.result, transpose(merged, {0, 2, 1, 3}));
}

/// Each stream gets its share of the block's output, and a mix of the streams if there is a matrix for that.
void distribute(Lowering& l, const Node& node) {
    const auto [output, residual, shares, matrix] = unpack<4>(node.sources);
    const Value streams = l.read(residual);
    const Value mixed = matrix != graph::absent ? matmul(transposed(l.read(matrix)), streams) : streams;
    l.write(node.result, transpose(l.read(output), {0, 2, 1, 3}) * by_stream(l.read(shares)) + mixed);
}

/// Each token's matrix, made doubly stochastic by Sinkhorn's iteration. Its logits come after two numbers for
/// each stream, and the third of the scales is theirs.
void mixing_matrix(Lowering& l, const Node& node) {
    const auto [mixes, scales, biases] = unpack<3>(node.sources);
    const Value epsilon = real(node.op.real_param(0));
    const Value streams = l.sizes().size(node.result, 0);
    const Value all = l.read(mixes) * gather(l.read(scales), integers({2}), 3) + l.read(biases);
    const Value logits = slice(all, 3, streams + streams, l.sizes().size(mixes, 0));
    const auto normalized = [&](const Value& x, int axis) { return x / (sum(x, axis) + epsilon); };
    Value matrix =
        normalized(make<v8::Softmax>(reshape(logits, l.sizes().shape(node.result)), 3) + epsilon, 2);
    for (std::int32_t round = 1; round < node.op.params[1]; ++round) {
        matrix = normalized(normalized(matrix, 3), 2);
    }
    l.write(node.result, matrix);
}

using namespace types;

constexpr std::array table{
    Rule{.op = "DSV4_HC_PRE", .lower = merge, .sources = {f32, f32}, .params = 2},
    Rule{.op = "DSV4_HC_POST", .lower = distribute, .sources = {f32, f32, f32, f32 | optional}},
    Rule{.op = "DSV4_HC_COMB", .lower = mixing_matrix, .sources = {f32, f32, f32}, .params = 2},
};

}  // namespace

std::span<const Rule> residual_rules() {
    return table;
}

}  // namespace ggml_openvino::lower
