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
    Floats sums[Inputs][stream_rows];

    template <int Step>
    [[nodiscard]] ALWAYS_INLINE Lookahead<Step> look_ahead(std::int64_t row_bytes) const {
        return {rows[0] + weights.ahead, weights.stride, row_bytes, weights.transient};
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

template <Small F>
ALWAYS_INLINE Floats lane_scales(const typename F::Block* row, std::uint64_t at, std::int64_t step) {
    if constexpr (F::Block::elements == 32 && requires { row->d; }) {
        return splat_strips(&row[at / 32].d, step);
    } else {
        Floats scales = splat(scale_at<F>(row, at));
        UNROLLED for (int i = F::Block::affine.group; i < width; i += F::group) {
            scales = lane_numbers() < i / 4 ? scales : splat(scale_at<F>(row, at + (step != 0 ? i : 0)));
        }
        return scales;
    }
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

/// Adds super-block b of row r.
template <Super F, int Inputs>
ALWAYS_INLINE void add_block(Stream<Inputs>& stream, std::int64_t b, int r) {
    using Arithmetic = typename F::Dot;
    const auto& block = reinterpret_cast<const typename F::Block*>(stream.rows[r])[b];
    const auto factors = F::factors(block);
    const Rounded* x[Inputs];
    Floats sums[Inputs];
    UNROLLED for (int t = 0; t < Inputs; ++t) {
        x[t] = reinterpret_cast<const Rounded*>(stream.inputs[t]) + b;
        asm("" : "+r"(x[t]));  // Or the compiler keeps one row's activations for the next, on the stack.
        sums[t] = correction<F>(factors, *x[t]);
    }
    UNROLLED for (int at = 0; at < span; at += width) {
        const Words codes = F::codes(block, at / 32);
        const Floats scales = lane_scales<F>(factors, at);
        UNROLLED for (int t = 0; t < Inputs; ++t) {
            const auto dots =
                Arithmetic::add(typename Arithmetic::Sums{}, codes, load<Words>(x[t]->codes + at));
            sums[t] = fma(to_floats(Arithmetic::total(dots)), scales, sums[t]);
        }
    }
    UNROLLED for (int t = 0; t < Inputs; ++t) {
        stream.sums[t][r] = fma(sums[t], splat(x[t]->scales[0]), stream.sums[t][r]);
    }
}

/// Takes the rows from their start to `columns`.
template <Super F, int Inputs>
ALWAYS_INLINE void run(Stream<Inputs>& stream, std::int64_t columns) {
    using Block = typename F::Block;
    auto lookahead = stream.template look_ahead<sizeof(Block)>(columns / span * sizeof(Block));
    for (std::int64_t b = 0; b < columns / span; ++b, lookahead.advance()) {
        if constexpr (F::common) {
            UNROLLED for (int r = 0; r < stream_rows; ++r) {
                lookahead.fetch(r);
                add_block<F>(stream, b, r);
            }
        } else {
            ROLLED for (int r = 0; r < stream_rows; ++r) {
                lookahead.fetch(r);
                add_block<F>(stream, b, r);
            }
        }
    }
}

/// Adds the vector of small blocks that starts at element `at`.
template <Small F, int Inputs>
ALWAYS_INLINE void add_blocks(Stream<Inputs>& stream, std::uint64_t at, std::int64_t step) {
    using Arithmetic = typename F::Dot;
    Words x[Inputs];
    Floats x_scales[Inputs];
    typename Arithmetic::Sums start[Inputs];
    [[maybe_unused]] Floats x_sums[Inputs];
    UNROLLED for (int t = 0; t < Inputs; ++t) {
        const Rounded& rounded = reinterpret_cast<const Rounded*>(stream.inputs[t])[at / span];
        x[t] = load<Words>(rounded.codes + at % span);
        x_scales[t] = splat_strips(rounded.scales + at % span / 32, sizeof(float));
        start[t] = minus<Arithmetic>(F::zero, x[t]);
        if constexpr (F::has_minimums) {
            x_sums[t] = to_floats(Arithmetic::total(-minus<Arithmetic>(1, x[t]))) * x_scales[t];
        }
    }
    UNROLLED for (int r = 0; r < stream_rows; ++r) {
        const auto* row = reinterpret_cast<const typename F::Block*>(stream.rows[r]);
        const Words codes = codes_at<F>(row, at, step);
        const Floats scales = lane_scales<F>(row, at, step);
        UNROLLED for (int t = 0; t < Inputs; ++t) {
            const Ints dots = Arithmetic::total(Arithmetic::add(start[t], codes, x[t]));
            stream.sums[t][r] = fma(to_floats(dots), scales * x_scales[t], stream.sums[t][r]);
            if constexpr (F::has_minimums) {
                stream.sums[t][r] = fma(splat_strips(&row[at / 32].m, step), x_sums[t], stream.sums[t][r]);
            }
        }
    }
}

template <Small F, int Inputs>
ALWAYS_INLINE void run(Stream<Inputs>& stream, std::int64_t columns) {
    constexpr int block_bytes = sizeof(typename F::Block);
    constexpr int size = F::Block::elements;
    auto lookahead =
        stream.template look_ahead<(width * block_bytes + size - 1) / size>(columns / size * block_bytes);
    std::int64_t at = 0;
    for (; at + width <= columns; at += width) {
        lookahead.step();
        add_blocks<F>(stream, at, block_step<F>(width));
    }
    if (size < width && at < columns) {
        lookahead.step();
        add_blocks<F>(stream, at, block_step<F>(32));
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
    auto lookahead = stream.template look_ahead<lanes * sizeof(Scalar)>(columns * sizeof(Scalar));
    std::int64_t at = 0;
    for (; at + lanes <= columns; at += lanes) {
        lookahead.step();
        add_scalars<Scalar>(stream, at, lanes);
    }
    if (at < columns) [[unlikely]] {
        add_scalars<Scalar>(stream, at, columns - at);
    }
}

template <typename F, int Inputs>
[[gnu::noinline]] void stream_rows_past(const Matrix weights, const Batch batch) {
    for (std::int64_t top = 0; top < weights.rows; top += stream_rows) {
        Stream<Inputs> stream{{}, {}, weights, {}};
        UNROLLED for (int r = 0; r < stream_rows; ++r) {
            stream.rows[r] = weights.data + min(top + r, weights.rows - 1) * weights.stride;
            UNROLLED for (int t = 0; t < Inputs; ++t) {
                stream.inputs[t] = batch.inputs[t];
            }
        }
        run<F>(stream, weights.columns);
        UNROLLED for (int t = 0; t < Inputs; ++t) {
            put(sum_each(stream.sums[t]), batch.outputs[t] + batch.first_output + top, weights.rows - top,
                batch.accumulate);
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
