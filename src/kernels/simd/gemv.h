#pragma once

// The GEMV: matmuls with few inputs, as in generation, which memory bounds. The weights pass once, four rows
// at a time, with a vector's lanes along the row.

#include "kernels/simd/gemv_minimums.h"
#include "kernels/simd/gemv_small.h"
#include "kernels/simd/gemv_super.h"

namespace ggml_openvino::kernels::KERNELS_ISA {

/// Sums that do not fit the registers cost little beside unpacking codes twice, but much beside widening
/// scalars.
template <typename F>
constexpr int gemv_inputs = registers == 32 ? 4 : 3;

template <Quantized F>
constexpr int gemv_inputs<F> = F::common ? 4 : 2;

/// Beyond two passes over a block's codes, it is cheaper to unpack them into a panel.
template <typename F>
constexpr int gemv_limit = Quantized<F> ? 2 * gemv_inputs<F> : few_inputs;

/// Adds at most `count` scalars from element `at` on.
template <Unquantized Scalar, int Inputs>
ALWAYS_INLINE void add_scalars(GemvTile<Inputs>& tile, std::int64_t at, std::int64_t count) {
    UNROLLED for (int r = 0; r < gemv_rows; ++r) {
        const Scalar* from = reinterpret_cast<const Scalar*>(tile.rows[r]) + at;
        const Floats weights = widen(from, count);
        UNROLLED for (int t = 0; t < Inputs; ++t) {
            const Floats x = widen(reinterpret_cast<const float*>(tile.inputs[t]) + at);
            tile.sums[t][r] = fma(weights, x, tile.sums[t][r]);
        }
    }
}

template <Unquantized Scalar, int Inputs>
ALWAYS_INLINE void run(GemvTile<Inputs>& tile, std::int64_t columns) {
    constexpr int line = 64 / sizeof(Scalar);
    auto lookahead = tile.template look_ahead<64>(columns * sizeof(Scalar));
    std::int64_t at = 0;
    for (; at + line <= columns; at += line) {
        lookahead.step();
        UNROLLED for (int i = 0; i < line; i += lanes) {
            add_scalars<Scalar>(tile, at + i, lanes);
        }
    }
    if (at < columns) [[unlikely]] {
        lookahead.step();
        for (; at < columns; at += lanes) {
            add_scalars<Scalar>(tile, at, columns - at);
        }
    }
}

template <typename F, int Inputs>
[[gnu::noinline]] void gemv_tile(const Matrix weights, const Batch batch) {
    for (std::int64_t top = 0; top < weights.rows; top += gemv_rows) {
        GemvTile<Inputs> tile{{}, {}, weights, top, {}, {}};
        UNROLLED for (int r = 0; r < gemv_rows; ++r) {
            tile.rows[r] = weights.data + min(top + r, weights.rows - 1) * weights.stride;
            UNROLLED for (int t = 0; t < Inputs; ++t) {
                tile.inputs[t] = batch.inputs[t];
            }
        }
        run<F>(tile, weights.columns);
        UNROLLED for (int t = 0; t < Inputs; ++t) {
            put(add_quads(Small<F> ? tile.folded[t] : fold(tile.sums[t])),
                batch.outputs[t] + batch.first_output + top, weights.rows - top, batch.accumulate);
        }
    }
}

template <typename F>
void gemv(const Matrix& weights, const Batch& batch) {
    // Inputs that do not fit the registers take turns at a block of rows, while it is in the cache.
    const std::int64_t block = batch.count > gemv_inputs<F> ? 2 * gemv_rows : weights.rows;
    for (std::int64_t top = 0; top < weights.rows; top += block) {
        Matrix rows = weights;
        rows.data += top * weights.stride;
        rows.ahead += top * weights.drift;
        rows.rows = min(block, weights.rows - top);
        for (std::int64_t t = 0; t < batch.count; t += gemv_inputs<F>) {
            const Batch turn{batch.inputs + t, batch.outputs + t, batch.count - t, batch.first_output + top,
                             batch.accumulate};
            with_count<gemv_inputs<F>>(turn.count,
                                       [&]<int Inputs>(Count<Inputs>) { gemv_tile<F, Inputs>(rows, turn); });
        }
    }
}

}  // namespace ggml_openvino::kernels::KERNELS_ISA
