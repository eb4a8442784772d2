#pragma once

// Activations as the GEMV and the GEMM read them: rounded to 8 bits for quantized weights, and else as f32.

#include "kernels/simd/formats.h"

namespace ggml_openvino::kernels::KERNELS_ISA {

/// 256 activations, rounded to 8 bits. They have one scale if the weights have super-blocks, and else one for
/// each sub-block. Codes past the end of the row are 0.
struct alignas(64) Rounded {
    std::int8_t codes[super_block];
    /// For a format with a zero, each group's sums start from one of these, which takes the zero off. For a
    /// format with minimums the last are floats, one to multiply each minimum by, and any before them are 0.
    std::uint32_t corrections[16];
    float scales[super_block / 32];
    /// For small blocks: the sum of each 16 codes, for a minimum to multiply, or else times minus the zero.
    float offsets[super_block / 16];
};

/// Rounds `Size` numbers to 8 bits and returns their scale, which is not finite if one of them is not.
template <int Size>
ALWAYS_INLINE float round_block(const float* from, std::int8_t* to) {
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
        narrow(nearest(widen(from + i) * factor), to + i);
    }
    return largest / 127;
}

/// The sums that take `code` times `x` off a dot product.
template <typename Arithmetic>
ALWAYS_INLINE typename Arithmetic::Sums minus(unsigned code, Words x) {
    const typename Arithmetic::Sums none{};
    return code != 0 ? -Arithmetic::add(none, Words{} + code * 0x01010101, x) : none;
}

/// Where the first group's correction is.
template <typename F>
constexpr int first_correction = F::has_minimums ? 16 - super_block / F::group : 0;

template <Quantized F>
ALWAYS_INLINE void add_corrections(Rounded& rounded) {
    constexpr int group_lanes = F::group / 4;
    UNROLLED for (int i = 0; i < super_block; i += width) {
        const auto x = load<Words>(rounded.codes + i);
        const auto sums = sum_lanes<group_lanes>(minus<typename F::Dot>(F::has_minimums ? 1 : F::zero, x));
        Floats totals = to_floats(F::Dot::total(sums));
        if constexpr (Small<F>) {
            totals *= -splat_sub_blocks(rounded.scales + i / 32, sizeof(float));
        }
        const Words words = F::has_minimums ? as<Words>(totals) : as<Words>(sums);
        UNROLLED for (int g = 0; g < width / F::group; ++g) {
            rounded.corrections[first_correction<F> + i / F::group + g] = words[g * group_lanes];
        }
    }
}

template <Small F>
ALWAYS_INLINE void add_offsets(Rounded& rounded) {
    UNROLLED for (int i = 0; i < super_block; i += width) {
        const Ints sums = F::Dot::total(minus<typename F::Dot>(1, load<Words>(rounded.codes + i)));
        const Floats offsets = to_floats(sum_lanes<4>(sums) * (F::has_minimums ? -1 : F::zero));
        UNROLLED for (int quad = 0; quad < lanes / 4; ++quad) {
            rounded.offsets[i / 16 + quad] = offsets[4 * quad];
        }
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
            rounded->scales[i / size] = round_block<size>(from + first + i, rounded->codes + i);
        }
        add_corrections<F>(*rounded);
        if constexpr (Small<F> && (F::zero != 0 || F::has_minimums)) {
            add_offsets<F>(*rounded);
        }
    }
}

template <Unquantized Scalar>
std::int64_t prepared_bytes(std::int64_t count) {
    // An odd number of cache lines, so that the same place in several inputs falls in different cache sets.
    return ((count + 15) / 16 | 1) * 64;
}

template <Unquantized Scalar>
void prepare(const float* from, std::byte* to, std::int64_t count) {
    for (std::int64_t i = 0; i < count; i += lanes) {
        store(reinterpret_cast<float*>(to) + i, widen(from + i, count - i));
    }
}

}  // namespace ggml_openvino::kernels::KERNELS_ISA
