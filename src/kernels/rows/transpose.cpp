// Blocks of four by four fit the vectors of any x86-64, and are as fast as the caches.

#include "kernels/rows/transpose.h"

#include <cstring>

namespace ggml_openvino::kernels {
namespace {

using Quad [[gnu::vector_size(16)]] = std::uint32_t;
constexpr std::int64_t word = sizeof(std::uint32_t);

void interleave(Quad& a, Quad& b) {
    const Quad low{a[0], b[0], a[1], b[1]};
    b = Quad{a[2], b[2], a[3], b[3]};
    a = low;
}

void transpose_block(const std::byte* from, std::int64_t from_stride, std::byte* to, std::int64_t to_stride) {
    Quad rows[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
        std::memcpy(&rows[i], from + i * from_stride, sizeof(Quad));
    }
    interleave(rows[0], rows[2]);
    interleave(rows[1], rows[3]);
    interleave(rows[0], rows[1]);
    interleave(rows[2], rows[3]);
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
        std::memcpy(to + i * to_stride, &rows[i], sizeof(Quad));
    }
}

}  // namespace

void transpose_words(const std::byte* from, std::int64_t from_stride, std::byte* to, std::int64_t to_stride,
                     std::int64_t rows, std::int64_t columns) {
    const std::int64_t blocked_rows = rows / 4 * 4;
    const std::int64_t blocked_columns = columns / 4 * 4;
    for (std::int64_t i = 0; i < blocked_rows; i += 4) {
        for (std::int64_t j = 0; j < blocked_columns; j += 4) {
            transpose_block(from + i * from_stride + j * word, from_stride, to + j * to_stride + i * word,
                            to_stride);
        }
    }
    for (std::int64_t i = blocked_columns < columns ? 0 : blocked_rows; i < rows; ++i) {
        for (std::int64_t j = i < blocked_rows ? blocked_columns : 0; j < columns; ++j) {
            std::memcpy(to + j * to_stride + i * word, from + i * from_stride + j * word, word);
        }
    }
}

}  // namespace ggml_openvino::kernels
