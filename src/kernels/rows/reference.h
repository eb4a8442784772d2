#pragma once

// Rows decoded to f32, which is all that the reference matmul and the reference attention work with.

#include <cstdint>
#include <numeric>
#include <vector>

#include "kernels/rows/convert.h"

namespace ggml_openvino::kernels::reference {

using Row = std::vector<float>;

/// Multiply-adds that repay waking a thread.
constexpr std::int64_t grain = 16384;

inline Row read_row(const View& view, std::int64_t i1, std::int64_t i2, std::int64_t i3) {
    Row row(view.ne[0]);
    decode(run_at(view, 0, i1, i2, i3), row.data(), view.ne[0]);
    return row;
}

inline Row rounded_row(Format weights, const View& view, std::int64_t i1, std::int64_t i2, std::int64_t i3) {
    Row row = read_row(view, i1, i2, i3);
    round_for(weights, row.data(), view.ne[0]);
    return row;
}

inline float dot(const Row& a, const Row& b) {
    return static_cast<float>(std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0));
}

inline float* result_row(const View& result, std::int64_t i1, std::int64_t i2, std::int64_t i3) {
    return reinterpret_cast<float*>(result.row(i1, i2, i3));
}

}  // namespace ggml_openvino::kernels::reference
