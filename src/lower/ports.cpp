#include "lower/ports.h"

#include <utility>

#include "graph/geometry.h"

namespace ggml_openvino::lower {
namespace {

std::shared_ptr<ov::op::v0::Parameter> parameter(ov::element::Type type, const ov::PartialShape& shape) {
    return std::make_shared<ov::op::v0::Parameter>(type, shape);
}

/// Raw bytes, as the widest type that OpenVINO's CPU plugin leaves alone.
std::shared_ptr<ov::op::v0::Parameter> words(std::size_t bytes) {
    return parameter(ov::element::i32, ov::Shape{bytes / sizeof(std::int32_t)});
}

std::size_t geometry_size(const graph::Graph& graph) {
    return graph.tensors.size() * sizeof(graph::Layout);
}

}  // namespace

Ports::Ports(const graph::Graph& graph)
    : graph_(graph),
      geometry_(words(geometry_size(graph))),
      factors_(parameter(ov::element::f32, {-1})),
      frame_(parameter(ov::element::i32, {-1})),
      frame_parts_{geometry_} {}

Value Ports::dense(graph::TensorId root, ov::element::Type type, const std::vector<std::int64_t>& shape) {
    return given_[root] = parameter(type, shape);
}

std::size_t Ports::reference(graph::TensorId root) {
    const auto [place, added] =
        references_.emplace(root, geometry_size(graph_) + references_.size() * sizeof(Reference));
    if (added) {
        frame_parts_.emplace_back(given_[root] = words(sizeof(Reference)));
    }
    return place->second;
}

ov::ParameterVector Ports::finish(std::vector<Form>& forms) {
    const Parameter stash = words(sizeof(Reference));
    ov::ParameterVector inputs{geometry_, factors_, stash};
    for (const graph::TensorId root : graph_.given()) {
        if (!given_.contains(root)) {
            reference(root);
        }
        forms.push_back(is_referenced(root) ? Form::reference : Form::dense);
        inputs.push_back(given_.at(root));
    }
    frame_parts_.emplace_back(stash);
    const Value whole = concat(frame_parts_, 0);
    for (const ov::Input<ov::Node>& user : frame_->output(0).get_target_inputs()) {
        user.replace_source_output(whole);
    }
    return inputs;
}

}  // namespace ggml_openvino::lower
