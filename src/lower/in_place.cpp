#include "lower/in_place.h"

#include <openvino/core/model.hpp>
#include <openvino/op/result.hpp>

#include <algorithm>
#include <utility>

#include "lower/handover.h"
#include "lower/kernel_op.h"

namespace ggml_openvino::lower {
namespace {

using graph::Guard;
using graph::Role;
using graph::TensorId;
using kernels::Format;

Form form_of(const Value& value) {
    return value.get_element_type() == ov::element::u8 ? Form::bytes : Form::dense;
}

Format carried_by(const Value& value) {
    return value.get_element_type() == ov::element::i32 ? Format::i32 : Format::f32;
}

std::vector<std::size_t> last_uses(const graph::Graph& graph) {
    std::vector<std::size_t> last(graph.tensors.size());
    for (std::size_t position = 0; position < graph.nodes.size(); ++position) {
        const graph::Node& node = graph.nodes[position];
        last[static_cast<std::size_t>(graph[node.result].root)] = position;
        for (const TensorId source : node.sources) {
            if (source != graph::absent) {
                last[static_cast<std::size_t>(graph[source].root)] = position;
            }
        }
    }
    return last;
}

}  // namespace

InPlace::InPlace(const graph::Graph& graph, graph::Assumptions& assumptions)
    : graph_(graph),
      assumptions_(assumptions),
      ports_(graph),
      sizes_(assumptions, ports_.frame()),
      token_(integers({0})),
      last_use_(last_uses(graph)) {}

std::optional<Value> InPlace::dense_contents(TensorId root) {
    if (graph_[root].role == Role::state || !is_native(format(root)) || ports_.is_referenced(root)) {
        return std::nullopt;
    }
    if (in_group_.contains(root)) {
        close_group();
    }
    if (!contents_.contains(root)) {
        if (!assumptions_.assume(Guard::whole(root))) {
            return std::nullopt;
        }
        contents_[root] = ports_.dense(root, carrier_type(format(root)), sizes_.known(root));
    }
    return contents_.at(root);
}

Value InPlace::read(TensorId tensor) {
    const TensorId root = graph_[tensor].root;
    if (const std::optional<Value> memory = dense_contents(root);
        memory && assumptions_.assume(Guard::whole(tensor))) {
        return sizes_.reshaped(*memory, root, tensor);
    }
    Operand packed{tensor, value_format(graph_[tensor]), /*packed=*/true};
    packed.slot = group_.make(packed);
    group_.add({"copy", {locate(tensor)}, {packed}, {}});
    export_slot(packed.slot, tensor, packed.format);
    return close_group().at(packed.slot);
}

void InPlace::write(TensorId tensor, const Value& value) {
    const TensorId root = graph_[tensor].root;
    if (tensor == root) {
        assumptions_.require(Guard::whole(root));
    }
    if (graph_[root].role != Role::state && format(root) == carried_by(value) &&
        (tensor == root || assumptions_.assume(Guard::whole(tensor)))) {
        in_group_.erase(root);
        contents_[root] = sizes_.reshaped(value, tensor, root);
        return;
    }
    launch("copy", {{tensor, value}}, {tensor});
}

Operand InPlace::locate(TensorId tensor) {
    const TensorId root = graph_[tensor].root;
    if (graph_[root].role == Role::state) {
        group_.touch_state();
    }
    Operand operand{tensor, format(tensor)};
    if (in_group_.contains(root)) {
        operand.slot = in_group_.at(root);
    } else if (contents_.contains(root)) {
        operand.slot = group_.take(contents_.at(root));
    } else {
        operand.slot = group_.refer(ports_.reference(root));
    }
    return operand;
}

Operand InPlace::locate(const Source& source) {
    if (source.value) {
        return {source.tensor, carried_by(*source.value), /*packed=*/true, group_.take(*source.value)};
    }
    return source.tensor != graph::absent ? locate(source.tensor) : Operand{};
}

Operand InPlace::locate_result(TensorId tensor) {
    const TensorId root = graph_[tensor].root;
    if (graph_[root].role != Role::state && !in_group_.contains(root)) {
        assumptions_.require(Guard::whole(root));
        const Operand made{root, format(root), /*packed=*/true, group_.make({root, format(root)})};
        if (tensor != root) {
            // A value never changes, so the write goes to a copy.
            group_.add({"copy", {locate(root)}, {made}, {}});
        }
        in_group_.emplace(root, made.slot);
    }
    return locate(tensor);
}

void InPlace::launch(std::string_view kernel, const std::vector<Source>& sources,
                     const std::vector<TensorId>& results, std::vector<float> arguments) {
    if (find_kernel(kernel).heavy && group_.has_heavy_step()) {
        close_group();
    }
    Step step{std::string(kernel), {}, {}, std::move(arguments)};
    for (const Source& source : sources) {
        step.sources.push_back(locate(source));
    }
    for (const TensorId result : results) {
        step.results.push_back(locate_result(result));
    }
    group_.add(std::move(step));
}

bool InPlace::adjoins_kernel(const graph::Node& node) const {
    const auto inside = [&](TensorId source) {
        return source != graph::absent && in_group_.contains(graph_[source].root);
    };
    return group_.has_heavy_step() && std::ranges::any_of(node.sources, inside);
}

void InPlace::export_slot(int slot, TensorId tensor, Format format) {
    group_.export_slot(slot, is_native(format) ? sizes_.known(tensor) : std::vector<std::int64_t>{-1});
}

std::map<int, Value> InPlace::close_group() {
    std::map<TensorId, int> made = std::exchange(in_group_, {});
    std::erase_if(made, [&](const auto& item) {
        return graph_[item.first].role != Role::output &&
               last_use_[static_cast<std::size_t>(item.first)] < position_;
    });
    for (const auto& [root, slot] : made) {
        export_slot(slot, root, format(root));
    }
    std::map<int, Value> values = group_.close(ports_.frame(), token_);
    for (const auto& [root, slot] : made) {
        contents_[root] = values.at(slot);
    }
    return values;
}

Lowered InPlace::finish() {
    close_group();
    Lowered lowered;
    const ov::ParameterVector inputs = ports_.finish(lowered.interface.given);
    ov::ResultVector outputs;
    for (const TensorId root : graph_.returned()) {
        lowered.interface.returned.push_back(form_of(contents_.at(root)));
        outputs.push_back(std::make_shared<ov::op::v0::Result>(contents_.at(root)));
    }
    outputs.push_back(std::make_shared<ov::op::v0::Result>(token_));
    lowered.model = std::make_shared<ov::Model>(outputs, inputs, "ggml");
    hand_over_through_stash(*lowered.model);
    return lowered;
}

}  // namespace ggml_openvino::lower
