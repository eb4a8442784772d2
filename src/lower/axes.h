#pragma once

// Shorthand for working along the axes of values. Axes are OpenVINO's, and sizes are vectors of one number.

#include <cstdint>
#include <optional>
#include <vector>

#include "graph/geometry.h"
#include "lower/value.h"

namespace ggml_openvino::lower {

class Lowering;

/// `x` in the shape that the sizes make up, outermost first.
Value arranged(const Value& x, const std::vector<Value>& sizes);

/// As `reshape`, where a 0 stands for the size that `x` has along the same axis.
Value reshape_keeping(const Value& x, const std::vector<std::int32_t>& pattern);

/// For an axis whose size is known when compiling.
std::int32_t static_size(const Value& x, int axis);

Value flat(const Value& x);
Value squeeze(const Value& x, const std::vector<std::int32_t>& axes);
Value unsqueeze(const Value& x, const std::vector<std::int32_t>& axes);

/// Swaps the two innermost of four axes.
Value transposed(const Value& x);

Value matmul(const Value& a, const Value& b);

/// The axis stays, with a size of 1.
Value sum(const Value& x, int axis);

/// 0 where all elements along the axes are finite, and else NaN. The axes stay, with a size of 1.
Value zero_or_nan(const Value& x, const std::vector<std::int32_t>& axes);

/// The integers from 0 up to `size`, as a vector.
Value count_to(const Value& size);

/// Adds so many elements of `filler` at the end of the axis.
Value extended(const Value& x, int axis, const Value& count, float filler = 0);

/// For a rule that takes padding along one of ggml's axes at most: the tensor with none along the others.
Value read_exactly(Lowering& l, graph::TensorId tensor, std::optional<int> padded_axis = {});

/// A size of such a value.
Value exact_size(Lowering& l, graph::Number size);

/// Each row of `a` with each row of `b`, as in ggml's matmuls.
Value dot_each(const Value& a, const Value& b);

/// Swaps axes 1 and 2 of four, which are often heads and tokens.
Value swap_middle(const Value& x);

Value equal(const Value& a, const Value& b);
Value less(const Value& a, const Value& b);
Value select(const Value& condition, const Value& yes, const Value& no);

/// Each id that is from 0 up to `count`, and `other` for the rest.
Value in_range_or(const Value& ids, const Value& count, const Value& other);

}  // namespace ggml_openvino::lower
