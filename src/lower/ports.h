#pragma once

#include <openvino/op/parameter.hpp>

#include <cstddef>
#include <map>
#include <memory>
#include <vector>

#include "graph/graph.h"
#include "lower/lower.h"
#include "lower/value.h"

namespace ggml_openvino::lower {

/// A model's inputs. Each given root gets one, in the form that it is first asked for.
class Ports {
public:
    explicit Ports(const graph::Graph& graph);

    [[nodiscard]] Value geometry() const { return geometry_; }
    [[nodiscard]] Value factors() const { return factors_; }

    /// The geometry and then every `Reference`, the last of which is to the `Stash`. OpenVINO charges for
    /// each input of each extension op in each run, so kernels get all of these as one.
    [[nodiscard]] Value frame() const { return frame_; }

    [[nodiscard]] bool is_referenced(graph::TensorId root) const { return references_.contains(root); }

    Value dense(graph::TensorId root, ov::element::Type type, const std::vector<std::int64_t>& shape);

    /// Where in the frame the root's reference is, in bytes.
    std::size_t reference(graph::TensorId root);

    /// Completes the frame, and lists the inputs in order. `forms` gets those of the given roots.
    ov::ParameterVector finish(std::vector<Form>& forms);

private:
    using Parameter = std::shared_ptr<ov::op::v0::Parameter>;

    const graph::Graph& graph_;
    Parameter geometry_;
    Parameter factors_;
    Parameter frame_;  ///< Stands in until all references are known.
    std::vector<Value> frame_parts_;
    std::map<graph::TensorId, Parameter> given_;
    std::map<graph::TensorId, std::size_t> references_;
};

}  // namespace ggml_openvino::lower
