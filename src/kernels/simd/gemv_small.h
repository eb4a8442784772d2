#pragma once

// The GEMV's inner loop for formats with small blocks, such as Q4_0 and Q8_0. Each block has a scale of its
// own, so the rows' sums are folded into one vector before they are scaled: a quad for each block, with a
// lane for each row.

#include "kernels/simd/gemv_rows.h"

namespace ggml_openvino::kernels::KERNELS_ISA {

/// The first bytes of each of `count` blocks of each row. Block q starts at byte `q * skew` of quad q: where
/// that is near enough, whole quads are loaded as they lie.
template <typename Block>
struct Heads {
    static constexpr int skew = sizeof(Block) % 16 <= 2 ? sizeof(Block) % 16 : 0;
    Words of_row[gemv_rows];

    ALWAYS_INLINE Heads(const Block* const (&rows)[gemv_rows], std::uint64_t first, std::int64_t count) {
        UNROLLED for (int r = 0; r < gemv_rows; ++r) {
            of_row[r] = load_quads<sizeof(Block) - skew>(rows[r] + first, count);
        }
    }

    /// The half at this offset in each block.
    [[nodiscard]] ALWAYS_INLINE Floats halves(int offset) const {
        const Ints block = lane_numbers() / 2 % quads;
        const Words all = permute(zip_halves(of_row[0], of_row[1]), zip_halves(of_row[2], of_row[3]),
                                  lane_numbers() % 2 * lanes + block * (4 + skew / 2) + offset / 2);
        return widen(reinterpret_cast<const Half*>(&all));
    }

    /// Half of the power of two that each block starts with. The two that are subnormal become 0.
    [[nodiscard]] ALWAYS_INLINE Floats powers() const {
        const auto first_byte = as<Words>(lane_numbers() / 4 * skew) | 0x80808000;
        Words exponents{};
        UNROLLED for (int r = 0; r < gemv_rows; ++r) {
            exponents |= shuffle(of_row[r], lane_numbers() % 4 == r ? first_byte : ~Words{});
        }
        return as<Floats>(((exponents > 1 ? exponents : Words{} + 1) - 1) << 23);
    }
};

/// The scales of the run that starts at element `at`, with `left` elements to go.
template <Small F>
ALWAYS_INLINE Floats scales_of_run(const typename F::Block* const (&rows)[gemv_rows], std::uint64_t at,
                                   std::int64_t left) {
    constexpr int size = F::Block::elements;
    if constexpr (requires { rows[0]->exponent; }) {
        return Heads(rows, at / size, left / size).powers();
    } else if constexpr (size == 32) {
        return Heads(rows, at / size, left / size).halves(0);
    } else if constexpr (requires { rows[0]->d; }) {
        // A vector lies within one block.
        const auto head = [&](int r) { return Words{} + load<std::uint32_t>(rows[r] + at / size); };
        const Words both = pick<0, 0, 0, 0>(zip_halves(head(0), head(1)), zip_halves(head(2), head(3)));
        const Words all = pick<0, 2, 0, 2>(both, both);
        return widen(reinterpret_cast<const Half*>(&all));
    } else {
        Floats scales{};
        UNROLLED for (int lane = 0; lane < lanes; ++lane) {
            scales[lane] = scale_at<F>(rows[lane % 4], at + lane / 4 * 16);
        }
        return scales;
    }
}

/// Adds the run that starts at element `at` of `rows`, and of the inputs' super-blocks `x`.
template <Small F, int Inputs>
ALWAYS_INLINE void add_run(const typename F::Block* const (&rows)[gemv_rows],
                           const Rounded* const (&x)[Inputs], std::uint64_t at, std::int64_t left,
                           Floats (&sums)[Inputs]) {
    constexpr int quad_elements = run_elements<F> / quads;
    constexpr float share_of_group = static_cast<float>(quad_elements) / F::group;
    Pair codes[gemv_rows];
    UNROLLED for (int r = 0; r < gemv_rows; ++r) {
        codes[r] = codes_at<F>(rows[r], at, left);
    }
    const Floats scales = scales_of_run<F>(rows, at, left);
    UNROLLED for (int t = 0; t < Inputs; ++t) {
        Ints dots[gemv_rows];
        UNROLLED for (int r = 0; r < gemv_rows; ++r) {
            dots[r] = F::Dot::total(dot<F>(codes[r], x[t]->codes + at));
        }
        Floats products = to_floats(fold_up_to<quad_elements / 4 * (F::zero + F::reach) * 127>(dots));
        const Floats offsets = spread<4 * F::group / quad_elements>(x[t]->offsets + at / F::group);
        if constexpr (F::has_minimums) {
            sums[t] = fma(Heads(rows, at / 32, left / 32).halves(sizeof(Half)), offsets, sums[t]);
        } else if constexpr (F::zero != 0) {
            products += offsets * share_of_group;
        }
        sums[t] = fma(products, scales * spread<4 * 32 / quad_elements>(x[t]->scales + at / 32), sums[t]);
    }
}

template <Small F, int Inputs>
ALWAYS_INLINE void run(GemvTile<Inputs>& tile, std::int64_t columns) {
    using Block = typename F::Block;
    constexpr int size = Block::elements;
    constexpr int block_bytes = sizeof(Block);
    constexpr int pace = run_elements<F>;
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
        const std::int64_t count = min(super_block, columns - first);
        std::int64_t at = 0;
        for (; at + pace <= count; at += pace) {
            lookahead.step();
            add_run<F>(rows, x, at, pace, tile.folded);
        }
        if (size < pace && at < count) {
            lookahead.step();
            add_run<F>(rows, x, at, min(count - at, pace - size), tile.folded);
        }
    }
}

}  // namespace ggml_openvino::kernels::KERNELS_ISA
