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
    const auto [streams, given] = unpack<2>(node.sources);
    const Value weights = node.op.params[1] != 0 ? make<v0::Sigmoid>(read_exactly(l, given, 2))
                                                 : by_stream(read_exactly(l, given, 1));
    const Value merged = sum(read_exactly(l, streams, 2) * weights, 2) * scalar(node.op.f32_param(0));
    l.write(node.result, swap_middle(merged));
}

/// Each stream gets its share of the block's output, and a mix of the streams if there is a matrix for that.
void distribute(Lowering& l, const Node& node) {
    const auto [output, residual, shares, matrix] = unpack<4>(node.sources);
    const Value streams = read_exactly(l, residual, 2);
    const Value mixed =
        matrix != graph::absent ? matmul(transposed(read_exactly(l, matrix, 2)), streams) : streams;
    l.write(node.result,
            swap_middle(read_exactly(l, output, 1)) * by_stream(read_exactly(l, shares, 1)) + mixed);
}

/// Each token's matrix, made doubly stochastic by Sinkhorn's iteration. Its logits come after two numbers for
/// each stream, and the third of the scales is theirs.
void mixing_matrix(Lowering& l, const Node& node) {
    const auto [mixes, scales, biases] = unpack<3>(node.sources);
    const Value epsilon = scalar(node.op.f32_param(0));
    const Value streams = exact_size(l, graph::size(node.result, 0));
    const Value all =
        read_exactly(l, mixes, 1) * gather(l.read(scales), integers({2}), 3) + read_exactly(l, biases);
    const Value logits = arranged(slice(all, 3, streams + streams, exact_size(l, graph::size(mixes, 0))),
                                  {integers({1}), l.sizes().size(mixes, 1), streams, streams});
    const auto normalized = [&](const Value& x, int axis) { return x / (sum(x, axis) + epsilon); };
    Value matrix = normalized(make<v8::Softmax>(logits, 3) + epsilon, 2);
    for (std::int32_t round = 1; round < node.op.params[1]; ++round) {
        matrix = normalized(normalized(matrix, 3), 2);
    }
    l.write(node.result, matrix);
}

Shape streams_shape() {
    return {any(16), any(4), any(3)};
}

void merge_shapes(Shapes& s) {
    const graph::Index x = s.source(0, streams_shape());
    s.source(1, s.param(1) != 0 ? Shape(x) : Shape(x[1], x[2]));
    s.result({x[0], x[2]});
}

void distribute_shapes(Shapes& s) {
    const auto [width, streams, tokens, one] = s.result(s.source(1, streams_shape()));
    s.source(0, {width, tokens});
    s.source(2, {streams, tokens});
    s.source(3, {streams, streams, tokens});
}

void mixing_matrix_shapes(Shapes& s) {
    const auto [streams, rows, tokens, one] = s.result({any(4), any(4), any(3)});
    s.require(rows == streams);
    s.source(0, {(2 + streams) * streams, tokens});
    s.source(1, {at_least(3)});
    s.source(2, {(2 + streams) * streams});
}

using namespace types;

constexpr std::array table{
    Rule{.op = "DSV4_HC_PRE",
         .lower = merge,
         .sources = {f32, f32},
         .params = 2,
         .shapes = merge_shapes,
         .padded = Padded::all},
    Rule{.op = "DSV4_HC_POST",
         .lower = distribute,
         .sources = {f32, f32, f32, f32 | optional},
         .shapes = distribute_shapes,
         .padded = Padded::all,
         .never_empty = batch_axes},
    Rule{.op = "DSV4_HC_COMB",
         .lower = mixing_matrix,
         .sources = {f32, f32, f32},
         .params = 2,
         .shapes = mixing_matrix_shapes,
         .padded = Padded::all},
};

}  // namespace

std::span<const Rule> residual_rules() {
    return table;
}

}  // namespace ggml_openvino::lower
