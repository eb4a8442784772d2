#pragma once

// Blocks of 4-bit floats, E2M1, under 8-bit floats. Twice an E2M1 number is an integer, so the elements are
// doubled here and the scales halved.

#include <cstdint>

#include "formats/blocks.h"
#include "formats/table.h"

namespace ggml_openvino::formats {

constexpr float power_of_two(int exponent) {
    float value = 1;
    for (; exponent > 0; --exponent) {
        value *= 2;
    }
    for (; exponent < 0; ++exponent) {
        value /= 2;
    }
    return value;
}

/// An unsigned float, in units of its least subnormal.
constexpr unsigned small_float(unsigned bits, int mantissa_bits) {
    const unsigned one = 1U << mantissa_bits;
    return bits < one ? bits : (one + bits % one) << (bits / one - 1);
}

constexpr int fp4_zero = 16;

inline constexpr auto fp4_codes = tabulate<16>(+[](unsigned bits) {
    const unsigned magnitude = small_float(bits & 7, 1);
    return static_cast<std::uint8_t>(bits < 8 ? fp4_zero + magnitude : fp4_zero - magnitude);
});

inline constexpr auto halved_e8m0 =
    tabulate<256>(+[](unsigned bits) { return power_of_two(static_cast<int>(bits) - 128); });

/// As ggml reads E4M3: the sign counts for nothing, and the positive NaN for 0.
inline constexpr auto halved_e4m3 = tabulate<256>(
    +[](unsigned bits) { return bits == 0x7f ? 0 : static_cast<float>(small_float(bits & 0x7f, 3)) / 1024; });

struct BlockMXFP4 {
    static constexpr int elements = 32;
    static constexpr Affine affine{.group = 32, .bits = 5, .zero = fp4_zero, .fp4 = true};
    std::uint8_t exponent;
    std::uint8_t low[16];  ///< Nibbles in runs of 16.

    [[nodiscard]] ALWAYS_INLINE float scale(int /*group*/) const { return halved_e8m0.at[exponent]; }
};

struct BlockNVFP4 {
    static constexpr int elements = 64;
    static constexpr Affine affine{.group = 16, .bits = 5, .zero = fp4_zero, .fp4 = true};
    std::uint8_t scales[4];
    std::uint8_t low[32];  ///< Nibbles in runs of 8.

    [[nodiscard]] ALWAYS_INLINE float scale(int group) const { return halved_e4m3.at[scales[group]]; }
};

static_assert(sizeof(BlockMXFP4) == 17 && sizeof(BlockNVFP4) == 36);

}  // namespace ggml_openvino::formats
