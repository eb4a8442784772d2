#pragma once

// Attention's online softmax, with its masks, ALiBi and soft-capping.

#include "kernels/simd/routines.h"
#include "kernels/simd/simd.h"

namespace ggml_openvino::kernels::KERNELS_ISA {

constexpr float hidden = -__builtin_inff();

/// e to the `x`, for x up to 80, within a few units in the last place near 0. It is 0 long before it would be
/// subnormal, which would slow the sums that it enters.
ALWAYS_INLINE Floats exp(Floats x) {
    // Adding this leaves the nearest integer, as a biased exponent, in the low bits.
    constexpr float shifter = 0x1.8p23F + 127;
    const Floats log2e = splat(1.44269504F);
    const Floats shifted = fma(x, log2e, splat(shifter));
    const Floats fraction = fma(x, log2e, shifter - shifted);

    // A minimax fit of 2 to the fraction.
    constexpr float terms[] = {9.67554133e-3F, 5.55071327e-2F, 2.40221197e-1F, 6.93146967e-1F, 1.00000007F};
    Floats power = splat(1.32764720e-3F);
    UNROLLED for (const float term : terms) {
        power = fma(power, fraction, splat(term));
    }
    return x < -64 ? Floats{} : power * as<Floats>(as<Words>(shifted) << 23);
}

ALWAYS_INLINE Floats tanh(Floats x) {
    const Floats decay = exp(-2 * abs(x));
    const Floats magnitude = (1 - decay) / (1 + decay);
    return x < 0 ? -magnitude : magnitude;
}

/// `v` in the first `count` lanes, and `hidden` in the others.
ALWAYS_INLINE Floats hide_from(std::int64_t count, Floats v) {
    return count >= lanes ? v : lane_numbers() < static_cast<int>(count) ? v : splat(hidden);
}

inline Visible find_visible(const float* mask, std::int64_t count) {
    Words bits{};
    for (std::int64_t i = 0; i < count; i += lanes) {
        bits |= as<Words>(widen(mask + i, count - i));
    }
    if (differing(as<Floats>(bits), 0) == 0) {
        return {0, count, true};
    }
    Visible visible{count, 0, false};
    for (std::int64_t i = 0; i < count; i += lanes) {
        if (const unsigned seen = differing(hide_from(count - i, widen(mask + i, count - i)), hidden)) {
            visible.begin = min(visible.begin, i + __builtin_ctz(seen));
            visible.end = i + 32 - __builtin_clz(seen);
        }
    }
    return visible;
}

/// Puts the scores in place of the products, and returns the greatest in each lane.
ALWAYS_INLINE Floats score_in_place(const Scores& scores) {
    const auto [values, mask, count, scale, softcap, slope] = scores;
    Floats peaks = splat(hidden);
    for (std::int64_t i = 0; i < count; i += lanes) {
        Floats score = widen(values + i) * scale;
        if (softcap != 0) {
            score = softcap * tanh(score * (1 / softcap));
        }
        if (mask != nullptr) {
            // A hidden cell's score may be NaN, which adding would keep.
            const Floats bias = widen(mask + i);
            score = bias == hidden ? bias : fma(bias, splat(slope), score);
        }
        score = hide_from(count - i, score);
        store(values + i, score);
        peaks = max(score, peaks);
    }
    return peaks;
}

/// `count` is a multiple of two vectors.
ALWAYS_INLINE Floats greatest(const float* values, std::int64_t count) {
    Floats even = splat(hidden);
    Floats odd = even;
    for (std::int64_t i = 0; i < count; i += 2 * lanes) {
        even = max(widen(values + i), even);
        odd = max(widen(values + i + lanes), odd);
    }
    return max(even, odd);
}

inline float softmax(const Scores& scores, RunningSoftmax& running) {
    float* const values = scores.values;
    const std::int64_t count = scores.count;
    // Most tiles of a long cache need only their scale, which can wait for the exponential. But there it is
    // not rounded as it is in the peak, which tells for huge scores.
    bool plain =
        scores.mask == nullptr && scores.softcap == 0 && scores.scale > 0 && count % (2 * lanes) == 0;
    float top = plain ? max_lane(greatest(values, count)) * scores.scale : 0;
    plain = plain && __builtin_fabsf(top) < 1024;
    if (!plain) {
        top = max_lane(score_in_place(scores));
    }

    const float peak = top > running.peak ? top : running.peak;
    const Floats scale = splat(plain ? scores.scale : 1);
    Floats totals{};
    for (std::int64_t i = 0; i < count; i += lanes) {
        const Floats weights = exp(fma(widen(values + i), scale, splat(-peak)));
        store(values + i, weights);
        totals += weights;
    }
    const float shrink = peak == running.peak ? 1 : exp(splat(running.peak - peak))[0];
    running = {peak, running.total * shrink + sum_lanes(totals)[0]};
    return shrink;
}

}  // namespace ggml_openvino::kernels::KERNELS_ISA
