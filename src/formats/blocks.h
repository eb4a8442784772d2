#pragma once

// GGUF's storage units. Each `Half` is an IEEE binary16.
//
// Fields narrower than a byte lie *in runs of* n: n bytes hold n elements in their lowest fields, the next n
// in the fields above, and so on. Fields *in order* are in runs of 1.

#include <cstdint>

#include "formats/affine.h"

/// simd/ may call a function from outside only if no copy of it is left for the linker to share.
#define ALWAYS_INLINE [[gnu::always_inline]] inline

namespace ggml_openvino::formats {

constexpr int largest_block = 256;

enum class Half : std::uint16_t {};

/// The upper 16 bits of an f32.
enum class Bfloat : std::uint16_t {};

/// A sign, 4 bits of exponent and 3 of mantissa. It has no infinity, and all ones after the sign are its NaN.
enum class Fp8 : std::uint8_t {};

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

/// Element i is `d * q + m`, with q as in `BlockQ4`.
struct BlockQ4Min {
    static constexpr int elements = 32;
    static constexpr Affine affine{32, 4, 0, true};
    Half d;
    Half m;
    std::uint8_t low[16];
};

/// Element i is `d * q + m`, with q as in `BlockQ5`.
struct BlockQ5Min {
    static constexpr int elements = 32;
    static constexpr Affine affine{32, 5, 0, true};
    Half d;
    Half m;
    std::uint8_t high[4];
    std::uint8_t low[16];
};

/// Element i is `d` if bit i is set, and otherwise `-d`. Its code is twice the bit.
struct BlockQ1 {
    static constexpr int elements = 128;
    static constexpr Affine affine{128, 2, 1};
    Half d;
    std::uint8_t bits[16];
};

/// Element i is `d * (q - 1)`.
struct BlockQ2 {
    static constexpr int elements = 64;
    static constexpr Affine affine{64, 2, 1};
    Half d;
    std::uint8_t low[16];  ///< Bit pairs in order.
};

/// Element i is `d * (q - 1)`. Each byte is a fraction of 256, whose first digits in base 3 are its fields:
/// five of them, or four in `last`. Each array is one run.
struct BlockTQ1 {
    static constexpr int elements = 256;
    static constexpr Affine affine{256, 2, 1};
    std::uint8_t first[32];
    std::uint8_t middle[16];
    std::uint8_t last[4];
    Half d;
};

/// Element i is `d * (q - 1)`.
struct BlockTQ2 {
    static constexpr int elements = 256;
    static constexpr Affine affine{256, 2, 1};
    std::uint8_t low[64];  ///< Bit pairs in runs of 32.
    Half d;
};

/// Sixteen groups of 16. An element of group g is `d * scale[g] * q - dmin * min[g]`.
struct BlockQ2K {
    static constexpr int elements = 256;
    static constexpr Affine affine{16, 2, 0, true};
    std::uint8_t packed[16];  ///< Each group's scale in the low nibble, and its minimum in the high one.
    std::uint8_t low[64];     ///< Bit pairs in runs of 32.
    Half d;
    Half dmin;
};

/// Element i is `d * (scale[i / 16] - 32) * (q - 4)`. A scale has 6 bits.
struct BlockQ3K {
    static constexpr int elements = 256;
    static constexpr Affine affine{16, 3, 4};
    std::uint8_t high[32];       ///< Bits in runs of 32.
    std::uint8_t low[64];        ///< Bit pairs in runs of 32.
    std::uint8_t scale_low[8];   ///< Nibbles in runs of 8.
    std::uint8_t scale_high[4];  ///< Bit pairs in runs of 4.
    Half d;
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
static_assert(sizeof(BlockQ4Min) == 20 && sizeof(BlockQ5Min) == 24);
static_assert(sizeof(BlockQ1) == 18 && sizeof(BlockQ2) == 18);
static_assert(sizeof(BlockTQ1) == 54 && sizeof(BlockTQ2) == 66);
static_assert(sizeof(BlockQ2K) == 84 && sizeof(BlockQ3K) == 110);
static_assert(sizeof(BlockQ4K) == 144 && sizeof(BlockQ5K) == 176 && sizeof(BlockQ6K) == 210);

}  // namespace ggml_openvino::formats
