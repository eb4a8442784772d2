#pragma once

// Turns rows of weights into the arrays that OpenVINO takes, and spells its pattern for compressed weights.

#include <openvino/runtime/tensor.hpp>

#include <functional>
#include <optional>
#include <span>
#include <vector>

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

/// How a stack is laid out in arrays: codes, scales and any offsets, or else just its numbers.
class MatrixForm {
public:
    struct Array {
        ov::element::Type type;
        ov::Shape shape;
    };
    using Allocate = std::function<ov::Tensor(const ov::element::Type&, const ov::Shape&)>;

    /// Reads no data.
    MatrixForm(WeightStack stack, WeightUse use, const Capabilities& capabilities);

    /// Nothing if it is plain numbers.
    [[nodiscard]] const std::optional<WeightForm>& compression() const { return form_; }
    [[nodiscard]] const std::vector<Array>& arrays() const { return arrays_; }

    [[nodiscard]] std::vector<ov::Tensor> filled(WeightStack stack, const Allocate& allocate) const;

    /// `arrays` are constants or inputs.
    [[nodiscard]] Compressed spelled(const std::vector<Value>& arrays) const;

private:
    std::optional<WeightForm> form_;
    formats::Format plain_;
    ov::Shape shape_;
    std::vector<Array> arrays_;
};

/// A constant in a scalar format, which comes as f32 or i32.
Value uncompressed(WeightStack stack, formats::Format format, const ov::Shape& shape);

}  // namespace ggml_openvino::device
