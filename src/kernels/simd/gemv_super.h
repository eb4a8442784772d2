#pragma once

// The GEMV's inner loop for formats with super-blocks of 256, such as the K-quants.

#include "kernels/simd/gemv_rows.h"

namespace ggml_openvino::kernels::KERNELS_ISA {

/// What the zero or the minimums take off a super-block's product.
template <Super F>
ALWAYS_INLINE Floats correction(const Factors<factor_count<F>>& factors, const Rounded& x) {
    using Arithmetic = typename F::Dot;
    constexpr int parts = Factors<factor_count<F>>::parts;
    constexpr int first = F::has_minimums ? super_block / F::group / lanes : F::zero != 0 ? 0 : parts;
    constexpr int uncorrected = F::has_minimums ? factor_count<F> - 16 : 0;
    Floats sum{};
    UNROLLED for (int i = first; i < parts; ++i) {
        const std::uint32_t* words = x.corrections + (i * lanes - uncorrected);
        const Floats terms = F::has_minimums
                                 ? load<Floats>(words)
                                 : to_floats(Arithmetic::total(load<typename Arithmetic::Sums>(words)));
        sum = i == first ? factors.part[i] * terms : fma(factors.part[i], terms, sum);
    }
    return sum;
}

/// A lane that is to be broadcast. Through memory, since a load does that for free.
template <typename Lane, typename Vectors>
ALWAYS_INLINE Lane lane_of(const Vectors& vectors, int lane) {
    const void* place = &vectors;
    asm("" : "+r"(place) : "m"(vectors));
    return load<Lane>(place, lane * sizeof(Lane));
}

/// Adds up a super-block's dot products, each under its group's scale.
template <Super F>
struct Scaling {
    using Sum = Floats;
    static constexpr int rows_at_once = 2;

    Factors<factor_count<F>> factors;

    ALWAYS_INLINE void read(const typename F::Block& block) { factors = F::factors(block); }

    [[nodiscard]] ALWAYS_INLINE Sum start(const Rounded& x) const { return correction<F>(factors, x); }

    /// `dots` are those of the vector of codes that starts at element `at`.
    [[nodiscard]] ALWAYS_INLINE Sum add(Sum sum, typename F::Dot::Sums dots, int at) const {
        const int first = at / F::group;
        const Floats scales = F::group == width ? splat(lane_of<float>(factors, first))
                                                : permute(factors.part[first / lanes],
                                                          lane_numbers() / (F::group / 4) + first % lanes);
        return fma(to_floats(F::Dot::total(dots)), scales, sum);
    }

    [[nodiscard]] ALWAYS_INLINE Floats finish(Sum sum, const Rounded& /*x*/) const { return sum; }
};

/// The same in integers, where that saves converting each product.
template <Super F>
    requires requires {
        F::multipliers;
        F::Dot::total_times;
    }
struct Scaling<F> {
    using Sum = Ints;
    static constexpr int rows_at_once = 4;

    const typename F::Block* block;
    Words multipliers;

    ALWAYS_INLINE void read(const typename F::Block& next) {
        block = &next;
        const Quad bytes = F::multipliers(next);
        multipliers = load_bytes(&bytes);
        multipliers |= multipliers << 16;
    }

    [[nodiscard]] ALWAYS_INLINE Sum start(const Rounded& /*x*/) const { return Sum{}; }

    [[nodiscard]] ALWAYS_INLINE Sum add(Sum sum, typename F::Dot::Sums dots, int at) const {
        sum += F::Dot::total_times(dots, lane_of<std::uint32_t>(multipliers, at / width));
        asm("" : "+x"(sum));  // As in `Dot`.
        return sum;
    }

    [[nodiscard]] ALWAYS_INLINE Floats finish(Sum sum, const Rounded& x) const {
        return fma(to_floats(sum), splat(block->d), correction<F>(F::factors(*block), x));
    }
};

/// Adds super-block b of `Rows` rows from `top` on.
template <Super F, int Rows, int Inputs>
ALWAYS_INLINE void add_block(GemvTile<Inputs>& tile, std::int64_t b, int top) {
    using Arithmetic = typename F::Dot;
    const Rounded* x[Inputs];
    UNROLLED for (int t = 0; t < Inputs; ++t) {
        x[t] = reinterpret_cast<const Rounded*>(tile.inputs[t]) + b;
        asm("" : "+r"(x[t]));  // Or the compiler keeps one row's activations for the next, on the stack.
    }
    const typename F::Block* blocks[Rows];
    Scaling<F> scalings[Rows];
    typename Scaling<F>::Sum sums[Rows][Inputs];
    UNROLLED for (int r = 0; r < Rows; ++r) {
        blocks[r] = reinterpret_cast<const typename F::Block*>(tile.rows[top + r]) + b;
        scalings[r].read(*blocks[r]);
        UNROLLED for (int t = 0; t < Inputs; ++t) {
            sums[r][t] = scalings[r].start(*x[t]);
        }
    }
    UNROLLED for (int at = 0; at < super_block; at += width) {
        UNROLLED for (int r = 0; r < Rows; ++r) {
            const Words codes = F::codes(*blocks[r], at / 32);
            UNROLLED for (int t = 0; t < Inputs; ++t) {
                const auto dots =
                    Arithmetic::add(typename Arithmetic::Sums{}, codes, load<Words>(x[t]->codes + at));
                sums[r][t] = scalings[r].add(sums[r][t], dots, at);
            }
        }
    }
    UNROLLED for (int r = 0; r < Rows; ++r) {
        UNROLLED for (int t = 0; t < Inputs; ++t) {
            Floats& total = tile.sums[t][top + r];
            total = fma(scalings[r].finish(sums[r][t], *x[t]), splat(x[t]->scales[0]), total);
        }
    }
}

/// Takes the rows from their start to `columns`.
template <Super F, int Inputs>
ALWAYS_INLINE void run(GemvTile<Inputs>& tile, std::int64_t columns) {
    using Block = typename F::Block;
    auto lookahead = tile.template look_ahead<sizeof(Block)>(columns / super_block * sizeof(Block));
    for (std::int64_t b = 0; b < columns / super_block; ++b, lookahead.advance()) {
        if constexpr (F::common) {
            // Each sum is a chain, and one alone leaves the core waiting.
            constexpr int together = Inputs == 1 ? Scaling<F>::rows_at_once : 1;
            UNROLLED for (int r = 0; r < gemv_rows; r += together) {
                UNROLLED for (int i = 0; i < together; ++i) {
                    lookahead.fetch(r + i);
                }
                add_block<F, together>(tile, b, r);
            }
        } else {
            ROLLED for (int r = 0; r < gemv_rows; ++r) {
                lookahead.fetch(r);
                add_block<F, 1>(tile, b, r);
            }
        }
    }
}

}  // namespace ggml_openvino::kernels::KERNELS_ISA
