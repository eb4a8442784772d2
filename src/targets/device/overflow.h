#pragma once

// What to do when a model overflows f16. Fused attention multiplies a masked cell by 0, so a cell that is not
// finite would spoil every later request that shares its cache.

#include <cstddef>
#include <span>

#include "formats/format.h"
#include "kernels/view.h"
#include "runtime/device.h"

namespace ggml_openvino::device {

/// Keys and values are kept within this. The score of a larger key could outweigh its mask.
constexpr float largest_in_cache = 0x1p14F;

/// For packed rows of f32. Minus infinity does not count, since masks and samplers use it.
bool has_overflowed(const kernels::View& values);

/// Zeroes the numbers that are not finite, or are so large that a product with them would not be.
void scrub(std::span<std::byte> numbers, formats::Format format);

/// Only the first call in a process does.
void warn_of_overflow(const runtime::Device& device);

}  // namespace ggml_openvino::device
