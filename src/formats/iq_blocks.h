#pragma once

// Blocks that hold indices into a codebook. A *point* is an entry of one: a byte for each of one, four or
// eight consecutive elements. `point(i)` is the index of the block's ith point.
//
// Below four bits, the scale of group g is `d * unit * (2 * step(g) + 1)`. IQ2 and IQ3 points are
// magnitudes, and `negative(i)` has all ones in the bytes of the ith eight elements that are negated.

#include <bit>
#include <cstdint>

#include "formats/blocks.h"
#include "formats/table.h"

namespace ggml_openvino::formats {

/// Written once, by `learn_codebooks`.
template <typename Point, unsigned Size>
struct Codebook : Table<Point, Size> {
    bool known;
};

/// The same, with each point also in 16 bits, so that a few vectors hold them all. A packed point has a field
/// for each element, which indexes `levels`. The even elements fill its low byte, and the odd ones the other.
template <typename Point, unsigned Size>
struct GridCodebook : Codebook<Point, Size> {
    static constexpr int field_bits = 16 / sizeof(Point);
    static constexpr int most_levels = sizeof(Point) == 8 ? 4 : 8;

    alignas(64) std::uint16_t packed[Size];
    std::int8_t levels[16];  ///< From the eighth on they come again, negated.
};

constexpr std::uint64_t bits_to_bytes(unsigned bits) {
    std::uint64_t bytes = 0;
    for (int i = 0; i < 8; ++i) {
        bytes |= (bits >> i & 1) * std::uint64_t{0xff} << 8 * i;
    }
    return bytes;
}

inline constexpr auto sign_masks = tabulate<256>(bits_to_bytes);

/// For seven signs. The eighth makes the number of negative elements even.
inline constexpr auto even_sign_masks =
    tabulate<128>(+[](unsigned bits) { return bits_to_bytes(bits | (std::popcount(bits) & 1) << 7); });

/// Four times seven signs, then a step.
struct SignsAndStep {
    std::uint16_t halves[2];

    [[nodiscard]] ALWAYS_INLINE std::uint64_t negative(int i) const {
        return even_sign_masks.at[(halves[0] | unsigned{halves[1]} << 16) >> 7 * i & 127];
    }
    [[nodiscard]] ALWAYS_INLINE int step() const { return halves[1] >> 12; }
};

/// Element i is `d` times a point, which is a signed byte.
struct BlockIQ4NL {
    static constexpr int elements = 32;
    static constexpr Affine affine{32, 8, 128};
    static inline Codebook<std::int8_t, 16> codebook;
    Half d;
    std::uint8_t low[16];  ///< Nibbles in runs of 16.
};

/// Eight groups as in `BlockIQ4NL`, each under `d * (scale - 32)`. A scale has 6 bits.
struct BlockIQ4XS {
    static constexpr int elements = 256;
    static constexpr Affine affine{32, 8, 128};
    static constexpr const auto& codebook = BlockIQ4NL::codebook;
    Half d;
    std::uint8_t scale_high[2];  ///< Bit pairs in order.
    std::uint8_t scale_low[4];   ///< Nibbles in order.
    std::uint8_t low[128];       ///< Nibbles in runs of 16.
};

struct BlockIQ3XXS {
    static constexpr int elements = 256;
    static constexpr Affine affine{32, 7, 64};
    static constexpr float unit = 0.25F;
    static inline GridCodebook<std::uint32_t, 256> codebook;
    Half d;
    std::uint8_t low[64];
    SignsAndStep groups[8];

    [[nodiscard]] ALWAYS_INLINE int point(int i) const { return low[i]; }
    [[nodiscard]] ALWAYS_INLINE std::uint64_t negative(int i) const { return groups[i / 4].negative(i % 4); }
    [[nodiscard]] ALWAYS_INLINE int step(int g) const { return groups[g].step(); }
};

/// Its magnitudes are odd and at most 15, so with a minimum the codes fit four bits.
struct BlockIQ3S {
    static constexpr int elements = 256;
    static constexpr Affine affine{32, 4, 0, true};
    static constexpr float unit = 1;
    static inline GridCodebook<std::uint32_t, 512> codebook;
    Half d;
    std::uint8_t low[64];
    std::uint8_t high[8];
    std::uint8_t signs[32];
    std::uint8_t steps[4];

    [[nodiscard]] ALWAYS_INLINE int point(int i) const { return low[i] | (high[i / 8] >> i % 8 & 1) << 8; }
    [[nodiscard]] ALWAYS_INLINE std::uint64_t negative(int i) const { return sign_masks.at[signs[i]]; }
    [[nodiscard]] ALWAYS_INLINE int step(int g) const { return steps[g / 2] >> g % 2 * 4 & 15; }
};

struct BlockIQ2XXS {
    static constexpr int elements = 256;
    static constexpr Affine affine{32, 7, 64};
    static constexpr float unit = 0.125F;
    static inline GridCodebook<std::uint64_t, 256> codebook;
    Half d;
    struct {
        std::uint8_t low[4];
        SignsAndStep rest;
    } groups[8];

