#pragma once

#include "kernels/routines.h"
#include "kernels/vector/activations.h"

/// Products with few inputs, which memory bounds. The weights stream past once, four rows at a time, with a
/// vector's lanes along the row.
namespace ggml_openvino::kernels::KERNELS_ISA {

constexpr int stream_rows = 4;

/// Sums that do not fit the registers cost little beside unpacking codes twice, but much beside widening
/// scalars.
template <typename F>
constexpr int stream_inputs = registers == 32 ? 4 : 3;

template <Quantized F>
constexpr int stream_inputs<F> = F::common ? 4 : 2;

/// Prefetches for rows that are read side by side, `Step` bytes of each at a time. If they are adjacent it
/// goes through them in the order of their addresses, which the hardware then follows and overtakes.
template <int Step>
class Lookahead {
public:
    ALWAYS_INLINE Lookahead(const std::byte* start, std::int64_t stride, std::int64_t row_bytes,
                            bool transient)
        : at_(start),
          transient_(transient),
          spread_(stride == row_bytes ? Step : stride),
          pace_(stride == row_bytes ? stream_rows * Step : Step) {}

    ALWAYS_INLINE void fetch(int row) const {
        UNROLLED for (int line = 0; line < Step; line += 64) {
            if (transient_) {
                __builtin_prefetch(at_ + row * spread_ + line, 0, 0);
            } else {
                prefetch(at_, row * spread_ + line);
            }
        }
    }
    ALWAYS_INLINE void advance() { at_ += pace_; }
    ALWAYS_INLINE void step() {
        UNROLLED for (int row = 0; row < stream_rows; ++row) {
            fetch(row);
        }
        advance();
    }

private:
    const std::byte* at_;
    bool transient_;
    std::int64_t spread_;
    std::int64_t pace_;
};

/// The operands and lane-by-lane sums of a few rows times `Inputs` inputs.
template <int Inputs>
struct Stream {
    const std::byte* rows[stream_rows];
    const std::byte* inputs[Inputs];
    const Matrix& weights;
    std::int64_t top;
    Floats sums[Inputs][stream_rows];
    Floats folded[Inputs];  ///< Small blocks go here instead.

