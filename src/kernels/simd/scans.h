#pragma once

// One token's step in one head of a recurrent layer. Rows of the state go four at a time, so that they share
// their loads of the token and the sums across lanes.

#include "kernels/simd/routines.h"
#include "kernels/simd/simd.h"
#include "kernels/simd/softmax.h"

namespace ggml_openvino::kernels::KERNELS_ISA {

/// In generation, the weights have pushed the state out of the caches since the last token.
constexpr std::int64_t state_prefetch_bytes = 4096;

inline void decays(const float* rates, float interval, float* result, std::int64_t count) {
    for (std::int64_t i = 0; i < count; i += lanes) {
        const Floats exponent = widen(rates + i, count - i) * interval;
        put(exponent > 80 ? splat(__builtin_inff()) : exp(exponent), result + i, count - i);
    }
}

/// The answer to `q` is that of the decayed row, plus the correction times `k · q`. So one pass over a row
/// has both of its sums, and the next only writes.
template <bool HasProbe>
ALWAYS_INLINE void correct_rows(const DeltaStep& step, float* scratch) {
    const auto [from, to, q, k, v, decay, beta, scale, size, output, probe, along] = step;
    float* const probing = scratch;
    float* const decayed_q = scratch + size;
    Floats overlaps[4]{};
    for (std::int64_t i = 0; i < size; i += lanes) {
        store(probing + i, HasProbe ? widen(probe + i) : widen(k + i) * widen(decay + i));
        store(decayed_q + i, widen(q + i) * widen(decay + i));
        overlaps[0] = fma(widen(k + i), widen(q + i), overlaps[0]);
        if constexpr (HasProbe) {
            overlaps[1] = fma(widen(along + i), widen(q + i), overlaps[1]);
        }
    }
    const FloatQuad overlap = add_quads(fold(overlaps));

    for (std::int64_t j = 0; j < size; j += 4) {
        const float* const rows = from + j * size;
        Floats predicted[4]{};
        Floats answers[4]{};
        for (std::int64_t i = 0; i < size; i += lanes) {
            UNROLLED for (int r = 0; r < 4; ++r) {
                prefetch(rows + 4 * i + r * lanes, state_prefetch_bytes);
                const Floats row = widen(rows + r * size + i);
                predicted[r] = fma(row, widen(probing + i), predicted[r]);
                answers[r] = fma(row, widen(decayed_q + i), answers[r]);
            }
        }
        const FloatQuad found = add_quads(fold(predicted));
        const FloatQuad deltas = HasProbe ? load<FloatQuad>(v + j) : (load<FloatQuad>(v + j) - found) * beta;
        const FloatQuad news = HasProbe ? deltas * overlap[0] + found * overlap[1] : deltas * overlap[0];
        store(output + j, (add_quads(fold(answers)) + news) * scale);
        const Floats corrections[4]{splat(deltas[0]), splat(deltas[1]), splat(deltas[2]), splat(deltas[3])};
        for (std::int64_t i = 0; i < size; i += lanes) {
            const Floats keys = widen(k + i);
            const Floats kept = widen(decay + i);
            UNROLLED for (int r = 0; r < 4; ++r) {
                const Floats row = fma(corrections[r], keys, widen(rows + r * size + i) * kept);
                store(to + (j + r) * size + i, HasProbe ? fma(splat(found[r]), widen(along + i), row) : row);
            }
        }
    }
}

inline void delta_step(const DeltaStep& step, float* scratch) {
    step.probe != nullptr ? correct_rows<true>(step, scratch) : correct_rows<false>(step, scratch);
}

template <int Rows>
ALWAYS_INLINE void scan_rows(const SelectiveStep& step, std::int64_t first) {
    const auto [from, to, x, b, c, decay, interval, size, rows, output] = step;
    Floats drives[Rows];
    UNROLLED for (int r = 0; r < Rows; ++r) {
        drives[r] = splat(x[first + r] * interval);
    }
    Floats answers[4]{};
    for (std::int64_t i = 0; i < size; i += lanes) {
        const Floats news = widen(b + i);
        const Floats query = widen(c + i);
        const Floats kept = widen(decay + i);
        UNROLLED for (int r = 0; r < Rows; ++r) {
            const std::int64_t at = (first + r) * size + i;
            prefetch(from + at, state_prefetch_bytes);
            const Floats row = fma(drives[r], news, widen(from + at) * kept);
            store(to + at, row);
            answers[r] = fma(row, query, answers[r]);
        }
    }
    const FloatQuad sums = add_quads(fold(answers));
    UNROLLED for (int r = 0; r < Rows; ++r) {
        output[first + r] = sums[r];
    }
}

inline void selective_step(const SelectiveStep& step) {
    std::int64_t j = 0;
    for (; j + 4 <= step.rows; j += 4) {
        scan_rows<4>(step, j);
    }
    for (; j < step.rows; ++j) {
        scan_rows<1>(step, j);
    }
}

}  // namespace ggml_openvino::kernels::KERNELS_ISA
