#pragma once

// The inputs of a device model while it is being built, each with what the binding must put there.

#include <openvino/op/parameter.hpp>
#include <openvino/op/result.hpp>

#include <memory>
#include <utility>
#include <vector>

#include "graph/assumptions.h"
#include "lower/value.h"
#include "targets/device/ports.h"

namespace ggml_openvino::device {

using lower::Value;

/// Layers that take the same index map share its indices.
class ModelInputs {
public:
    ModelInputs(const graph::Graph& graph, graph::Assumptions& assumptions, bool has_f16);

    [[nodiscard]] Value geometry() const { return inputs_[0].second; }
    [[nodiscard]] Value runtime_scalars() const { return inputs_[1].second; }

    /// As f32 or i32.
    Value elements(const graph::DenseView& view, const std::vector<std::int64_t>& shape);

    // `rows` is how many indices there are, or -1 if that changes.
    Value gather_indices(const graph::IndexMap& index_map, std::int64_t rows);
    std::pair<Value, Value> scatter_indices(const graph::IndexMap& index_map, std::int64_t rows);

    /// The inputs that the results depend on. `inputs` gets their meanings.
    ov::ParameterVector finish(const ov::ResultVector& results, std::vector<ModelInput>& inputs) const;

private:
    Value add(const ModelInput& input, ov::element::Type type, const ov::PartialShape& shape);

    /// The position of the indices of that kind, which are added unless some will always be the same.
    std::size_t indices(ModelInput::Kind kind, const graph::IndexMap& index_map, std::int64_t rows);
    bool alike(const graph::DenseView& a, const graph::DenseView& b);

    const graph::Graph& graph_;
    graph::Assumptions& assumptions_;
    bool has_f16_;
    std::vector<std::pair<ModelInput, std::shared_ptr<ov::op::v0::Parameter>>> inputs_;
};

}  // namespace ggml_openvino::device
