#pragma once

// The GEMV's inner loop for formats with super-blocks of 256, such as Q6_K and the IQ formats.

#include "kernels/simd/gemv_rows.h"

namespace ggml_openvino::kernels::KERNELS_ISA {

/// What the zero or the minimums take off a super-block's product.
template <Super F>
ALWAYS_INLINE Floats correction(const Factors<factor_count<F>>& factors, const Rounded& x) {
    constexpr int parts = Factors<factor_count<F>>::parts;
    constexpr int first = F::has_minimums ? parts / 2 : F::zero != 0 ? 0 : parts;
    Floats sum{};
    UNROLLED for (int i = first; i < parts; ++i) {
        const Floats terms = widen(x.offsets + (i - first) * lanes);
        sum = i == first ? factors.part[i] * terms : fma(factors.part[i], terms, sum);
    }
    return sum;
}

/// Each lane's scale, in the run that starts at element `at`.
template <Super F>
ALWAYS_INLINE Floats scales_of_run(const Factors<factor_count<F>>& factors, int at) {
    constexpr int group_lanes = F::group / 4 / run_vectors<F>;
    const int first = at / F::group;
    return group_lanes == lanes
               ? splat(lane_of<float>(factors, first))
               : permute(factors.part[first / lanes], lane_numbers() / group_lanes + first % lanes);
}

/// Adds super-block b of row r, given what `open` made of it.
template <Super F, int Inputs>
ALWAYS_INLINE void add_block(GemvTile<Inputs>& tile, std::int64_t b, int r, const auto& opened) {
    const Rounded* x[Inputs];
    UNROLLED for (int t = 0; t < Inputs; ++t) {
        x[t] = reinterpret_cast<const Rounded*>(tile.inputs[t]) + b;
        asm("" : "+r"(x[t]));  // Or the compiler keeps one row's activations for the next, on the stack.
    }
    const Factors<factor_count<F>> factors =
        F::factors(reinterpret_cast<const typename F::Block*>(tile.rows[r])[b]);
    Floats sums[Inputs];
    UNROLLED for (int t = 0; t < Inputs; ++t) {
        sums[t] = correction<F>(factors, *x[t]);
    }
    UNROLLED for (int at = 0; at < super_block; at += run_elements<F>) {
        const Pair codes{F::codes(opened, at / width), F::codes(opened, at / width + run_vectors<F> - 1)};
        const Floats scales = scales_of_run<F>(factors, at);
        UNROLLED for (int t = 0; t < Inputs; ++t) {
            sums[t] = fma(to_floats(F::Dot::total(dot<F>(codes, x[t]->codes + at))), scales, sums[t]);
        }
    }
    UNROLLED for (int t = 0; t < Inputs; ++t) {
        tile.sums[t][r] = fma(sums[t], splat(x[t]->scales[0]), tile.sums[t][r]);
    }
}

/// Takes the rows from their start to `columns`.
template <Super F, int Inputs>
ALWAYS_INLINE void run(GemvTile<Inputs>& tile, std::int64_t columns) {
    using Block = typename F::Block;
    auto lookahead = tile.template look_ahead<sizeof(Block)>(columns / super_block * sizeof(Block));
    for (std::int64_t b = 0; b < columns / super_block; ++b) {
        lookahead.step();
        const auto block = [&](int r) { return reinterpret_cast<const Block*>(tile.rows[r]) + b; };
        if constexpr (F::common) {
            UNROLLED for (int r = 0; r < gemv_rows; ++r) {
                add_block<F>(tile, b, r, F::open(*block(r)));
            }
        } else if constexpr (requires { typename F::Opened; }) {
            // All first, so that what they leave in memory has arrived when it is read.
            const typename F::Opened opened[gemv_rows]{F::open(*block(0)), F::open(*block(1)),
                                                       F::open(*block(2)), F::open(*block(3))};
            ROLLED for (int r = 0; r < gemv_rows; ++r) {
                add_block<F>(tile, b, r, opened[r]);
            }
        } else {
            ROLLED for (int r = 0; r < gemv_rows; ++r) {
                add_block<F>(tile, b, r, F::open(*block(r)));
            }
        }
    }
}

}  // namespace ggml_openvino::kernels::KERNELS_ISA
