#include "lower/lowering.h"

#include <openvino/core/model.hpp>
#include <openvino/op/result.hpp>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "graph/text.h"
#include "lower/kernel_op.h"
#include "lower/rule.h"

namespace ggml_openvino::lower {
namespace {

using graph::Guard;
using graph::Role;
using graph::TensorId;
using kernels::Format;
using Placement = Destination::Placement;

std::shared_ptr<ov::op::v0::Parameter> vector_port(ov::element::Type type, ov::Dimension length) {
    return std::make_shared<ov::op::v0::Parameter>(type, ov::PartialShape{std::move(length)});
}

Form form_of(const Value& value) {
    return value.get_element_type() == ov::element::u8 ? Form::bytes : Form::dense;
}

Format format_of(const Value& value) {
    return value.get_element_type() == ov::element::i32 ? Format::i32 : Format::f32;
}

}  // namespace

Lowering::Lowering(const graph::Graph& graph, graph::Assumptions& assumptions)
    : graph_(graph),
      assumptions_(assumptions),
      geometry_(vector_port(ov::element::i32, std::ssize(graph.tensors) * graph::Layout::numbers * 2)),
      factors_(vector_port(ov::element::f32, ov::Dimension::dynamic())),
      sizes_(assumptions, geometry_),
      token_(integers({0})),
      absorbed_(graph.nodes.size()) {}

Format Lowering::format(TensorId tensor) const {
    const std::string_view name = graph_[tensor].type.name.text();
    const std::optional<Format> found = kernels::find_format(name);
    if (!found) {
        throw Error("t{} has the unknown type {}", tensor, name);
    }
    return *found;
}

Value Lowering::contents(TensorId root, Form wanted) {
    if (const auto known = contents_.find(root); known != contents_.end()) {
        return known->second;
    }
    const bool dense = wanted == Form::dense && graph_[root].role != Role::state && is_native(format(root)) &&
                       assumptions_.assume(Guard::whole(root));
    // Bytes have no fixed length even for weights: a large static port slows compiling and importing.
    const Parameter port = dense ? std::make_shared<ov::op::v0::Parameter>(
                                       element_type(format(root)), ov::PartialShape(sizes_.known(root)))
                                 : vector_port(ov::element::u8, ov::Dimension::dynamic());
    ports_.emplace(root, port);
    return contents_[root] = port;
}

Value Lowering::read(TensorId tensor) {
    const TensorId root = graph_[tensor].root;
    const Value memory = contents(root, Form::dense);
    if (form_of(memory) == Form::dense && assumptions_.assume(Guard::whole(tensor))) {
        return sizes_.reshaped(memory, root, tensor);
    }
    const Format native = format(tensor) == Format::i32 ? Format::i32 : Format::f32;
    return emit({.kernel = "copy", .destinations = {fresh({tensor, native})}}, {source(tensor)}, {}).front();
}

void Lowering::write(TensorId tensor, const Value& value) {
    const TensorId root = graph_[tensor].root;
    if (tensor == root) {
        assumptions_.require(Guard::whole(root));
    }
    if (graph_[root].role != Role::state && format(root) == format_of(value) &&
        (tensor == root || assumptions_.assume(Guard::whole(tensor)))) {
        contents_[root] = sizes_.reshaped(value, tensor, root);
        return;
    }
    launch("copy", {{{tensor, format_of(value), /*packed=*/true}, value}}, {tensor});
}

Source Lowering::source(TensorId tensor) {
    if (tensor == graph::absent) {
        return {};
    }
    return {{tensor, format(tensor)}, contents(graph_[tensor].root, Form::bytes)};
}

Source Lowering::real_source(TensorId tensor) {
    if (format(tensor) == Format::f32) {
        return source(tensor);
    }
    return {{tensor, Format::f32, /*packed=*/true}, read(tensor)};
}

Destination Lowering::fresh(Operand operand) {
    operand.packed = true;
    return {operand, Placement::fresh,
            is_native(operand.format) ? sizes_.known(operand.tensor) : std::vector<std::int64_t>{-1}};
}

void Lowering::launch(std::string_view kernel, const std::vector<Source>& sources,
                      const std::vector<TensorId>& results, std::vector<float> arguments) {
    Call call{.kernel = std::string(kernel), .arguments = std::move(arguments)};
    std::vector<Value> written;
    std::vector<TensorId> replaced;
    for (const TensorId result : results) {
        const TensorId root = graph_[result].root;
        const Operand operand{result, format(result)};
        const bool state = graph_[root].role == Role::state;
        if (result == root) {
            assumptions_.require(Guard::whole(root));
            call.destinations.push_back(fresh(operand));
        } else {
            call.destinations.push_back({operand, state ? Placement::in_place : Placement::updated});
            written.push_back(contents(root, Form::bytes));
        }
        if (!state) {
            replaced.push_back(root);
        }
    }
    const std::vector<Value> outputs = emit(std::move(call), sources, written);
    for (std::size_t i = 0; i < replaced.size(); ++i) {
        contents_[replaced[i]] = outputs[i];
    }
}

std::vector<Value> Lowering::emit(Call call, const std::vector<Source>& sources,
                                  const std::vector<Value>& written) {
    std::vector<Value> inputs{geometry_};
    for (const auto& [operand, memory] : sources) {
        call.sources.push_back(operand);
        if (operand.tensor != graph::absent) {
            inputs.push_back(memory);
            call.ordered |= !operand.packed && graph_[operand.tensor].role == Role::state;
        }
    }
    inputs.insert(inputs.end(), written.begin(), written.end());
    call.ordered |= std::ranges::count(call.destinations, Placement::in_place, &Destination::placement) > 0;
    if (call.ordered) {
        inputs.push_back(token_);
    }
    const auto op = std::make_shared<KernelOp>(inputs, std::move(call));
    op->set_friendly_name(
        fmt::format("{}.t{}", op->call().kernel, op->call().destinations[0].operand.tensor));
    if (op->call().ordered) {
        token_ = op->outputs().back();
    }
    return op->outputs();
}

Value Lowering::factor(const graph::Node& node) const {
    return gather(factors_, integer(node.op.params[0]), 0);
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

Lowered Lowering::finish() {
    Lowered lowered;
    ov::ParameterVector inputs{geometry_, factors_};
    for (const TensorId root : graph_.given()) {
        lowered.given.push_back(form_of(contents(root, Form::bytes)));
        inputs.push_back(ports_.at(root));
    }
    ov::ResultVector outputs;
    for (const TensorId root : graph_.returned()) {
        lowered.returned.push_back(form_of(contents_.at(root)));
        outputs.push_back(std::make_shared<ov::op::v0::Result>(contents_.at(root)));
    }
    outputs.push_back(std::make_shared<ov::op::v0::Result>(token_));
    lowered.model = std::make_shared<ov::Model>(outputs, inputs, "ggml");
    return lowered;
}

Lowered lower(const graph::Graph& graph, graph::Assumptions& assumptions) {
    Lowering lowering(graph, assumptions);
    for (const graph::Node& node : graph.nodes) {
        // Not every host asks before it sends a graph.
        const graph::Signature signature = graph::signature(graph, node);
        if (const std::optional<std::string> reason = refusal(signature)) {
            throw Error("cannot run {}: {}", graph::describe(signature), *reason);
        }
    }
    for (const graph::Node& node : graph.nodes) {
        if (!lowering.absorbed(node)) {
            find_rule(node.op.name.text())->lower(lowering, node);
        }
    }
    return lowering.finish();
}

}  // namespace ggml_openvino::lower
