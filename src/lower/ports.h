#pragma once

#include <openvino/op/parameter.hpp>

#include <cstddef>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "graph/graph.h"
#include "lower/lower.h"
#include "lower/value.h"

namespace ggml_openvino::lower {

/// The inputs of a model for the `cpu` target. Each given root comes in the form that it is first asked for.
class Ports {
public:
    explicit Ports(const graph::Graph& graph);

    /// It starts with the geometry; see `Frame`.
    [[nodiscard]] Value frame() const { return frame_; }
    [[nodiscard]] Value factors() const { return factors_; }

    [[nodiscard]] bool is_referenced(graph::TensorId root) const { return referenced_.contains(root); }

    Value dense(graph::TensorId root, ov::element::Type type, const std::vector<std::int64_t>& shape);

    /// Where in the frame the root's reference is, in bytes.
    std::size_t reference(graph::TensorId root);

    /// The inputs in order. `forms` gets those of the given roots.
    ov::ParameterVector finish(std::vector<Form>& forms) const;

private:
    using Parameter = std::shared_ptr<ov::op::v0::Parameter>;

    std::vector<graph::TensorId> given_;
    Frame layout_;
    Parameter frame_;
    Parameter factors_;
    std::map<graph::TensorId, Parameter> dense_;
    std::set<graph::TensorId> referenced_;
};

}  // namespace ggml_openvino::lower
