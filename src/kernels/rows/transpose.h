#pragma once

// Transposing a small matrix of 32-bit elements.

#include <cstddef>
#include <cstdint>

namespace ggml_openvino::kernels {

/// Row i of `from` becomes column i of `to`. Rows are packed, and strides are in bytes.
void transpose_words(const std::byte* from, std::int64_t from_stride, std::byte* to, std::int64_t to_stride,
                     std::int64_t rows, std::int64_t columns);

}  // namespace ggml_openvino::kernels
