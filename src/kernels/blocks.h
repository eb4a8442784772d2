#pragma once

#include <cstdint>

#include "kernels/affine.h"

/// GGUF's storage units. Each `Half` is an IEEE binary16.
namespace ggml_openvino::kernels {

constexpr int largest_block = 256;

enum class Half : std::uint16_t {};

/// The upper 16 bits of an f32.
enum class Bfloat : std::uint16_t {};

/// Element i is `d * q[i]`.
struct BlockQ8 {
    static constexpr int elements = 32;
    static constexpr Affine affine{32, 8, 128};
    Half d;
    std::int8_t q[32];
};

/// Element i is `d * (q - 8)`. Byte i holds q of element i in its low nibble and of i + 16 in its high one.
struct BlockQ4 {
    static constexpr int elements = 32;
    static constexpr Affine affine{32, 4, 8};
    Half d;
    std::uint8_t low[16];
};

/// Element i is `d * (q - 16)`: nibbles as in `BlockQ4`, under bit i of `high`.
struct BlockQ5 {
    static constexpr int elements = 32;
    static constexpr Affine affine{32, 5, 16};
    Half d;
    std::uint8_t high[4];
    std::uint8_t low[16];
};

/// Eight groups of 32. An element of group g is `d * scale[g] * q - dmin * min[g]`. Each 32 bytes of `low`
/// hold an even group in their low nibbles and the next in their high ones.
///
/// Scales and minimums have 6 bits. For g < 4 they are the low bits of `packed[g]` and `packed[g + 4]`. For
/// group g + 4 they are the two nibbles of `packed[g + 8]`, under the top bits of those same two bytes.
struct BlockQ4K {
    static constexpr int elements = 256;
    static constexpr Affine affine{32, 4, 0, true};
    Half d;
    Half dmin;
    std::uint8_t packed[12];
    std::uint8_t low[128];
};

/// `BlockQ4K` with a fifth bit: for element i of group g, bit g of `high[i]`.
struct BlockQ5K {
    static constexpr int elements = 256;
    static constexpr Affine affine{32, 5, 0, true};
    Half d;
    Half dmin;
    std::uint8_t packed[12];
    std::uint8_t high[32];
    std::uint8_t low[128];
};

/// Element i is `d * scale[i / 16] * (q - 32)`. Each half of the block has 64 bytes of `low`, whose low
/// nibbles come first, and 32 bytes of `high`, whose bit pairs serve 32 elements each.
struct BlockQ6K {
    static constexpr int elements = 256;
    static constexpr Affine affine{16, 6, 32};
    std::uint8_t low[128];
    std::uint8_t high[64];
    std::int8_t scale[16];
    Half d;
};

static_assert(sizeof(BlockQ8) == 34 && sizeof(BlockQ4) == 18 && sizeof(BlockQ5) == 22);
static_assert(sizeof(BlockQ4K) == 144 && sizeof(BlockQ5K) == 176 && sizeof(BlockQ6K) == 210);

}  // namespace ggml_openvino::kernels
