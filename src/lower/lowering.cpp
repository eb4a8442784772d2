// The walk itself, and the handling of ops whose result is empty.

#include "lower/lowering.h"

#include <openvino/op/broadcast.hpp>

#include <algorithm>

#include "lower/rule.h"

namespace ggml_openvino::lower {

Lowering::Lowering(const graph::Graph& graph, graph::Assumptions& assumptions, Builder& builder)
    : graph_(graph),
      assumptions_(assumptions),
      builder_(builder),
      sizes_(assumptions, builder, builder.policy().pads) {}

Value Lowering::read(graph::TensorId tensor) {
    return sizes_.fitted(builder_.read(tensor), tensor);
}

Value Lowering::read_ids(const graph::Node& node, std::size_t source, graph::Number count,
                         formats::IdKind kind) {
    return sizes_.fitted(builder_.read_ids(node, source, count, kind), node.sources.at(source));
}

std::vector<Value> Lowering::shared(const CseKey& key, const std::function<std::vector<Value>()>& build) {
    const auto known = std::ranges::find_if(shared_, [&](const auto& made) { return made.first == key; });
    return known != shared_.end() ? known->second : shared_.emplace_back(key, build()).second;
}

bool Lowering::has_nothing_to_do(const Rule& rule, const graph::Node& node) {
    for (int axis = 0; axis < 4 && builder_.policy().omits_empty_ops; ++axis) {
        if (rule.never_empty[static_cast<std::size_t>(axis)] &&
            assumptions_.is_zero(graph::size(node.result, axis))) {
            return true;
        }
    }
    // Only an axis that may not be padded can be known to be empty. Many ops reject such a shape.
    return sizes_.pads() && std::ranges::count(sizes_.known(node.result), 0) > 0;
}

void Lowering::apply(const Rule& rule, const graph::Node& node) {
    sizes_.allow_padding(rule.padded);
    if (has_nothing_to_do(rule, node)) {
        write(node.result, sizes_.pads() ? reshape(scalar(0), integers({1, 1, 1, 1}))
                                         : make<ov::op::v3::Broadcast>(scalar(0), sizes_.shape(node.result)));
    } else if (!builder_.lower(*this, node)) {
        rule.lower(*this, node);
    }
}

Lowered Lowering::run() {
    for (const graph::Node& node : graph_.nodes) {
        if (!is_claimed(node)) {
            apply(*find_rule(node.op.name.text()), node);
        }
    }
    return builder_.finish();
}

Lowered lower(const graph::Graph& graph, graph::Assumptions& assumptions, Builder& builder) {
    return Lowering(graph, assumptions, builder).run();
}

}  // namespace ggml_openvino::lower
