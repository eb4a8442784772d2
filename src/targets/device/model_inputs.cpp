// Inputs are added as the builder asks for them, and those that nothing uses in the end are left out.

#include "targets/device/model_inputs.h"

#include <openvino/core/graph_util.hpp>

#include <algorithm>
#include <set>

#include "graph/geometry.h"

namespace ggml_openvino::device {

using namespace lower;
using graph::TensorId;
using Kind = ModelInput::Kind;

ModelInputs::ModelInputs(const graph::Graph& graph, graph::Assumptions& assumptions, bool has_f16)
    : graph_(graph), assumptions_(assumptions), has_f16_(has_f16) {
    const auto scales =
        std::ranges::count_if(graph.nodes, [](const graph::Node& node) { return node.op.name == "SCALE"; });
    add({Kind::geometry}, ov::element::i32,
        ov::Shape{graph.tensors.size() * sizeof(graph::Layout) / sizeof(std::int32_t)});
    add({Kind::runtime_scalars}, ov::element::f32, {2 * scales});
}

Value ModelInputs::add(const ModelInput& input, ov::element::Type type, const ov::PartialShape& shape) {
    return inputs_.emplace_back(input, std::make_shared<ov::op::v0::Parameter>(type, shape)).second;
}

Value ModelInputs::elements(const graph::DenseView& view, const std::vector<std::int64_t>& shape) {
    const graph::Tensor& tensor = graph_[view.tensor];
    const graph::IndexMap index_map{.from = {}, .to = view};
    // A cache is too large to widen on the way any further than it must be.
    if ((tensor.type.name == "f16" || tensor.type.name == "f8_e4m3") && tensor.role == graph::Role::state &&
        has_f16_) {
        return to_f32(add({Kind::halves, index_map}, ov::element::f16, shape));
    }
    return add({Kind::elements, index_map}, value_type(tensor), shape);
}

bool ModelInputs::alike(const graph::DenseView& a, const graph::DenseView& b) {
    const auto lie_alike = [&](TensorId x, TensorId y) {
        return x == y ||
               (x != graph::absent && y != graph::absent && graph_[x].type.name == graph_[y].type.name &&
                assumptions_.assume(graph::Guard::alike(x, y)));
    };
    return a.ids == b.ids && a.order == b.order && a.capacity == b.capacity &&
           lie_alike(a.tensor, b.tensor) && lie_alike(a.placed_as, b.placed_as);
}

std::size_t ModelInputs::indices(Kind kind, const graph::IndexMap& index_map, std::int64_t rows) {
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
        const ModelInput& input = inputs_[i].first;
        if (input.kind == kind && input.index_map.grain == index_map.grain &&
            alike(input.index_map.to, index_map.to) && alike(input.index_map.from, index_map.from)) {
            return i;
        }
    }
    const std::size_t position = inputs_.size();
    add({kind, index_map}, ov::element::i32, {rows});
    if (kind == Kind::scatter_sources) {
        add({Kind::scatter_destinations, index_map}, ov::element::i32, {rows});
    }
    return position;
}

Value ModelInputs::gather_indices(const graph::IndexMap& index_map, std::int64_t rows) {
    const std::size_t position = indices(Kind::gather_indices, index_map, rows);
    return inputs_[position].second;
}

std::pair<Value, Value> ModelInputs::scatter_indices(const graph::IndexMap& index_map, std::int64_t rows) {
    const std::size_t position = indices(Kind::scatter_sources, index_map, rows);
    return {inputs_[position].second, inputs_[position + 1].second};
}

ov::ParameterVector ModelInputs::finish(const ov::ResultVector& results,
                                        std::vector<ModelInput>& inputs) const {
    std::set<const ov::Node*> used;
    ov::traverse_nodes({results.begin(), results.end()},
                       [&](const std::shared_ptr<ov::Node>& node) { used.insert(node.get()); });
    ov::ParameterVector parameters;
    for (const auto& [input, parameter] : inputs_) {
        if (used.contains(parameter.get())) {
            inputs.push_back(input);
            parameters.push_back(parameter);
        }
    }
    return parameters;
}

}  // namespace ggml_openvino::device
