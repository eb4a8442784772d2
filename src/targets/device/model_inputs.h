#pragma once

// The inputs of a device model while it is being built, each with what the binding must put there.

#include <openvino/op/parameter.hpp>
#include <openvino/op/result.hpp>

#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "graph/assumptions.h"
#include "lower/value.h"
#include "targets/device/capabilities.h"
#include "targets/device/compression.h"
#include "targets/device/ports.h"

namespace ggml_openvino::device {

using lower::Value;

/// Layers share the inputs that will always be the same for them.
class ModelInputs {
public:
    ModelInputs(const graph::Graph& graph, graph::Assumptions& assumptions, const Capabilities& capabilities);

    // As in `lower::Builder`.
    Value look_up(const std::vector<graph::Number>& numbers);
    Value runtime_scalar(std::int32_t index);

    /// A factor of 1 that OpenVINO cannot optimize away.
    Value one();

    /// As `look_up`, where a fusion wants the number straight from an input.
    Value length(graph::Number number);

    /// The same for the number of gather indices.
    Value row_count(const graph::IndexMap& index_map);

    /// As f32 or i32.
    Value elements(const graph::DenseView& view, const std::vector<std::int64_t>& shape);

    /// The arrays of one of the tensor's matrices.
    std::vector<Value> weights(graph::TensorId tensor, std::int64_t matrix, WeightUse use,
                               const MatrixForm& form);

    // `rows` is how many indices there are, or -1 if that changes.
    Value gather_indices(const graph::IndexMap& index_map, std::int64_t rows);
    std::pair<Value, Value> scatter_indices(const graph::IndexMap& index_map, std::int64_t rows);

    /// The cosines and sines of a ROPE, in that shape. `result` is the dense view of its result.
    std::pair<Value, Value> rope_tables(const graph::Node& rope, const graph::DenseView& result,
                                        bool neighbours, const std::vector<std::int64_t>& shape);

    /// The memory of a resident root, as f32, f16 or bytes. Each call makes a new input, since OpenVINO must
    /// not see that they overlap.
    Value resident(ModelInput::Kind kind, graph::TensorId tensor, const ov::element::Type& type,
                   std::int64_t heads, std::int64_t width);

    /// The inputs that carry f32 state.
    [[nodiscard]] ov::OutputVector f32_state() const;

    /// The inputs that the results depend on. `inputs` gets their meanings.
    ov::ParameterVector finish(const ov::ResultVector& results, std::vector<ModelInput>& inputs) const;

private:
    struct Entry {
        ModelInput meaning;
        std::shared_ptr<ov::op::v0::Parameter> parameter;
        Value value;  ///< What users get, which may be made from the parameter.
    };

    Entry& add(const ModelInput& input, ov::element::Type type, const ov::PartialShape& shape);

    /// The position of an input that will always hold the same as that one would.
    std::optional<std::size_t> find(const ModelInput& wanted);
    bool alike(graph::TensorId a, graph::TensorId b);
    bool alike(const graph::DenseView& a, const graph::DenseView& b);

    const graph::Graph& graph_;
    graph::Assumptions& assumptions_;
    Capabilities capabilities_;
    /// By tensor: the op that first uses it, and as which operand.
    std::map<graph::TensorId, std::pair<std::string_view, std::size_t>> purposes_;
    std::vector<Entry> entries_;
    Value scalars_;
};

}  // namespace ggml_openvino::device
