#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "graph/assumptions.h"
#include "kernels/view.h"
#include "lower/lower.h"
#include "lower/value.h"

namespace ggml_openvino::lower {

/// A matrix of weights, spelled so that OpenVINO keeps it compressed.
///
/// Its kernels know only `scale * (code - zero)`. A format's minimums are the same for a whole group, so
/// they are a second, narrow matrix that meets the sums of the input's groups.
struct Matrix {
    Value scaled;                     ///< [rows, columns]
    std::optional<Value> minimums{};  ///< [rows, groups]
    std::int32_t group = 1;

    /// [..., columns] to [..., rows].
    [[nodiscard]] Value times(const Value& x) const;

    /// The rows that the ids name, as one more axis.
    [[nodiscard]] Value rows(const Value& ids) const;
};

/// Makes weights into constants with the same values. It fixes the layout of each that it reads.
class Constants {
public:
    Constants(const graph::Graph& graph, graph::Assumptions& assumptions, Options options)
        : graph_(graph), assumptions_(assumptions), options_(std::move(options)) {}

    /// Whether the tensor is a weight, or a view of one that has never moved.
    [[nodiscard]] bool has(graph::TensorId tensor);

    /// As f32 or i32, in the tensor's shape.
    Value dense(graph::TensorId tensor);

    /// The tensor's matrix at these indices of axes 2 and 3.
    const Matrix& matrix(graph::TensorId tensor, std::int64_t i2 = 0, std::int64_t i3 = 0);

private:
    kernels::View view_of(graph::TensorId tensor);

    const graph::Graph& graph_;
    graph::Assumptions& assumptions_;
    Options options_;
    std::map<graph::TensorId, Value> dense_;
    std::map<std::tuple<graph::TensorId, std::int64_t, std::int64_t>, Matrix> matrices_;
};

}  // namespace ggml_openvino::lower