    template <int Step>
    [[nodiscard]] ALWAYS_INLINE Lookahead<Step> look_ahead(std::int64_t row_bytes) const {
        return {rows[0] + weights.ahead + top * weights.drift, weights.stride + weights.drift, row_bytes,
                weights.transient};
    }
};

/// Each lane gets the scale of the codes that it holds, in the vector that starts at element `at`.
template <Super F>
ALWAYS_INLINE Floats lane_scales(const Factors<factor_count<F>>& factors, int at) {
    const int first = at / F::group;
    if constexpr (F::group == width) {
        // Through memory, since a load broadcasts for free.
        const auto* scales = reinterpret_cast<const float*>(&factors);
        asm("" : "+r"(scales) : "m"(factors));
        return splat(scales[first]);
    }
    return permute(factors.part[first / lanes], lane_numbers() / (F::group / 4) + first % lanes);
}

/// What the zero or the minimums take off a super-block's product.
template <Super F>
ALWAYS_INLINE Floats correction(const Factors<factor_count<F>>& factors, const Rounded& x) {
    using Arithmetic = typename F::Dot;
    constexpr int parts = Factors<factor_count<F>>::parts;
    constexpr int first = F::has_minimums ? span / F::group / lanes : F::zero != 0 ? 0 : parts;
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

/// Adds super-block b of `Rows` rows from `top` on.
template <Super F, int Rows, int Inputs>
ALWAYS_INLINE void add_block(Stream<Inputs>& stream, std::int64_t b, int top) {
    using Arithmetic = typename F::Dot;
    const Rounded* x[Inputs];
    UNROLLED for (int t = 0; t < Inputs; ++t) {
        x[t] = reinterpret_cast<const Rounded*>(stream.inputs[t]) + b;
        asm("" : "+r"(x[t]));  // Or the compiler keeps one row's activations for the next, on the stack.
    }
    const typename F::Block* blocks[Rows];
    Factors<factor_count<F>> factors[Rows];
    Floats sums[Rows][Inputs];
    UNROLLED for (int r = 0; r < Rows; ++r) {
        blocks[r] = reinterpret_cast<const typename F::Block*>(stream.rows[top + r]) + b;
        factors[r] = F::factors(*blocks[r]);
        UNROLLED for (int t = 0; t < Inputs; ++t) {
            sums[r][t] = correction<F>(factors[r], *x[t]);
        }
    }
    UNROLLED for (int at = 0; at < span; at += width) {
        UNROLLED for (int r = 0; r < Rows; ++r) {
            const Words codes = F::codes(*blocks[r], at / 32);
            const Floats scales = lane_scales<F>(factors[r], at);
            UNROLLED for (int t = 0; t < Inputs; ++t) {
                const auto dots =
                    Arithmetic::add(typename Arithmetic::Sums{}, codes, load<Words>(x[t]->codes + at));
                sums[r][t] = fma(to_floats(Arithmetic::total(dots)), scales, sums[r][t]);
            }
        }
    }
    UNROLLED for (int r = 0; r < Rows; ++r) {
        UNROLLED for (int t = 0; t < Inputs; ++t) {
            stream.sums[t][top + r] = fma(sums[r][t], splat(x[t]->scales[0]), stream.sums[t][top + r]);
        }
    }
}

/// Takes the rows from their start to `columns`.
template <Super F, int Inputs>
ALWAYS_INLINE void run(Stream<Inputs>& stream, std::int64_t columns) {
    using Block = typename F::Block;
    auto lookahead = stream.template look_ahead<sizeof(Block)>(columns / span * sizeof(Block));
    for (std::int64_t b = 0; b < columns / span; ++b, lookahead.advance()) {
        if constexpr (F::common) {
            // Each sum is a chain, and one alone leaves the core waiting.
            constexpr int together = Inputs == 1 ? 2 : 1;
            UNROLLED for (int r = 0; r < stream_rows; r += together) {
                UNROLLED for (int i = 0; i < together; ++i) {
                    lookahead.fetch(r + i);
                }
                add_block<F, together>(stream, b, r);
            }
        } else {
            ROLLED for (int r = 0; r < stream_rows; ++r) {
                lookahead.fetch(r);
                add_block<F, 1>(stream, b, r);
            }
        }
    }
}

/// Lane r of each quad gets the scale of that quad of row r's codes, in the vector that starts at element
/// `at`.
template <Small F>
ALWAYS_INLINE Floats quad_scales(const typename F::Block* const (&rows)[stream_rows], std::uint64_t at,
                                 std::int64_t step) {
    constexpr int size = F::Block::elements;
    if constexpr (requires { rows[0]->d; }) {
        return splat_strips(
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

/// Adds the vector of small blocks that starts at element `at` of `rows`, and of the inputs' spans `x`. Each
/// block has a scale of its own, so the rows' sums are folded into one vector before they are scaled.
template <Small F, int Inputs>
ALWAYS_INLINE void add_blocks(const typename F::Block* const (&rows)[stream_rows],
                              const Rounded* const (&x)[Inputs], std::uint64_t at, std::int64_t step,
                              Floats (&sums)[Inputs]) {
    using Arithmetic = typename F::Dot;
    Words codes[stream_rows];
    UNROLLED for (int r = 0; r < stream_rows; ++r) {
        codes[r] = codes_at<F>(rows[r], at, step);
    }
    const Floats scales = quad_scales<F>(rows, at, step);
    UNROLLED for (int t = 0; t < Inputs; ++t) {
        Ints dots[stream_rows];
        UNROLLED for (int r = 0; r < stream_rows; ++r) {
            dots[r] = Arithmetic::total(
                Arithmetic::add(typename Arithmetic::Sums{}, codes[r], load<Words>(x[t]->codes + at)));
        }
        Floats products = to_floats(fold_up_to<4 * (F::zero + F::reach) * 127>(dots));
        const Floats x_scales = splat_strips(x[t]->scales + at / 32, sizeof(float));
        const Floats offsets = splat_quads(x[t]->offsets + at / 16);
        products = F::zero != 0 ? fma(products, x_scales, offsets) : products * x_scales;
        sums[t] = fma(products, scales, sums[t]);
        if constexpr (F::has_minimums) {
            const std::uint64_t b = at / 32;
            sums[t] = fma(splat_strips({&rows[0][b].m, &rows[1][b].m, &rows[2][b].m, &rows[3][b].m}, step),
                          offsets, sums[t]);
        }
    }
}

template <Small F, int Inputs>
ALWAYS_INLINE void run(Stream<Inputs>& stream, std::int64_t columns) {
    using Block = typename F::Block;
    constexpr int size = Block::elements;
    constexpr int block_bytes = sizeof(Block);
    // Two strips at a time, whatever the vectors hold, or prefetches would crowd out the work.
    constexpr int pace = 64;
    auto lookahead =
        stream.template look_ahead<(pace * block_bytes + size - 1) / size>(columns / size * block_bytes);
    for (std::int64_t first = 0; first < columns; first += span) {
        const Block* rows[stream_rows];
        const Rounded* x[Inputs];
        UNROLLED for (int r = 0; r < stream_rows; ++r) {
            rows[r] =
                reinterpret_cast<const Block*>(stream.rows[r]) + static_cast<std::uint64_t>(first) / size;
        }
        UNROLLED for (int t = 0; t < Inputs; ++t) {
            x[t] =
                reinterpret_cast<const Rounded*>(stream.inputs[t]) + static_cast<std::uint64_t>(first) / span;
        }
        const std::uint64_t count = min(span, columns - first);
        std::uint64_t at = 0;
        for (; at + pace <= count; at += pace) {
            lookahead.step();
            UNROLLED for (int i = 0; i < pace; i += width) {
                add_blocks<F>(rows, x, at + i, block_step<F>(width), stream.folded);
            }
        }
        if (size < pace && at < count) {
            add_blocks<F>(rows, x, at, block_step<F>(32), stream.folded);
        }
    }
}

/// Adds at most `count` scalars from element `at` on.
template <Unquantized Scalar, int Inputs>
ALWAYS_INLINE void add_scalars(Stream<Inputs>& stream, std::int64_t at, std::int64_t count) {
    UNROLLED for (int r = 0; r < stream_rows; ++r) {
        const Scalar* from = reinterpret_cast<const Scalar*>(stream.rows[r]) + at;
        const Floats weights = widen(from, count);
        UNROLLED for (int t = 0; t < Inputs; ++t) {
            const Floats x = widen(reinterpret_cast<const float*>(stream.inputs[t]) + at);
            stream.sums[t][r] = fma(weights, x, stream.sums[t][r]);
        }
    }
}

template <Unquantized Scalar, int Inputs>
ALWAYS_INLINE void run(Stream<Inputs>& stream, std::int64_t columns) {
    constexpr int line = 64 / sizeof(Scalar);
    auto lookahead = stream.template look_ahead<64>(columns * sizeof(Scalar));
    std::int64_t at = 0;
    for (; at + line <= columns; at += line) {
        lookahead.step();
        UNROLLED for (int i = 0; i < line; i += lanes) {
            add_scalars<Scalar>(stream, at + i, lanes);
        }
    }
    for (; at < columns; at += lanes) [[unlikely]] {
        add_scalars<Scalar>(stream, at, columns - at);
    }
}

template <typename F, int Inputs>
[[gnu::noinline]] void stream_rows_past(const Matrix weights, const Batch batch) {
    for (std::int64_t top = 0; top < weights.rows; top += stream_rows) {
        Stream<Inputs> stream{{}, {}, weights, top, {}, {}};
        UNROLLED for (int r = 0; r < stream_rows; ++r) {
            stream.rows[r] = weights.data + min(top + r, weights.rows - 1) * weights.stride;
            UNROLLED for (int t = 0; t < Inputs; ++t) {
                stream.inputs[t] = batch.inputs[t];
            }
        }
        run<F>(stream, weights.columns);
        UNROLLED for (int t = 0; t < Inputs; ++t) {
            put(add_quads(Small<F> ? stream.folded[t] : fold(stream.sums[t])),
                batch.outputs[t] + batch.first_output + top, weights.rows - top, batch.accumulate);
        }
    }
}

template <typename F>
void multiply_few(const Matrix& weights, const Batch& batch) {
    // Inputs that do not fit the registers take turns at a band of rows, while it is in the cache.
    const std::int64_t band = batch.count > stream_inputs<F> ? 2 * stream_rows : weights.rows;
    for (std::int64_t top = 0; top < weights.rows; top += band) {
        Matrix rows = weights;
        rows.data += top * weights.stride;
        rows.ahead += top * weights.drift;
        rows.rows = min(band, weights.rows - top);
        for (std::int64_t t = 0; t < batch.count; t += stream_inputs<F>) {
            const Batch turn{batch.inputs + t, batch.outputs + t, batch.count - t, batch.first_output + top,
                             batch.accumulate};
            with_count<stream_inputs<F>>(
                turn.count, [&]<int Inputs>(Count<Inputs>) { stream_rows_past<F, Inputs>(rows, turn); });
        }
    }
}

}  // namespace ggml_openvino::kernels::KERNELS_ISA