    [[nodiscard]] ALWAYS_INLINE int point(int i) const { return groups[i / 4].low[i % 4]; }
    [[nodiscard]] ALWAYS_INLINE std::uint64_t negative(int i) const {
        return groups[i / 4].rest.negative(i % 4);
    }
    [[nodiscard]] ALWAYS_INLINE int step(int g) const { return groups[g].rest.step(); }
};

struct BlockIQ2XS {
    static constexpr int elements = 256;
    static constexpr Affine affine{16, 7, 64};
    static constexpr float unit = 0.125F;
    static inline GridCodebook<std::uint64_t, 512> codebook;
    Half d;
    std::uint16_t words[32];
    std::uint8_t steps[8];

    [[nodiscard]] ALWAYS_INLINE int point(int i) const { return words[i] & 511; }
    [[nodiscard]] ALWAYS_INLINE std::uint64_t negative(int i) const {
        return even_sign_masks.at[words[i] >> 9];
    }
    [[nodiscard]] ALWAYS_INLINE int step(int g) const { return steps[g / 2] >> g % 2 * 4 & 15; }
};

struct BlockIQ2S {
    static constexpr int elements = 256;
    static constexpr Affine affine{16, 7, 64};
    static constexpr float unit = 0.125F;
    static inline GridCodebook<std::uint64_t, 1024> codebook;
    Half d;
    std::uint8_t low[32];
    std::uint8_t signs[32];
    std::uint8_t high[8];
    std::uint8_t steps[8];

    [[nodiscard]] ALWAYS_INLINE int point(int i) const {
        return low[i] | (high[i / 4] >> i % 4 * 2 & 3) << 8;
    }
    [[nodiscard]] ALWAYS_INLINE std::uint64_t negative(int i) const { return sign_masks.at[signs[i]]; }
    [[nodiscard]] ALWAYS_INLINE int step(int g) const { return steps[g / 2] >> g % 2 * 4 & 15; }
};

/// A point's bytes are 0, 1 or 2, and an element is its scale times `8 * byte - 7`, or `8 * byte - 9` if its
/// point is `lowered`. Here a whole group is, or is not.
struct BlockIQ1S {
    static constexpr int elements = 256;
    static constexpr Affine affine{32, 2, 0, true};
    static constexpr float unit = 0.125F;
    static inline GridCodebook<std::uint64_t, 2048> codebook;
    Half d;
    std::uint8_t low[32];
    std::uint16_t high[8];

    [[nodiscard]] ALWAYS_INLINE int point(int i) const {
        return low[i] | (high[i / 4] >> i % 4 * 3 & 7) << 8;
    }
    [[nodiscard]] ALWAYS_INLINE bool lowered(int i) const { return high[i / 4] >> 15 != 0; }
    [[nodiscard]] ALWAYS_INLINE int step(int g) const { return high[g] >> 12 & 7; }
};

/// Elements as in `BlockIQ1S`. The top nibbles of `packed` make up `d`.
struct BlockIQ1M {
    static constexpr int elements = 256;
    static constexpr Affine affine{16, 4, 0, true};
    static constexpr float unit = 0.125F;
    static constexpr const auto& codebook = BlockIQ1S::codebook;
    std::uint8_t low[32];
    std::uint8_t high[16];
    std::uint16_t packed[4];

    [[nodiscard]] ALWAYS_INLINE int point(int i) const {
        return low[i] | (high[i / 2] >> i % 2 * 4 & 7) << 8;
    }
    [[nodiscard]] ALWAYS_INLINE bool lowered(int i) const { return (high[i / 2] >> i % 2 * 4 & 8) != 0; }
    [[nodiscard]] ALWAYS_INLINE int step(int g) const { return packed[g / 4] >> g % 4 * 3 & 7; }
    [[nodiscard]] ALWAYS_INLINE Half gather_d() const {
        return static_cast<Half>(packed[0] >> 12 | packed[1] >> 12 << 4 | packed[2] >> 12 << 8 |
                                 packed[3] >> 12 << 12);
    }
};

static_assert(sizeof(BlockIQ4NL) == 18 && sizeof(BlockIQ4XS) == 136);
static_assert(sizeof(BlockIQ3XXS) == 98 && sizeof(BlockIQ3S) == 110);
static_assert(sizeof(BlockIQ2XXS) == 66 && sizeof(BlockIQ2XS) == 74 && sizeof(BlockIQ2S) == 82);
static_assert(sizeof(BlockIQ1S) == 50 && sizeof(BlockIQ1M) == 56);

}  // namespace ggml_openvino::formats
