#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "graph/assumptions.h"
#include "lower/value.h"

namespace ggml_openvino::lower {

/// Tensor sizes as OpenVINO sees them: a constant where the number is fixed, else read from the geometry
/// input. Axes are ggml's.
class Sizes {
public:
    using Axes = std::vector<int>;
    static Axes all_axes() { return {3, 2, 1, 0}; }

    Sizes(graph::Assumptions& assumptions, Value geometry)
        : assumptions_(assumptions), geometry_(std::move(geometry)) {}

    /// The tensor's shape, outermost axis first, with -1 for each size that is free.
    std::vector<std::int64_t> known(graph::TensorId tensor);

    /// A vector of one number.
    Value size(graph::TensorId tensor, int axis);

    /// A vector of four numbers, outermost axis first.
    Value shape(graph::TensorId tensor);

    /// `x`, which has the shape of `from`, in the shape of `to`.
    Value reshaped(const Value& x, graph::TensorId from, graph::TensorId to);

    /// `x`, which has the shape of `from`, repeated to fill that of `to`.
    Value repeated(Value x, graph::TensorId from, graph::TensorId to);

    /// The same along some axes, leaving the work to OpenVINO's broadcasting where that agrees with ggml's.
    Value broadcastable(Value x, graph::TensorId from, graph::TensorId to, const Axes& axes = all_axes());

private:
    Value tiled(const Value& x, graph::TensorId from, graph::TensorId to, int axis);
    Value read(graph::TensorId tensor, const Axes& axes);

    /// The size, if it is fixed and fits OpenVINO's 32-bit arithmetic.
    std::optional<std::int32_t> fixed(graph::TensorId tensor, int axis);

    graph::Assumptions& assumptions_;
    Value geometry_;
};

}  // namespace ggml_openvino::lower
