// Ops on the diagonals and triangles of matrices.

#include <openvino/op/equal.hpp>

#include <limits>

#include "lower/axes.h"
#include "lower/lowering.h"
#include "lower/rule.h"
#include "lower/scan.h"

namespace ggml_openvino::lower {
namespace {

using graph::Node;
using graph::TensorId;

/// For each cell of the tensor's matrices, how far it is to the right of the diagonal.
Value diagonals(Lowering& l, TensorId tensor) {
    return unsqueeze(count_to(l.sizes().size(tensor, 0)), {0, 1, 2}) -
           unsqueeze(count_to(l.sizes().size(tensor, 1)), {0, 1, 3});
}

Value on_diagonal(Lowering& l, TensorId tensor) {
    return make<ov::op::v1::Equal>(diagonals(l, tensor), integer(0));
}

void diag(Lowering& l, const Node& node) {
    l.write(node.result, select(on_diagonal(l, node.result), l.read(node.sources[0]), real(0)));
}

void diag_mask_inf(Lowering& l, const Node& node) {
    const Value hidden = less(integer(node.op.params[0]), diagonals(l, node.result));
    l.write(node.result,
            select(hidden, real(-std::numeric_limits<float>::infinity()), l.read(node.sources[0])));
}

enum class Triangle : std::int32_t { upper_with_diagonal, upper, lower_with_diagonal, lower };

Value triangle(Lowering& l, TensorId tensor, Triangle part) {
    const bool splits_above = part == Triangle::upper || part == Triangle::lower_with_diagonal;
    const Value below = less(diagonals(l, tensor), integer(splits_above ? 1 : 0));
    const Value x = l.read(tensor);
    return part >= Triangle::lower_with_diagonal ? select(below, x, real(0)) : select(below, real(0), x);
}

void tri(Lowering& l, const Node& node) {
    l.write(node.result, triangle(l, node.sources[0], static_cast<Triangle>(node.op.params[0])));
}

/// Solves for the row that `pick` marks with a 1, and takes its share out of the rows below.
Recurrence::Step eliminate(const Value& remaining, std::span<const Value> inputs) {
    const auto [column, pick] = unpack<2>(inputs);
    const Value solved = sum(remaining * transposed(pick), 2) / sum(column * pick, 3);
    return {remaining - transposed(column) * solved, solved};
}

/// Forward substitution for `a x = b`, with the columns of `a` in the place of tokens.
void solve_tri(Lowering& l, const Node& node) {
    const auto [a, b] = unpack<2>(node.sources);
    const auto columns = [](const Value& matrix) { return transpose(matrix, {0, 3, 1, 2}); };
    const Value identity = select(on_diagonal(l, a), real(1), real(0));
    const Scanned rows =
        scan(l, {.tokens = graph::size(a, 0),
                 .series = {columns(triangle(l, a, Triangle::lower_with_diagonal)), columns(identity)},
                 .state = l.read(b),
                 .body = eliminate});
    l.write(node.result, transpose(rows.outputs, {0, 2, 1, 3}));
}

bool names_a_triangle(const graph::Signature& signature) {
    const auto part = static_cast<Triangle>(signature.op.params[0]);
    return part >= Triangle::upper_with_diagonal && part <= Triangle::lower;
}

using namespace types;

constexpr std::array table{
    Rule{.op = "DIAG", .lower = diag, .sources = {f32}},
    Rule{.op = "DIAG_MASK_INF", .lower = diag_mask_inf, .sources = {f32}, .params = 1},
    Rule{.op = "TRI", .lower = tri, .sources = {f32}, .params = 1, .accepts = names_a_triangle},
    Rule{.op = "SOLVE_TRI", .lower = solve_tri, .sources = {f32, f32}},
};

}  // namespace

std::span<const Rule> matrix_rules() {
    return table;
}

}  // namespace ggml_openvino::lower
