#pragma once

#include "kernels/vector/stream_small.h"
#include "kernels/vector/stream_super.h"

/// Products with few inputs, which memory bounds. The weights stream past once, four rows at a time, with a
/// vector's lanes along the row.
namespace ggml_openvino::kernels::KERNELS_ISA {

/// Sums that do not fit the registers cost little beside unpacking codes twice, but much beside widening
/// scalars.
template <typename F>
constexpr int stream_inputs = registers == 32 ? 4 : 3;

template <Quantized F>
constexpr int stream_inputs<F> = F::common ? 4 : 2;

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
    if (at < columns) [[unlikely]] {
        lookahead.step();
        for (; at < columns; at += lanes) {
            add_scalars<Scalar>(stream, at, columns - at);
        }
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
