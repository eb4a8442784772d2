#pragma once

// The GEMV's inner loop for Q4_K and Q5_K. Unpacking a block's scales and minimums would cost almost half as
// much as its codes, so it is done for several rows at once, a quad for each. Scales apply to the sums as
// integers.

#include "kernels/simd/gemv_rows.h"

namespace ggml_openvino::kernels::KERNELS_ISA {

template <typename F>
concept HasMultipliers = Super<F> && requires { F::multipliers; };

/// Adds super-block b of the `quads` rows from `top` on. What their minimums take off goes to `taken`.
template <HasMultipliers F, int Inputs>
ALWAYS_INLINE void add_blocks(GemvTile<Inputs>& tile, std::int64_t b, int top, Floats (&taken)[Inputs]) {
    const auto block = [&](int quad) {
        return reinterpret_cast<const typename F::Block*>(tile.rows[top + quad]) + b;
    };
    const Words heads = join_quads(block);
    const Words multipliers = F::multipliers(heads);
    const auto minimums = [&](int first) {
        return to_floats(as<Ints>(shuffle(multipliers, each_quad(8, 9, 10, 11) + (0x80808000 + first))));
    };
    const Rounded* x[Inputs];
    Floats units[Inputs];
    UNROLLED for (int t = 0; t < Inputs; ++t) {
        x[t] = reinterpret_cast<const Rounded*>(tile.inputs[t]) + b;
        units[t] = F::units(heads) * x[t]->scales[0];
        const Floats terms = fma(minimums(0), as<Floats>(splat_quad(x[t]->offsets)),
                                 minimums(4) * as<Floats>(splat_quad(x[t]->offsets + 4)));
        taken[t] = fma(terms, pick<1, 1, 1, 1>(units[t], units[t]), taken[t]);
    }
    UNROLLED for (int quad = 0; quad < quads; ++quad) {
        const auto own = lane_of<Quad>(multipliers, quad);
        Ints sums[Inputs]{};
        UNROLLED for (int at = 0; at < super_block; at += 4 * width) {
            const Pair even{F::codes(*block(quad), at / width), F::codes(*block(quad), at / width + 1)};
            const Pair odd{F::codes(*block(quad), at / width + 2), F::codes(*block(quad), at / width + 3)};
            const Words scales =
                shuffle(splat_quad(&own), as<Words>(lane_numbers() / 2 + at / 32) * 0x00010001 + 0x80008000);
            UNROLLED for (int t = 0; t < Inputs; ++t) {
                if constexpr (Inputs > 1 || registers < 32) {
                    asm(""
                        : "+r"(x[t]));  // Or the compiler keeps one row's activations for the next, on the
                                        // stack.
                }
                sums[t] += add_pairs(F::Dot::total(dot<F>(even, x[t]->codes + at)),
                                     F::Dot::total(dot<F>(odd, x[t]->codes + at + 2 * width)), scales);
            }
        }
        UNROLLED for (int t = 0; t < Inputs; ++t) {
            Floats& total = tile.sums[t][top + quad];
            total = fma(to_floats(sums[t]), splat(lane_of<float>(units[t], 4 * quad)), total);
        }
    }
}

template <HasMultipliers F, int Inputs>
ALWAYS_INLINE void run(GemvTile<Inputs>& tile, std::int64_t columns) {
    using Block = typename F::Block;
    auto lookahead = tile.template look_ahead<sizeof(Block)>(columns / super_block * sizeof(Block));
    Floats taken[gemv_rows / quads][Inputs]{};
    for (std::int64_t b = 0; b < columns / super_block; ++b) {
        lookahead.step();
        UNROLLED for (int top = 0; top < gemv_rows; top += quads) {
            add_blocks<F>(tile, b, top, taken[top / quads]);
        }
    }
    UNROLLED for (int r = 0; r < gemv_rows; ++r) {
        UNROLLED for (int t = 0; t < Inputs; ++t) {
            tile.sums[t][r] += lane_numbers() / 4 == r % quads ? taken[r / quads][t] : Floats{};
        }
    }
}

}  // namespace ggml_openvino::kernels::KERNELS_ISA
