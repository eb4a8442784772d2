#include "lower/lowering.h"

#include <openvino/op/broadcast.hpp>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "graph/text.h"
#include "lower/by_value.h"
#include "lower/in_place.h"
#include "lower/rule.h"

namespace ggml_openvino::lower {
namespace {

using graph::TensorId;

std::unique_ptr<Contents> contents_for(const graph::Graph& graph, graph::Assumptions& assumptions,
                                       const Options& options) {
    if (options.target == Target::cpu) {
        return std::make_unique<InPlace>(graph, assumptions);
    }
    return std::make_unique<ByValue>(graph, assumptions, options);
}

}  // namespace

kernels::Format format_of(const graph::Tensor& tensor) {
    const std::optional<kernels::Format> found = kernels::find_format(tensor.type.name.text());
    if (!found) {
        throw Error("t{} has the unknown type {}", tensor.root, tensor.type.name.text());
    }
    return *found;
}

Lowering::Lowering(const graph::Graph& graph, graph::Assumptions& assumptions, const Options& options)
    : graph_(graph),
      assumptions_(assumptions),
      target_(options.target),
      contents_(contents_for(graph, assumptions, options)),
      sizes_(assumptions, contents_->geometry(), target_ == Target::static_shapes),
      absorbed_(graph.nodes.size()) {}

Value Lowering::read(TensorId tensor) {
    return sizes_.fitted(contents_->read(tensor), tensor);
}

Value Lowering::read_ids(const graph::Node& node, std::size_t source, graph::Number count,
                         kernels::IdKind kind) {
    return sizes_.fitted(by_value().checked_ids(node, source, count, kind), node.sources.at(source));
}

void Lowering::write(TensorId tensor, const Value& value) {
    contents_->write(tensor, value);
}

ByValue& Lowering::by_value() {
    return dynamic_cast<ByValue&>(*contents_);
}

Source Lowering::as_f32(TensorId tensor) {
    return format(tensor) == kernels::Format::f32 ? Source(tensor) : Source(tensor, read(tensor));
}

void Lowering::launch(std::string_view kernel, const std::vector<Source>& sources,
                      const std::vector<TensorId>& results, std::vector<float> arguments) {
    dynamic_cast<InPlace&>(*contents_).launch(kernel, sources, results, std::move(arguments));
}

bool Lowering::adjoins_kernel(const graph::Node& node) const {
    return has_kernels() && dynamic_cast<const InPlace&>(*contents_).adjoins_kernel(node);
}

Value Lowering::factor(std::int32_t index) const {
    return gather(contents_->factors(), integer(index), 0);
}

std::vector<Value> Lowering::shared(const Recipe& recipe, const std::function<std::vector<Value>()>& build) {
    const auto known = std::ranges::find_if(shared_, [&](const auto& made) { return made.first == recipe; });
    return known != shared_.end() ? known->second : shared_.emplace_back(recipe, build()).second;
}

std::span<const graph::Node> Lowering::after(const graph::Node& node) const {
    return {&node + 1, graph_.nodes.data() + graph_.nodes.size()};
}

void Lowering::absorb(const graph::Node& node) {
    absorbed_[static_cast<std::size_t>(&node - graph_.nodes.data())] = true;
}

bool Lowering::absorbed(const graph::Node& node) const {
    return absorbed_[static_cast<std::size_t>(&node - graph_.nodes.data())];
}

bool Lowering::has_nothing_to_do(const Rule& rule, const graph::Node& node) {
    for (int axis = 0; axis < 4 && !has_kernels(); ++axis) {
        if (rule.never_empty[static_cast<std::size_t>(axis)] &&
            assumptions_.is_zero(graph::size(node.result, axis))) {
            return true;
        }
    }
    // Only an axis that may not be padded can be known to be empty. Many ops reject such a shape.
    return sizes_.is_static() && std::ranges::count(sizes_.known(node.result), 0) > 0;
}

void Lowering::apply(const Rule& rule, const graph::Node& node) {
    sizes_.allow_padding(rule.padded);
    if (!has_nothing_to_do(rule, node)) {
        rule.lower(*this, node);
    } else if (sizes_.is_static()) {
        write(node.result, reshape(real(0), integers({1, 1, 1, 1})));
    } else {
        write(node.result, make<ov::op::v3::Broadcast>(real(0), sizes_.shape(node.result)));
    }
}

Lowered Lowering::run() {
    for (const graph::Node& node : graph_.nodes) {
        if (!absorbed(node)) {
            apply(*find_rule(node.op.name.text()), node);
        }
        contents_->advance();
    }
    return contents_->finish();
}

Lowered lower(const graph::Graph& graph, graph::Assumptions& assumptions, const Options& options) {
    for (const graph::Node& node : graph.nodes) {
        // Not every host asks before it sends a graph.
        const graph::Signature signature = graph::signature(graph, node);
        if (const std::optional<std::string> reason = refusal(signature, options.target)) {
            throw Error("cannot run {}: {}", graph::describe(signature), *reason);
        }
    }
    return Lowering(graph, assumptions, options).run();
}

}  // namespace ggml_openvino::lower
