#pragma once

// Weights as constants of the model or, with static shapes, as its inputs. They keep their codes, unless the
// user has asked for others.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "graph/assumptions.h"
#include "kernels/view.h"
#include "lower/lower.h"
#include "lower/value.h"
#include "targets/device/capabilities.h"
#include "targets/device/compression.h"
#include "targets/device/model_inputs.h"

namespace ggml_openvino::device {

/// A matrix of weights, or one for each expert, spelled so that OpenVINO keeps it compressed.
///
/// Its kernels know only `scale * (code - zero)`. A format's minimums are the same for a whole group, so
/// they may be a second, narrow matrix that meets the means of the input's groups.
struct WeightMatrix {
    /// As constants.
    static WeightMatrix of(WeightStack stack, WeightUse use, const Capabilities& capabilities);
    static WeightMatrix of(const MatrixForm& form, const std::vector<Value>& arrays,
                           const Capabilities& capabilities);

    /// [..., columns] to [..., rows].
    [[nodiscard]] Value times(const Value& x) const;

    /// For experts, with the operands and the result of `gather_matmul`.
    [[nodiscard]] Value times_chosen(const Value& x, const Value& ids) const;

    /// The rows that the ids name, as one more axis.
    [[nodiscard]] Value rows(const Value& ids) const;

    Compressed values;
    std::int32_t group = 0;  ///< 0 if it is plain numbers.
    int planes = 1;
    bool drops_nan = false;  ///< Whether the device's matmul on it may lose a NaN of its input.
};

/// Where a weight's root starts in memory.
using LocateWeights = std::function<const std::byte*(graph::TensorId root)>;

/// Makes weights into values. It fixes the layout of each that it reads.
class Weights {
public:
    Weights(const graph::Graph& graph, graph::Assumptions& assumptions, const Capabilities& capabilities,
            ModelInputs& inputs, LocateWeights locate)
        : graph_(graph),
          assumptions_(assumptions),
          capabilities_(capabilities),
          inputs_(inputs),
          locate_(std::move(locate)) {}

    /// Whether the tensor is a weight, or a view of one that has never moved.
    [[nodiscard]] bool has(graph::TensorId tensor);

    /// A constant of f32 or i32, in the tensor's shape.
    Value dense(graph::TensorId tensor);

    /// The tensors' matrices at these indices of axes 2 and 3, one below the other. For experts, those at
    /// every index of axis 2.
    const WeightMatrix& matrix(const std::vector<graph::TensorId>& tensors, WeightUse use,
                               std::int64_t i2 = 0, std::int64_t i3 = 0);

private:
    kernels::View view_of(graph::TensorId tensor);

    const graph::Graph& graph_;
    graph::Assumptions& assumptions_;
    Capabilities capabilities_;
    ModelInputs& inputs_;
    LocateWeights locate_;
    std::map<graph::TensorId, Value> dense_;
    std::map<std::tuple<std::vector<graph::TensorId>, WeightUse, std::int64_t, std::int64_t>, WeightMatrix>
        matrices_;
};

}  // namespace ggml_openvino::device
