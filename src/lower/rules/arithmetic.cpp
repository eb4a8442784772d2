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

void add(Lowering& l, const Node& node) {
    if (l.adjoins_kernel(node)) {
        l.launch("add", {node.sources[0], node.sources[1]}, {node.result});
    } else {
        binary<ov::op::v1::Add>(l, node);
    }
}

void mul(Lowering& l, const Node& node) {
    if (l.adjoins_kernel(node)) {
        l.launch("mul", {node.sources[0], node.sources[1]}, {node.result});
    } else {
        binary<ov::op::v1::Multiply>(l, node);
    }
}

/// Adds to row (i, t) the row of the biases that `ids` names at (i, t).
void add_id(Lowering& l, const Node& node) {
    const Value biases = squeeze(l.read(node.sources[1]), {0, 1});
    const Value ids = squeeze(l.read(node.sources[2]), {0, 1});
    l.write(node.result, l.read(node.sources[0]) + gather(biases, ids, 0));
}

void scale(Lowering& l, const Node& node) {
    const Value scaled = l.read(node.sources[0]) * l.factor(node.op.params[0]);
    l.write(node.result, node.op.params[1] != 0 ? scaled + l.factor(node.op.params[0] + 1) : scaled);
}

void clamp(Lowering& l, const Node& node) {
    const Value lowered = minimum(l.read(node.sources[0]), real(node.op.real_param(1)));
    l.write(node.result, maximum(lowered, real(node.op.real_param(0))));
}

using namespace types;

constexpr Rule binary_rule(std::string_view op, decltype(Rule::lower) lower) {
    return {.op = op, .lower = lower, .sources = {floating, floating}, .padded = Padded::all};
}

constexpr std::array table{
    binary_rule("ADD", add),
    binary_rule("ADD1", add),
    binary_rule("SUB", binary<ov::op::v1::Subtract>),
    binary_rule("MUL", mul),
    binary_rule("DIV", binary<ov::op::v1::Divide>),
    Rule{.op = "ADD_ID", .lower = add_id, .sources = {f32, f32, i32}, .padded = Padded::all},
    Rule{.op = "SCALE", .lower = scale, .sources = {floating}, .params = 2, .padded = Padded::all},
    Rule{.op = "CLAMP", .lower = clamp, .sources = {floating}, .params = 2, .padded = Padded::all},
};

}  // namespace

std::span<const Rule> arithmetic_rules() {
    return table;
}

}  // namespace ggml_openvino::lower
