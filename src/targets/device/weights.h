#pragma once

// Weights as constants of the model. They keep their codes, so nothing is quantized again.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "graph/assumptions.h"
#include "kernels/view.h"
#include "lower/lower.h"
#include "lower/value.h"
#include "targets/device/capabilities.h"

namespace ggml_openvino::device {

using lower::Value;

/// A matrix of weights, spelled so that OpenVINO keeps it compressed.
///
/// Its kernels know only `scale * (code - zero)`. A format's minimums are the same for a whole group, so
/// they are a second, narrow matrix that meets the sums of the input's groups.
struct ConstantMatrix {
    Value scaled;                     ///< [rows, columns]
    std::optional<Value> minimums{};  ///< [rows, groups]
    std::int32_t group = 1;
    bool drops_nan = false;  ///< Whether the device's matmul on `scaled` may lose a NaN of its input.

    /// [..., columns] to [..., rows].
    [[nodiscard]] Value times(const Value& x) const;

    /// The rows that the ids name, as one more axis.
    [[nodiscard]] Value rows(const Value& ids) const;
};

/// Where a weight's root starts in memory.
using LocateWeights = std::function<const std::byte*(graph::TensorId root)>;

/// Makes weights into constants with the same values. It fixes the layout of each that it reads.
class Weights {
public:
    Weights(const graph::Graph& graph, graph::Assumptions& assumptions, const Capabilities& capabilities,
            LocateWeights locate)
        : graph_(graph), assumptions_(assumptions), capabilities_(capabilities), locate_(std::move(locate)) {}

    /// Whether the tensor is a weight, or a view of one that has never moved.
    [[nodiscard]] bool has(graph::TensorId tensor);

    /// As f32 or i32, in the tensor's shape.
    Value dense(graph::TensorId tensor);

    /// The tensor's matrix at these indices of axes 2 and 3.
    const ConstantMatrix& matrix(graph::TensorId tensor, std::int64_t i2 = 0, std::int64_t i3 = 0);

private:
    kernels::View view_of(graph::TensorId tensor);

    const graph::Graph& graph_;
    graph::Assumptions& assumptions_;
    Capabilities capabilities_;
    LocateWeights locate_;
    std::map<graph::TensorId, Value> dense_;
    std::map<std::tuple<graph::TensorId, std::int64_t, std::int64_t>, ConstantMatrix> matrices_;
};

}  // namespace ggml_openvino::device
