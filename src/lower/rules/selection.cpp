// Ops that rank the elements of a row, and the scores by which sparse attention ranks its keys.

#include <openvino/op/reduce_max.hpp>
#include <openvino/op/relu.hpp>
#include <openvino/op/topk.hpp>

#include "lower/axes.h"
#include "lower/lowering.h"
#include "lower/rule.h"

namespace ggml_openvino::lower {
namespace {

using namespace ov::op;
using graph::Node;

/// The places of a row's first elements in that order, as many as the result has room for.
void rank(Lowering& l, const Node& node, TopKMode order) {
    const Value count = squeeze(l.sizes().size(node.result, 0), {0});
    const auto sorted = std::make_shared<v11::TopK>(l.read(node.sources[0]), count, 3, order,
                                                    TopKSortType::SORT_VALUES, ov::element::i32);
    l.write(node.result, sorted->output(1));
}

void argsort(Lowering& l, const Node& node) {
    rank(l, node, node.op.params[0] == 0 ? TopKMode::MIN : TopKMode::MAX);
}

/// ggml promises no order.
void top_k(Lowering& l, const Node& node) {
    rank(l, node, TopKMode::MAX);
}

/// Of equal elements the last wins, as on ggml's CPU backend.
void argmax(Lowering& l, const Node& node) {
    const auto largest = [](const Value& x) {
        return make<v1::ReduceMax>(x, integers({3}), /*keep_dims=*/true);
    };
    const Value x = read_exactly(l, node.sources[0], 1);
    const Value places = count_to(exact_size(l, graph::size(node.sources[0], 0)));
    l.write(node.result, transposed(largest(select(less(x, largest(x)), integer(0), places))));
}

/// A key's score for a token is a weighted sum over heads of its positive products with the queries.
void lightning_indexer(Lowering& l, const Node& node) {
    const auto [q, k, weights, mask] = unpack<4>(node.sources);
    const Value products = matmul(read_exactly(l, q, 2), transposed(swap_middle(read_exactly(l, k, 2))));
    const Value scores =
        swap_middle(matmul(swap_middle(read_exactly(l, weights, 1)), make<v0::Relu>(products)));
    l.write(node.result, l.sizes().fitted(scores, node.result) +
                             l.sizes().broadcastable(l.read(mask), mask, node.result, {3}));
}

bool ascends_or_descends(const graph::Signature& signature) {
    return signature.op.params[0] == 0 || signature.op.params[0] == 1;
}

using namespace types;

constexpr std::array table{
    Rule{.op = "ARGSORT",
         .lower = argsort,
         .sources = {f32},
         .result = i32,
         .params = 1,
         .accepts = ascends_or_descends,
         .padded = Padded::rows},
    Rule{.op = "TOP_K", .lower = top_k, .sources = {f32}, .result = i32, .padded = Padded::rows},
    Rule{.op = "ARGMAX", .lower = argmax, .sources = {f32}, .result = i32, .padded = Padded::all},
    Rule{.op = "LIGHTNING_INDEXER",
         .lower = lightning_indexer,
         .sources = {f32, decodable, f32, floating},
         .padded = Padded::all,
         .never_empty = {false, true, false, true}},
};

}  // namespace

std::span<const Rule> selection_rules() {
    return table;
}

}  // namespace ggml_openvino::lower
