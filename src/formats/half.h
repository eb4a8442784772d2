#pragma once

// IEEE binary16 in plain C++.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "formats/blocks.h"

namespace ggml_openvino::formats {

inline float to_float(Half half) {
    const auto bits = static_cast<std::uint32_t>(half);
    const std::uint32_t magnitude = bits & 0x7fff;
    float value = 0;
    if (magnitude < 0x400) {
        value = static_cast<float>(magnitude) * 0x1p-24F;
    } else if (magnitude < 0x7c00) {
        value = std::bit_cast<float>((magnitude << 13) + ((127 - 15) << 23));
    } else {
        value = std::bit_cast<float>((magnitude << 13) | 0x7f800000);
    }
    return std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) | (bits & 0x8000) << 16);
}

/// Drops the low `count` bits, rounding to nearest and ties to even.
inline std::uint32_t shift_rounding(std::uint32_t bits, int count) {
    return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

inline Half to_half(float value) {
    const std::uint32_t sign = std::bit_cast<std::uint32_t>(value) >> 16 & 0x8000;
    const float magnitude = std::abs(value);
    std::uint32_t bits = 0x7e00;
    if (magnitude < 0x1p-14F) {
        // The last place of 0.5 is worth that of a subnormal half, so the addition does the rounding.
        bits = std::bit_cast<std::uint32_t>(magnitude + 0.5F) & 0x7ff;
    } else if (!std::isnan(value)) {
        bits = shift_rounding(std::bit_cast<std::uint32_t>(magnitude) - ((127 - 15) << 23), 13);
        bits = std::min(bits, 0x7c00U);
    }
    return static_cast<Half>(sign | bits);
}

}  // namespace ggml_openvino::formats
