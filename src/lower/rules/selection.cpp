// Ops that rank the elements of a row, and the scores and masks by which sparse attention chooses its keys.

#include <openvino/op/broadcast.hpp>
#include <openvino/op/gather_elements.hpp>
#include <openvino/op/reduce_max.hpp>
#include <openvino/op/relu.hpp>
#include <openvino/op/reshape.hpp>
#include <openvino/op/scatter_elements_update.hpp>
#include <openvino/op/shape_of.hpp>
#include <openvino/op/topk.hpp>

#include <limits>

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

constexpr float hidden = -std::numeric_limits<float>::infinity();

/// One of TOP_K_MASK's lists of ids for each row.
Value id_lists(Lowering& l, const Node& node, graph::TensorId lists) {
    return l.sizes().fitted(l.sizes().exact(l.read(lists), lists, 0), node.result, {3, 2, 1});
}

/// The cells of each row's picks, with -1 for those of a pick that is out of range or has no score.
Value picked_cells(Lowering& l, const Node& node) {
    const auto [mask, chosen, scores, blocks] = unpack<4>(node.sources);
    Value picks = id_lists(l, node, chosen);
    if (scores != graph::absent) {
        picks = in_range_or(picks, l.sizes().count(graph::size(scores, 0)), integer(-1));
        const Value all = l.sizes().fitted(l.read(scores), node.result, {3, 2, 1});
        picks = select(less(scalar(hidden), make<v6::GatherElements>(all, maximum(picks, integer(0)), 3)),
                       picks, integer(-1));
    }
    if (blocks == graph::absent) {
        return picks;
    }
    picks = in_range_or(picks, l.sizes().count(graph::size(blocks, 1)), integer(-1));
    const Value members = squeeze(l.sizes().exact(l.read(blocks), blocks, 0), {0, 1});
    const Value cells = select(less(unsqueeze(picks, {4}), integer(0)), integer(-1),
                               gather(members, maximum(picks, integer(0)), 0));
    return make<v1::Reshape>(cells, integers({0, 0, 0, -1}), /*special_zero=*/true);
}

/// Keeps the mask at each row's picked and extra cells. Ids that are out of range are skipped: they mark a
/// spare cell after the last.
void top_k_mask(Lowering& l, const Node& node) {
    const graph::TensorId mask = node.sources[0];
    Value cells = picked_cells(l, node);
    if (const graph::TensorId extra = node.sources[4]; extra != graph::absent) {
        cells = concat({cells, id_lists(l, node, extra)}, 3);
    }
    const Value spare = l.sizes().size(node.result, 0);
    cells = in_range_or(cells, l.sizes().count(graph::size(node.result, 0)), spare);
    const Value marks = make<v12::ScatterElementsUpdate>(
        make<v3::Broadcast>(scalar(0), l.sizes().shape(node.result) + integers({0, 0, 0, 1})), cells,
        make<v3::Broadcast>(scalar(1), make<v3::ShapeOf>(cells, ov::element::i32)), integer(3));
    l.write(node.result, select(less(scalar(0), slice(marks, 3, integers({0}), spare)),
                                l.sizes().broadcastable(l.read(mask), mask, node.result), scalar(hidden)));
}

bool ascends_or_descends(const graph::Signature& signature) {
    return signature.op.params[0] == 0 || signature.op.params[0] == 1;
}

void top_k_shapes(Shapes& s) {
    const graph::Index x = s.source(0, any_shape());
    s.result({between(0, x[0], 5), x[1], x[2], x[3]});
    s.leave_rows_unordered();
}

void argmax_shapes(Shapes& s) {
    s.result({s.source(0, {any(16), any(3)})[1]});
}

void top_k_mask_shapes(Shapes& s) {
    const auto [cells, tokens, heads, sequences] = s.result(any_shape({24, 3, 1, 2}));
    s.source(0, {cells, divisor_of(tokens, tokens), divisor_of(heads, 1), divisor_of(sequences, 1)},
             mask_elements);
    const std::int64_t scored = s.source(2, {any(8), tokens, heads, sequences}, mask_elements)[0];
    const std::int64_t blocks = s.source(3, {any(3), s.has(2) ? Size(scored) : any(8)}, ids_below(cells))[1];
    s.source(1, {any(4), tokens, heads, sequences}, ids_below(s.has(2) ? scored : s.has(3) ? blocks : cells));
    s.source(4, {any(2), tokens, heads, sequences}, ids_below(cells));
}

void indexer_shapes(Shapes& s) {
    const auto [width, heads, tokens, sequences] = s.source(0, any_shape({long_row, 4, 3, 2}));
    const std::int64_t cells = s.source(1, {width, 1, any(7), sequences})[2];
    s.source(2, {heads, tokens, 1, sequences});
    s.source(3, {cells, tokens, 1, divisor_of(sequences, 1)}, mask_elements);
    s.result({cells, tokens, 1, sequences});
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
    Rule{.op = "TOP_K",
         .lower = top_k,
         .sources = {f32},
         .result = i32,
         .shapes = top_k_shapes,
         .padded = Padded::rows},
    Rule{.op = "ARGMAX",
         .lower = argmax,
         .sources = {f32},
         .result = i32,
         .shapes = argmax_shapes,
         .padded = Padded::all},
    Rule{.op = "TOP_K_MASK",
         .lower = top_k_mask,
         .sources = {floating, i32, f32 | optional, i32 | optional, i32 | optional},
         .shapes = top_k_mask_shapes,
         .padded = Padded::all,
         .never_empty = {true, true, true, true}},
    Rule{.op = "LIGHTNING_INDEXER",
         .lower = lightning_indexer,
         .sources = {f32, decodable, f32, floating},
         .shapes = indexer_shapes,
         .padded = Padded::all,
         .never_empty = {false, true, false, true}},
};

}  // namespace

std::span<const Rule> selection_rules() {
    return table;
}

}  // namespace ggml_openvino::lower
