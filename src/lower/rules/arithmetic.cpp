// Element-wise arithmetic. The second operand of a binary op repeats to fill the first.

#include <openvino/op/add.hpp>
#include <openvino/op/divide.hpp>
#include <openvino/op/multiply.hpp>
#include <openvino/op/subtract.hpp>

#include "lower/axes.h"
#include "lower/lowering.h"
#include "lower/rule.h"

namespace ggml_openvino::lower {
namespace {

using graph::Node;

template <typename Op>
void binary(Lowering& l, const Node& node) {
    const Value a = l.read(node.sources[0]);
    const Value b = l.sizes().broadcastable(l.read(node.sources[1]), node.sources[1], node.result);
    l.write(node.result, make<Op>(a, b));
}

/// Adds to row (i, t) the row of the biases that `ids` names at (i, t). An id of -1 adds nothing.
void add_id(Lowering& l, const Node& node) {
    const auto [x, biases] = unpack<2>(node.sources);
    const Value ids = squeeze(l.read_ids(node, 2, graph::size(biases, 1), formats::IdKind::expert), {0, 1});
    const Value chosen = gather(squeeze(l.read(biases), {0, 1}), maximum(ids, integer(0)), 0);
    l.write(node.result, l.read(x) + select(less(unsqueeze(ids, {2}), integer(0)), scalar(0), chosen));
}

void scale(Lowering& l, const Node& node) {
    const Value scaled = l.read(node.sources[0]) * l.runtime_scalar(node.op.params[0]);
    l.write(node.result, node.op.params[1] != 0 ? scaled + l.runtime_scalar(node.op.params[0] + 1) : scaled);
}

void clamp(Lowering& l, const Node& node) {
    const Value lowered = minimum(l.read(node.sources[0]), scalar(node.op.f32_param(1)));
    l.write(node.result, maximum(lowered, scalar(node.op.f32_param(0))));
}

void binary_shapes(Shapes& s) {
    const graph::Index a = s.result(s.source(0, any_shape()));
    s.source(1, {divisor_of(a[0], a[0]), divisor_of(a[1], 1), divisor_of(a[2], a[2]), divisor_of(a[3], 1)},
             uniform(0.5F, 2));
}

void add1_shapes(Shapes& s) {
    same_shape(s);
    s.source(1, {1});
}

void add_id_shapes(Shapes& s) {
    const auto [width, slots, tokens, batch] = s.result(s.source(0, any_shape()));
    const std::int64_t experts = s.source(1, {width, any(5)})[1];
    s.source(2, {slots, tokens}, ids_below(experts, formats::IdKind::expert));
}

void scale_shapes(Shapes& s) {
    same_shape(s);
    s.f32_param(0, 0.75F);
    s.f32_param(1, s.param(1) != 0 ? 0.5F : 0);
}

using namespace types;

constexpr Rule binary_rule(std::string_view op, decltype(Rule::lower) lower) {
    return {.op = op,
            .lower = lower,
            .sources = {floating, floating},
            .shapes = binary_shapes,
            .padded = Padded::all};
}

constexpr std::array table{
    binary_rule("ADD", binary<ov::op::v1::Add>),
    Rule{.op = "ADD1",
         .lower = binary<ov::op::v1::Add>,
         .sources = {floating, floating},
         .shapes = add1_shapes,
         .padded = Padded::all},
    binary_rule("SUB", binary<ov::op::v1::Subtract>),
    binary_rule("MUL", binary<ov::op::v1::Multiply>),
    binary_rule("DIV", binary<ov::op::v1::Divide>),
    Rule{.op = "ADD_ID",
         .lower = add_id,
         .sources = {f32, f32, i32},
         .shapes = add_id_shapes,
         .padded = Padded::all},
    Rule{.op = "SCALE",
         .lower = scale,
         .sources = {floating},
         .params = 2,
         .shapes = scale_shapes,
         .padded = Padded::all},
    Rule{.op = "CLAMP", .lower = clamp, .sources = {floating}, .params = 2, .padded = Padded::all},
};

}  // namespace

std::span<const Rule> arithmetic_rules() {
    return table;
}

}  // namespace ggml_openvino::lower
