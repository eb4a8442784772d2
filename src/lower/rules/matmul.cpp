// Matmuls as OpenVINO's MatMul on plain f32 values. Each target has its own way for weights.

#include "lower/rules/matmul.h"

#include <openvino/op/broadcast.hpp>
#include <openvino/op/convert.hpp>
#include <openvino/op/cum_sum.hpp>
#include <openvino/op/not_equal.hpp>
#include <openvino/op/range.hpp>
#include <openvino/op/scatter_update.hpp>
#include <openvino/op/shape_of.hpp>

#include <utility>

#include "lower/axes.h"
#include "lower/gqa_broadcast.h"
#include "lower/lowering.h"
#include "lower/rule.h"

namespace ggml_openvino::lower {
namespace {

using namespace ov::op;
using graph::Node;
using graph::size;
using graph::TensorId;

void mul_mat(Lowering& l, const Node& node) {
    const auto [weights, x] = unpack<2>(node.sources);
    const auto operand = [&](TensorId id) { return l.sizes().masked(l.read(id), 0, size(id, 0)); };
    const GqaBroadcast gqa(l, x, weights);
    l.write(node.result, gqa.unfolded(dot_each(gqa.folded(operand(x)), gqa.spread(operand(weights)))));
}

void mul_mat_id(Lowering& l, const Node& node) {
    const TensorId weights = node.sources[0];
    const auto count = static_cast<std::size_t>(l.assumptions().fix(size(weights, 2)));
    const Value all = l.sizes().exact(l.sizes().exact(l.read(weights), weights, 0), weights, 2);
    std::vector<Expert> experts;
    for (const Value& part : split(all, 1, count)) {
        experts.emplace_back(
            [matrix = squeeze(part, {0, 1})](const Value& x) { return dot_each(x, matrix); });
    }
    matmul_by_expert(l, node, experts);
}

/// A counting sort of the ids, with those that name no expert last. It gives where each goes, the same but
/// with one place for all of those, and then the places of each expert's.
std::vector<Value> sort_by_expert(const Value& ids, std::int32_t experts) {
    const auto before = [](const Value& x, int axis) {
        return make<v0::CumSum>(x, integer(axis), /*exclusive=*/true);
    };
    const Value bins = in_range_or(reshape(ids, integers({-1, 1})), integer(experts), integer(experts));
    const Value chosen = make<v0::Convert>(equal(bins, count_to(integers({experts + 1}))), ov::element::i32);
    const Value counts = sum(chosen, 0);
    const Value starts = before(counts, 1);
    const Value ends = flat(starts + counts);
    const Value begins = flat(starts);
    const Value places = flat(sum(chosen * (before(chosen, 0) + starts), 1));
    std::vector<Value> found{places, minimum(places, gather(begins, integer(experts), 0))};
    // Ranges, since the VariadicSplit of OpenVINO 2026.4's GPU plugin goes wrong when only its lengths
    // change.
    for (std::int32_t expert = 0; expert < experts; ++expert) {
        found.push_back(make<v4::Range>(gather(begins, integer(expert), 0), gather(ends, integer(expert), 0),
                                        integer(1), ov::element::i32));
    }
    return found;
}

/// Each expert gets the rows that chose it, and a row that chose none gets `zeros`. `x` is [rows, columns].
Value route_rows(Lowering& l, const std::vector<Expert>& experts, const Value& x, const Value& ids,
                 const Value& zeros) {
    const auto count = static_cast<std::int32_t>(experts.size());
    const std::vector<Value> sorting =
        l.shared({{graph::Name("MUL_MAT_ID")}, count, {ids}}, [&] { return sort_by_expert(ids, count); });
    const Value sorted = make<v3::ScatterUpdate>(x, sorting[0], x, integer(0));
    std::vector<Value> parts;
    parts.reserve(experts.size() + 1);
    for (const Expert& expert : experts) {
        parts.push_back(expert(gather(sorted, sorting[parts.size() + 2], 0)));
    }
    parts.push_back(zeros);
    return gather(concat(parts, 0), sorting[1], 0);
}

/// Parameter 1 promises that the weights are Hadamard's matrix, and ggml's CPU backend then does not read
/// them.
void mul_mat_shapes(Shapes& s) {
    const auto [columns, rows, matrices, batches] =
        s.param(1) != 0 ? s.source(0, any_shape({long_row, long_row, 1, 1}), {Elements::Kind::hadamard})
                        : s.source(0, any_shape({long_row, 8, 2, 1}));
    const graph::Index x = s.source(1, {columns, any(3), multiple_of(matrices, 2), multiple_of(batches, 1)});
    s.result({rows, x[1], x[2], x[3]});
}

void mul_mat_id_shapes(Shapes& s) {
    const graph::Index weights = s.source(0, {any(long_row), any(8), any(5)});
    const graph::Index ids = s.source(2, {any(2), any(3)}, ids_below(weights[2], formats::IdKind::expert));
    s.source(1, {weights[0], divisor_of(ids[0], ids[0]), ids[1]});
    s.result({weights[1], ids[0], ids[1]});
}

using namespace types;

// The parameters are hints: the precision of sums, a faster way for special weights, and how far each
// source may be rounded. We sum in f32 and round as ggml's CPU backend does.
constexpr std::array table{
    Rule{.op = "MUL_MAT",
         .lower = mul_mat,
         .sources = {decodable, floating},
         .result = f32,
         .params = 4,
         .shapes = mul_mat_shapes,
         .padded = Padded::all,
         .never_empty = batch_axes},
    Rule{.op = "MUL_MAT_ID",
         .lower = mul_mat_id,
         .sources = {decodable, floating, i32},
         .result = f32,
         .params = 4,
         .shapes = mul_mat_id_shapes,
         .padded = Padded::all},
};

}  // namespace

/// Not OpenVINO's GroupedMatMul, since in 2026.5 a CPU blob that holds one does not import.
void matmul_by_expert(Lowering& l, const Node& node, const std::vector<Expert>& experts) {
    const auto [weights, input, ids] = unpack<3>(node.sources);
    const Value x =
        l.sizes().broadcastable(l.sizes().exact(l.read(input), input, 0), input, node.result, {1});
    const Value chosen = l.read_ids(node, 2, size(weights, 2), formats::IdKind::expert);
    const Value choices = transpose(chosen, {0, 2, 3, 1});
    if (!l.sizes().pads()) {
        const Value rows = make<v3::Broadcast>(x, make<v3::ShapeOf>(choices, ov::element::i32),
                                               BroadcastType::BIDIRECTIONAL);
        const auto columns = static_cast<std::int32_t>(l.assumptions().fix(size(input, 0)));
        const Value zeros =
            make<v3::Broadcast>(scalar(0), concat({integers({1}), l.sizes().size(node.result, 0)}, 0));
        const Value routed = route_rows(l, experts, reshape(rows, integers({-1, columns})), chosen, zeros);
        l.write(node.result, l.sizes().shaped(routed, node.result));
        return;
    }
    // With static shapes, every expert must be ready for all rows. OpenVINO computes operands from the left,
    // so the result so far comes first, or it would hold all experts' results at once.
    Value result = scalar(0);
    for (std::int32_t expert = 0; std::cmp_less(expert, experts.size()); ++expert) {
        result = select(make<v1::NotEqual>(choices, integer(expert)), result,
                        experts[static_cast<std::size_t>(expert)](x));
    }
    l.write(node.result, result);
}

std::span<const Rule> matmul_rules() {
    return table;
}

}  // namespace ggml_openvino::lower
