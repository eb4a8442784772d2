#pragma once

// Turns rows of weights into constants, spelled as OpenVINO's pattern for compressed weights.

#include <optional>
#include <span>

#include "kernels/view.h"
#include "lower/value.h"
#include "targets/device/weight_form.h"

namespace ggml_openvino::device {

using lower::Value;

/// Tensors of one format and width, whose matrices are joined row after row. All have as many matrices.
using WeightStack = std::span<const kernels::View>;

struct Compressed {
    /// [rows, columns] in f32, or for experts [experts, rows of each plane in turn, columns].
    Value scaled;
    /// [rows, groups], times the size of a group, so that it meets the means of the input's groups.
    std::optional<Value> minimums{};
};

Compressed compress(WeightStack stack, const WeightForm& form, WeightUse use);

/// The same in a scalar format, which comes as f32 or i32.
Value uncompressed(WeightStack stack, formats::Format format, const ov::Shape& shape);

}  // namespace ggml_openvino::device
