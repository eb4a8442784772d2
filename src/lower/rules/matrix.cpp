// Ops on the diagonals and triangles of matrices.

#include <algorithm>
#include <limits>

#include "lower/axes.h"
#include "lower/lowering.h"
#include "lower/rule.h"

namespace ggml_openvino::lower {
namespace {

using graph::Node;
using graph::TensorId;

/// For each cell of the tensor's matrices, how far it is to the right of the diagonal.
Value diagonals(Lowering& l, TensorId tensor) {
    return unsqueeze(count_to(l.sizes().size(tensor, 0)), {0, 1, 2}) -
           unsqueeze(count_to(l.sizes().size(tensor, 1)), {0, 1, 3});
}

void diag(Lowering& l, const Node& node) {
    l.write(node.result,
            select(equal(diagonals(l, node.result), integer(0)), l.read(node.sources[0]), scalar(0)));
}

void diag_mask_inf(Lowering& l, const Node& node) {
    const Value hidden = less(integer(node.op.params[0]), diagonals(l, node.result));
    l.write(node.result,
            select(hidden, scalar(-std::numeric_limits<float>::infinity()), l.read(node.sources[0])));
}

enum class Triangle : std::int32_t { upper_with_diagonal, upper, lower_with_diagonal, lower };

void tri(Lowering& l, const Node& node) {
    const auto part = static_cast<Triangle>(node.op.params[0]);
    const bool splits_above = part == Triangle::upper || part == Triangle::lower_with_diagonal;
    const Value below = less(diagonals(l, node.result), integer(splits_above ? 1 : 0));
    const Value x = l.read(node.sources[0]);
    l.write(node.result, part >= Triangle::lower_with_diagonal ? select(below, x, scalar(0))
                                                               : select(below, scalar(0), x));
}

/// Solves `a x = b` for the lower triangle of `a`, by inverting the blocks along its diagonal. They start as
/// single elements and double in each round, which takes in the corner between two neighbours.
void solve_tri(Lowering& l, const Node& node) {
    const auto [a, b] = unpack<2>(node.sources);
    const auto rows = static_cast<std::int32_t>(l.assumptions().fix(graph::size(a, 0)));
    const Value matrix = l.sizes().exact(l.sizes().exact(l.read(a), a, 0), a, 1);
    const Value column = unsqueeze(count_to(integers({rows})), {0, 1, 2});
    const Value row = transposed(column);
    Value inverse = select(equal(row, column), scalar(1) / matrix, scalar(0));
    for (std::int32_t block = 1; block < rows; block *= 2) {
        const auto pair = [&](const Value& place) { return place / integer(2 * block); };
        const Value below = select(less(column / integer(block), row / integer(block)), matrix, scalar(0));
        const Value corners = select(equal(pair(row), pair(column)), below, scalar(0));
        inverse = inverse - matmul(inverse, matmul(corners, inverse));
    }
    l.write(node.result, matmul(inverse, l.sizes().exact(l.read(b), b, 1)));
}

bool names_a_triangle(const graph::Signature& signature) {
    const auto part = static_cast<Triangle>(signature.op.params[0]);
    return part >= Triangle::upper_with_diagonal && part <= Triangle::lower;
}

void diag_shapes(Shapes& s) {
    const graph::Index x = s.source(0, {any(5), 1, any(2), any(1)});
    s.result({x[0], x[0], x[2], x[3]});
}

void diag_mask_shapes(Shapes& s) {
    same_shape(s);
    s.param(0, std::min<std::int64_t>(s.param(0), 2));
}

void tri_shapes(Shapes& s) {
    s.result(s.source(0, any_shape({5, 5, 2, 1})));
}

void solve_tri_shapes(Shapes& s) {
    const graph::Index b = s.result(s.source(1, any_shape({3, 4, 2, 1})));
    s.source(0, {b[1], b[1], b[2], b[3]}, uniform(1, 2));
}

using namespace types;

constexpr std::array table{
    Rule{.op = "DIAG", .lower = diag, .sources = {f32}, .shapes = diag_shapes, .padded = Padded::all},
    Rule{.op = "DIAG_MASK_INF",
         .lower = diag_mask_inf,
         .sources = {f32},
         .params = 1,
         .shapes = diag_mask_shapes,
         .padded = Padded::all},
    Rule{.op = "TRI",
         .lower = tri,
         .sources = {f32},
         .params = 1,
         .accepts = names_a_triangle,
         .shapes = tri_shapes,
         .padded = Padded::all},
    Rule{.op = "SOLVE_TRI",
         .lower = solve_tri,
         .sources = {f32, f32},
         .shapes = solve_tri_shapes,
         .padded = Padded::all,
         .never_empty = batch_axes},
};

}  // namespace

std::span<const Rule> matrix_rules() {
    return table;
}

}  // namespace ggml_openvino::lower
