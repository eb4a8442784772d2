#pragma once

// Shorthand for spelling OpenVINO graphs.

#include <openvino/core/node.hpp>

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "formats/format.h"
#include "graph/graph.h"

namespace ggml_openvino::lower {

/// A ggml tensor is a value of rank 4 with its axes reversed: ggml's axis 0 is OpenVINO's axis 3.
using Value = ov::Output<ov::Node>;

constexpr int reversed(int axis) {
    return 3 - axis;
}

template <typename Op, typename... Args>
Value make(Args&&... args) {
    return std::make_shared<Op>(std::forward<Args>(args)...)->output(0);
}

/// f32, f16 or i32, as OpenVINO calls it.
ov::element::Type element_type(formats::Format format);

/// What a value that stands for the tensor holds: i32 for an i32 tensor, else f32.
formats::Format value_format(const graph::Tensor& tensor);
ov::element::Type value_type(const graph::Tensor& tensor);

Value scalar(float number);
Value floats(const std::vector<float>& numbers);
Value integer(std::int32_t number);
Value integers(const std::vector<std::int32_t>& numbers);

Value operator+(const Value& a, const Value& b);
Value operator-(const Value& a, const Value& b);
Value operator*(const Value& a, const Value& b);
Value operator/(const Value& a, const Value& b);

Value maximum(const Value& a, const Value& b);
Value minimum(const Value& a, const Value& b);
Value to_f32(const Value& x);

/// Adds no op if `x` has the type already.
Value converted(const Value& x, const ov::element::Type& type);

// Axes below are OpenVINO's.

Value reshape(const Value& x, const Value& shape);
Value transpose(const Value& x, const std::vector<std::int32_t>& order);
Value gather(const Value& x, const Value& indices, int axis);
Value concat(const std::vector<Value>& parts, int axis);
std::vector<Value> split(const Value& x, int axis, std::size_t parts);

/// `begin` and `end` are vectors of one number.
Value slice(const Value& x, int axis, const Value& begin, const Value& end);

}  // namespace ggml_openvino::lower
