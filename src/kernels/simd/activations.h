#pragma once

// Activations as the GEMV and the GEMM read them: rounded to 8 bits for quantized weights, and else as f32.
// For BF16 weights they are rounded to that precision, as in ggml.

#include <type_traits>

#include "kernels/simd/formats.h"

namespace ggml_openvino::kernels::KERNELS_ISA {

/// 256 activations, rounded to 8 bits, in the weights' order. They have one scale if the weights have
/// super-blocks, and else one for each sub-block. Codes past the end of the row are 0.
struct alignas(64) Rounded {
    std::int8_t codes[super_block];
    /// For a format with a zero, each group's sums may start from one of these, which takes the zero off.
    std::uint32_t corrections[16];
    /// The same as numbers. For a format with minimums, what to multiply each by instead.
    float offsets[16];
    float scales[super_block / 32];
};

/// Rounds `Size` numbers to 8 bits and returns their scale, which is not finite if one of them is not.
/// Their codes go to the places of the elements from `first` on.
template <int Size>
ALWAYS_INLINE float round_block(const float* from, std::int8_t* codes, Order order = Order::natural,
                                int first = 0) {
    // Magnitudes have the order of their bits, in which NaN is the greatest. A float's maximum would drop it.
    const auto greater = [](Ints a, Ints b) { return a > b ? a : b; };
    Ints magnitudes{};
    UNROLLED for (int i = 0; i < Size; i += lanes) {
        magnitudes = greater(as<Ints>(abs(widen(from + i))), magnitudes);
    }
    UNROLLED for (int distance = 1; distance < lanes; distance *= 2) {
        magnitudes = greater(magnitudes, swap_lanes(magnitudes, distance));
    }
    const float largest = as<Floats>(magnitudes)[0];
    const float factor = largest > 0x1p-120F ? 127 / largest : 0;
    UNROLLED for (int i = 0; i < Size; i += lanes) {
        narrow(nearest(widen(from + i) * factor), codes + place(order, first + i));
    }
    return largest / 127;
}

template <Quantized F>
ALWAYS_INLINE void add_corrections(Rounded& rounded) {
    constexpr int run = run_elements<F>;
    const Words code = Words{} + (F::has_minimums ? 1U : F::zero) * 0x01010101U;
    typename F::Dot::Sums sums[super_block / run];
    Floats totals[super_block / run];
    UNROLLED for (int i = 0; i < super_block / run; ++i) {
        sums[i] = -sum_lanes<F::group / 4 / run_vectors<F>>(dot<F>({code, code}, rounded.codes + i * run));
        totals[i] = to_floats(F::Dot::total(sums[i]));
    }
    UNROLLED for (int g = 0; g < super_block / F::group; ++g) {
        const std::size_t at = place(F::order, g * F::group);
        const int lane = static_cast<int>(at / run * lanes + at % run / 4);
        rounded.corrections[g] = lane_of<std::uint32_t>(sums, lane);
        rounded.offsets[g] =
            lane_of<float>(totals, lane) * (Small<F> && F::has_minimums ? -rounded.scales[g] : 1);
    }
}

template <Quantized F>
std::int64_t prepared_bytes(std::int64_t count) {
    return (count + super_block - 1) / super_block * std::int64_t{sizeof(Rounded)};
}

template <Quantized F>
void prepare(const float* from, std::byte* to, std::int64_t count) {
    constexpr int size = Super<F> ? super_block : 32;
    auto* rounded = reinterpret_cast<Rounded*>(to);
    for (std::int64_t first = 0; first < count; first += super_block, ++rounded) {
        for (std::size_t i = 0; i < sizeof(Rounded); i += width) {
            store(reinterpret_cast<std::byte*>(rounded) + i, Words{});
        }
        for (int i = 0; i < min(super_block, count - first); i += size) {
            rounded->scales[i / size] = round_block<size>(from + first + i, rounded->codes, F::order, i);
        }
        if constexpr (F::zero != 0 || F::has_minimums) {
            add_corrections<F>(*rounded);
        }
    }
}

/// In the low half of each lane.
ALWAYS_INLINE Words round_to_bfloat(Floats v) {
    const auto bits = as<Words>(v);
    return as<Ints>(abs(v)) > 0x7f800000 ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

template <Unquantized Scalar>
std::int64_t prepared_bytes(std::int64_t count) {
    // An odd number of cache lines, so that the same place in several inputs falls in different cache sets.
    return ((count + 15) / 16 | 1) * 64;
}

template <Unquantized Scalar>
void prepare(const float* from, std::byte* to, std::int64_t count) {
    for (std::int64_t i = 0; i < count; i += lanes) {
        const Floats x = widen(from + i, count - i);
        store(reinterpret_cast<float*>(to) + i,
              std::is_same_v<Scalar, Bfloat> ? as<Floats>(round_to_bfloat(x) << 16) : x);
    }
}

}  // namespace ggml_openvino::kernels::KERNELS_ISA
