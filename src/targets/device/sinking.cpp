// One pass in order of execution. A node that is rebuilt is followed by the change of shape that came before
// it.

#include "targets/device/sinking.h"

#include <openvino/core/graph_util.hpp>
#include <openvino/op/constant.hpp>
#include <openvino/op/convert.hpp>
#include <openvino/op/matmul.hpp>
#include <openvino/op/mvn.hpp>
#include <openvino/op/reduce_mean.hpp>
#include <openvino/op/reshape.hpp>
#include <openvino/op/squeeze.hpp>
#include <openvino/op/swish.hpp>
#include <openvino/op/transpose.hpp>
#include <openvino/op/unsqueeze.hpp>
#include <openvino/op/util/op_types.hpp>

#include <algorithm>
#include <optional>
#include <vector>

#include "lower/axes.h"

namespace ggml_openvino::device {
namespace {

using namespace lower;
using namespace ov::op;

std::size_t rank_of(const Value& x) {
    return x.get_partial_shape().size();
}

/// Whether the node is of that type, with these numbers as its second input.
template <typename Op>
bool is(const ov::Node* node, const std::vector<std::int32_t>& numbers) {
    const auto* second =
        ov::is_type<Op>(node) ? ov::as_type<v0::Constant>(node->get_input_node_ptr(1)) : nullptr;
    return second != nullptr && second->template cast_vector<std::int32_t>() == numbers;
}

bool has_added_axis(const Value& x) {
    return rank_of(x) == 4 && is<v0::Unsqueeze>(x.get_node(), {0});
}

bool has_swapped_axes(const Value& x) {
    return is<v1::Transpose>(x.get_node(), {1, 0, 2});
}

Value before(const Value& x) {
    return x.get_node()->input_value(0);
}

Value without_first_axis(const Value& x) {
    if (has_added_axis(x)) {
        return before(x);
    }
    if (const auto* constant = ov::as_type<v0::Constant>(x.get_node())) {
        return make<v0::Constant>(*constant, ov::Shape(x.get_shape().begin() + 1, x.get_shape().end()));
    }
    return squeeze(x, {0});
}

bool is_elementwise(const ov::Node* node) {
    return util::is_unary_elementwise_arithmetic(node) || util::is_binary_elementwise_arithmetic(node) ||
           ov::is_type<v4::Swish>(node) || ov::is_type<v0::Convert>(node);
}

/// The element-wise op on three axes, before any swap that all of its operands have.
Value on_three_axes(const ov::Node& node) {
    ov::OutputVector inputs = node.input_values();
    for (Value& input : inputs) {
        input = rank_of(input) == 4 ? without_first_axis(input) : input;
    }
    const auto allows_swap = [](const Value& x) { return rank_of(x) == 0 || has_swapped_axes(x); };
    if (!std::ranges::all_of(inputs, allows_swap)) {
        return node.clone_with_new_inputs(inputs);
    }
    for (Value& input : inputs) {
        input = rank_of(input) == 0 ? input : before(input);
    }
    return transpose(node.clone_with_new_inputs(inputs), {1, 0, 2});
}

std::optional<Value> rebuilt(const ov::Node* node) {
    const ov::OutputVector inputs = node->input_values();
    if (is<v1::Transpose>(node, {1, 0, 2}) && has_swapped_axes(inputs[0])) {
        return before(inputs[0]);
    }
    if (std::ranges::none_of(inputs, has_added_axis)) {
        return std::nullopt;
    }
    if (is<v0::Squeeze>(node, {0})) {
        return before(inputs[0]);
    }
    if (const auto* op = ov::as_type<const v1::Reshape>(node); op != nullptr && !op->get_special_zero()) {
        return reshape(before(inputs[0]), inputs[1]);
    }
    const ov::PartialShape& shape = node->get_output_partial_shape(0);
    if (shape.size() != 4 || shape[0] != 1) {
        return std::nullopt;
    }
    if (is<v1::ReduceMean>(node, {3}) || is<v6::MVN>(node, {3})) {
        return unsqueeze(node->clone_with_new_inputs({before(inputs[0]), integers({2})}), {0});
    }
    // A matmul that has four axes needs them. Between an unsqueeze and a squeeze, the plugin would take one
    // away.
    const auto is_matmul = [](const Value& x) { return ov::is_type<v0::MatMul>(x.get_node()); };
    return is_elementwise(node) && std::ranges::none_of(inputs, is_matmul)
               ? std::optional(unsqueeze(on_three_axes(*node), {0}))
               : std::nullopt;
}

}  // namespace

void shield_activations(const ov::ResultVector& results, const std::function<Value()>& one) {
    for (const auto& node : ov::topological_sort(results)) {
        if (!util::is_unary_elementwise_arithmetic(node) && !ov::is_type<v4::Swish>(node)) {
            continue;
        }
        const Value x = node->input_value(0);
        if (x.get_partial_shape().is_static() && rank_of(x) > 0 && x.get_element_type().is_real() &&
            !util::is_binary_elementwise_arithmetic(x.get_node()) &&
            !util::is_unary_elementwise_arithmetic(x.get_node())) {
            node->input(0).replace_source_output(x * converted(one(), x.get_element_type()));
        }
    }
}

void sink_changes_of_shape(const ov::Model& model) {
    for (const auto& node : model.get_ordered_ops()) {
        if (const std::optional<Value> better = rebuilt(node.get())) {
            node->output(0).replace(*better);
        }
    }
}

}  // namespace ggml_openvino::device
