#pragma once

// The cosines and sines of a ROPE's angles, worked out on the host in f32.

#include <cstdint>
#include <optional>
#include <vector>

#include "graph/graph.h"
#include "kernels/view.h"
#include "lower/rope.h"

namespace ggml_openvino::device {

/// Each table has a row for each token. The sine of the first channel of a pair has the opposite sign, as the
/// fused rotations want it.
class RopeTables {
public:
    /// With `neighbours`, channels keep their order. Otherwise it is that of `Rope::halves`.
    RopeTables(const graph::Operation& rope, std::int64_t head_size, bool neighbours);

    [[nodiscard]] std::int64_t width() const { return std::ssize(channels_); }

    /// Returns the cosines of all tokens, and then their sines.
    [[nodiscard]] std::vector<float> compute(std::int64_t tokens, const kernels::View& positions,
                                             const std::optional<kernels::View>& factors) const;

private:
    lower::Rope rope_;
    std::vector<std::int32_t> channels_;
};

}  // namespace ggml_openvino::device
