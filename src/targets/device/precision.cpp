// The marks are found by walking the finished model's edges.

#include "targets/device/precision.h"

#include <openvino/op/constant.hpp>
#include <openvino/op/convert.hpp>
#include <openvino/op/cos.hpp>
#include <openvino/op/gather.hpp>
#include <openvino/op/loop.hpp>
#include <openvino/op/matmul.hpp>
#include <openvino/op/sin.hpp>

#include <set>
#include <string_view>
#include <vector>

#include "targets/device/internal_ops.h"

namespace ggml_openvino::device {
namespace {

using namespace ov::op;
using NodeSet = std::set<ov::Node*>;

void mark(ov::Node& node) {
    node.get_rt_info().insert(precise_attribute().begin(), precise_attribute().end());
    if (const auto* loop = ov::as_type<v5::Loop>(&node)) {
        for (const auto& inner : loop->get_function()->get_ops()) {
            inner->get_rt_info().insert(precise_attribute().begin(), precise_attribute().end());
        }
    }
}

/// A plugin must not convert what these give.
void mark_with_constants(ov::Node& node) {
    mark(node);
    for (const lower::Value& input : node.input_values()) {
        if (ov::is_type<v0::Constant>(input.get_node())) {
            mark(*input.get_node());
        }
    }
}

bool ends_walk(const ov::Node& node) {
    const bool widens = ov::is_type<v0::Convert>(&node) && node.get_input_element_type(0) == ov::element::f16;
    return widens || ov::is_type<v0::MatMul>(&node) ||
           std::string_view(node.get_type_name()) == "GatherMatmul";
}

enum class Direction : std::uint8_t { forward, backward };

/// The nodes that are reached along f32 edges.
NodeSet reached(const ov::OutputVector& from, Direction direction) {
    NodeSet found;
    std::vector<ov::Node*> waiting;
    const auto visit = [&](ov::Node* node, const ov::element::Type& edge) {
        if (edge == ov::element::f32 && !ends_walk(*node) && found.insert(node).second) {
            waiting.push_back(node);
        }
    };
    for (const lower::Value& start : from) {
        visit(start.get_node(), start.get_element_type());
    }
    while (!waiting.empty()) {
        ov::Node* node = waiting.back();
        waiting.pop_back();
        for (const lower::Value& edge :
             direction == Direction::forward ? node->outputs() : node->input_values()) {
            if (direction == Direction::backward) {
                visit(edge.get_node(), edge.get_element_type());
                continue;
            }
            for (const ov::Input<ov::Node>& user : edge.get_target_inputs()) {
                visit(user.get_node(), edge.get_element_type());
            }
        }
    }
    return found;
}

bool needs_exact_input(const ov::Node& node) {
    return ov::is_type<v0::Sin>(&node) || ov::is_type<v0::Cos>(&node) ||
           (ov::is_type<v0::Convert>(&node) && node.get_output_element_type(0).is_integral());
}

}  // namespace

void keep_matmul_in_f32(const lower::Value& result) {
    ov::Node* node = result.get_node();
    while (!ov::is_type<v0::MatMul>(node) && node->get_input_size() > 0) {
        node = node->get_input_node_ptr(0);
    }
    mark(*node);
}

void keep_in_f32(const ov::OutputVector& values) {
    for (ov::Node* node : reached(values, Direction::backward)) {
        mark(*node);
    }
}

void keep_f32_where_needed(const ov::Model& model, const ov::OutputVector& state_read,
                           const ov::OutputVector& state_written) {
    const NodeSet after_state = reached(state_read, Direction::forward);
    for (ov::Node* node : reached(state_written, Direction::backward)) {
        if (after_state.contains(node)) {
            mark_with_constants(*node);
        }
    }
    // Converting these would convert all of a root, where a few of its rows are wanted.
    for (const lower::Value& input : state_read) {
        for (const ov::Input<ov::Node>& user : input.get_target_inputs()) {
            if (ov::is_type<v8::Gather>(user.get_node())) {
                mark(*input.get_node());
                mark(*user.get_node());
            }
        }
    }
    ov::OutputVector exact;
    for (const auto& node : model.get_ops()) {
        if (needs_exact_input(*node) && node->get_input_element_type(0) == ov::element::f32) {
            mark(*node);
            exact.push_back(node->input_value(0));
        }
    }
    keep_in_f32(exact);
}

}  // namespace ggml_openvino::device
