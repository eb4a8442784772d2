#pragma once

// Some kernels work out addresses from one operand's sizes and read another there. They check that operand
// first, since a view is only known to be good for its own sizes and strides.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "kernels/view.h"

namespace ggml_openvino::kernels {

/// Whether the view is f32, with no gaps along its first axes.
bool is_packed_f32(const View& view, std::size_t axes = 4);

/// Throws unless the view is f32 with packed rows, and has at least these sizes.
void check_rows(std::string_view name, const View& view, const std::array<std::int64_t, 4>& sizes);

/// Throws unless the view is f32 with no gaps, and has at least so many elements.
void check_packed(std::string_view name, const View& view, std::int64_t elements);

}  // namespace ggml_openvino::kernels
