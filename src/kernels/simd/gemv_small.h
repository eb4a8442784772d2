#pragma once

// The GEMV's inner loop for formats with small blocks, such as Q4_0 and Q8_0.

#include "kernels/simd/gemv_rows.h"

namespace ggml_openvino::kernels::KERNELS_ISA {

/// Lane r of each quad gets the scale of that quad of row r's codes, in the vector that starts at element
/// `at`.
template <Small F>
ALWAYS_INLINE Floats quad_scales(const typename F::Block* const (&rows)[gemv_rows], std::uint64_t at,
                                 std::int64_t step) {
    constexpr int size = F::Block::elements;
    if constexpr (requires { rows[0]->d; }) {
        return splat_sub_blocks(
            {&rows[0][at / size].d, &rows[1][at / size].d, &rows[2][at / size].d, &rows[3][at / size].d},
            size == 32 ? step : 0);
    } else {
        Floats scales{};
        UNROLLED for (int lane = 0; lane < lanes; ++lane) {
            scales[lane] = scale_at<F>(rows[lane % 4], at + (step != 0 || lane < 8 ? lane / 4 * 16 : 0));
        }
        return scales;
    }
}

/// Adds the vector of small blocks that starts at element `at` of `rows`, and of the inputs' super-blocks
/// `x`. Each block has a scale of its own, so the rows' sums are folded into one vector before they are
/// scaled.
template <Small F, int Inputs>
ALWAYS_INLINE void add_blocks(const typename F::Block* const (&rows)[gemv_rows],
                              const Rounded* const (&x)[Inputs], std::uint64_t at, std::int64_t step,
                              Floats (&sums)[Inputs]) {
    using Arithmetic = typename F::Dot;
    Words codes[gemv_rows];
    UNROLLED for (int r = 0; r < gemv_rows; ++r) {
        codes[r] = codes_at<F>(rows[r], at, step);
    }
    const Floats scales = quad_scales<F>(rows, at, step);
    UNROLLED for (int t = 0; t < Inputs; ++t) {
        Ints dots[gemv_rows];
        UNROLLED for (int r = 0; r < gemv_rows; ++r) {
            dots[r] = Arithmetic::total(
                Arithmetic::add(typename Arithmetic::Sums{}, codes[r], load<Words>(x[t]->codes + at)));
        }
        const Floats ops = to_floats(fold_up_to<4 * (F::zero + F::reach) * 127>(dots));
        const Floats x_scales = splat_sub_blocks(x[t]->scales + at / 32, sizeof(float));
        const Floats offsets = splat_quads(x[t]->offsets + at / 16);
        sums[t] = fma(F::zero != 0 ? ops + offsets : ops, scales * x_scales, sums[t]);
        if constexpr (F::has_minimums) {
            const std::uint64_t b = at / 32;
            sums[t] =
                fma(splat_sub_blocks({&rows[0][b].m, &rows[1][b].m, &rows[2][b].m, &rows[3][b].m}, step),
                    offsets * x_scales, sums[t]);
        }
    }
}

template <Small F, int Inputs>
ALWAYS_INLINE void run(GemvTile<Inputs>& tile, std::int64_t columns) {
    using Block = typename F::Block;
    constexpr int size = Block::elements;
    constexpr int block_bytes = sizeof(Block);
    // Two sub-blocks at a time, whatever the vectors hold, or prefetches would crowd out the work.
    constexpr int pace = 64;
    auto lookahead =
        tile.template look_ahead<(pace * block_bytes + size - 1) / size>(columns / size * block_bytes);
    for (std::int64_t first = 0; first < columns; first += super_block) {
        const Block* rows[gemv_rows];
        const Rounded* x[Inputs];
        UNROLLED for (int r = 0; r < gemv_rows; ++r) {
            rows[r] = reinterpret_cast<const Block*>(tile.rows[r]) + static_cast<std::uint64_t>(first) / size;
        }
        UNROLLED for (int t = 0; t < Inputs; ++t) {
            x[t] = reinterpret_cast<const Rounded*>(tile.inputs[t]) +
                   static_cast<std::uint64_t>(first) / super_block;
        }
        const std::uint64_t count = min(super_block, columns - first);
        std::uint64_t at = 0;
        for (; at + pace <= count; at += pace) {
            lookahead.step();
            UNROLLED for (int i = 0; i < pace; i += width) {
                add_blocks<F>(rows, x, at + i, block_step<F>(width), tile.folded);
            }
        }
        if (size < pace && at < count) {
            lookahead.step();
            add_blocks<F>(rows, x, at, block_step<F>(32), tile.folded);
        }
    }
}

}  // namespace ggml_openvino::kernels::KERNELS_ISA
