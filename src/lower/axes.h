#pragma once

// Shorthand for working along the axes of values. Axes are OpenVINO's, and sizes are vectors of one number.

#include <cstdint>
#include <vector>

#include "graph/geometry.h"
#include "lower/value.h"

namespace ggml_openvino::lower {

class Lowering;

/// `x` in the shape that the sizes make up, outermost first.
Value arranged(const Value& x, const std::vector<Value>& sizes);

Value flat(const Value& x);
Value squeeze(const Value& x, const std::vector<std::int32_t>& axes);
Value unsqueeze(const Value& x, const std::vector<std::int32_t>& axes);

/// Swaps the two innermost of four axes.
Value transposed(const Value& x);

Value matmul(const Value& a, const Value& b);

/// The axis stays, with a size of 1.
Value sum(const Value& x, int axis);

/// The integers from 0 up to `size`, as a vector.
Value count_to(const Value& size);

/// Adds so many elements of `filler` at the end of the axis.
Value extended(const Value& x, int axis, const Value& count, float filler = 0);

/// Stretches an axis from one size to a multiple of it, with each element beside its copies. An axis of 1 may
/// be left to OpenVINO's broadcasting.
Value stretched(Lowering& l, const Value& x, int axis, graph::Number from, graph::Number to);

Value less(const Value& a, const Value& b);
Value select(const Value& condition, const Value& yes, const Value& no);

}  // namespace ggml_openvino::lower
