#pragma once

// Each kind of block, taken apart as its `affine` says.

#include <algorithm>
#include <array>
#include <cstring>

#include "formats/blocks.h"
#include "formats/fp4_blocks.h"
#include "formats/half.h"
#include "formats/iq_blocks.h"

namespace ggml_openvino::formats {

/// One block, taken apart. It starts as zeros.
template <typename Block>
struct Parts {
    std::array<std::uint8_t, Block::elements> codes;
    std::array<float, Block::elements / Block::affine.group> scales;
    std::array<float, Block::elements / Block::affine.group> minimums;
};

/// Adds fields of `Bits` bits, in runs of `Run`, to `to` from bit `shift` on.
template <int Bits, int Run, std::size_t Count>
void add_fields(const std::uint8_t (&from)[Count * Bits / 8], std::array<std::uint8_t, Count>& to,
                int shift = 0) {
    std::uint8_t* next = to.data();
    for (std::size_t first = 0; first < sizeof from; first += Run) {
        for (int bit = 0; bit < 8; bit += Bits) {
            for (int i = 0; i < Run; ++i) {
                *next++ |= static_cast<std::uint8_t>((from[first + i] >> bit & ((1 << Bits) - 1)) << shift);
            }
        }
    }
}

inline float times(Half d, int factor) {
    return to_float(d) * static_cast<float>(factor);
}

inline void take_apart(const BlockQ8& block, Parts<BlockQ8>& to) {
    std::ranges::transform(block.q, to.codes.begin(),
                           [](int q) { return static_cast<std::uint8_t>(q + 128); });
    to.scales = {to_float(block.d)};
}

inline void take_apart(const BlockQ4& block, Parts<BlockQ4>& to) {
    add_fields<4, 16>(block.low, to.codes);
    to.scales = {to_float(block.d)};
}

inline void take_apart(const BlockQ5& block, Parts<BlockQ5>& to) {
    add_fields<4, 16>(block.low, to.codes);
    add_fields<1, 1>(block.high, to.codes, 4);
    to.scales = {to_float(block.d)};
}

inline void take_apart(const BlockQ4Min& block, Parts<BlockQ4Min>& to) {
    add_fields<4, 16>(block.low, to.codes);
    to.scales = {to_float(block.d)};
    to.minimums = {to_float(block.m)};
}

inline void take_apart(const BlockQ5Min& block, Parts<BlockQ5Min>& to) {
    add_fields<4, 16>(block.low, to.codes);
    add_fields<1, 1>(block.high, to.codes, 4);
    to.scales = {to_float(block.d)};
    to.minimums = {to_float(block.m)};
}

inline void take_apart(const BlockQ1& block, Parts<BlockQ1>& to) {
    add_fields<1, 1>(block.bits, to.codes, 1);
    to.scales = {to_float(block.d)};
}

inline void take_apart(const BlockQ2& block, Parts<BlockQ2>& to) {
    add_fields<2, 1>(block.low, to.codes);
    to.scales = {to_float(block.d)};
}

inline void take_apart(const BlockTQ1& block, Parts<BlockTQ1>& to) {
    std::uint8_t* next = to.codes.data();
    const auto take_digits = [&](const auto& fractions, int digits) {
        for (int power = 1; digits > 0; --digits, power *= 3) {
            for (const int fraction : fractions) {
                *next++ = fraction * power % 256 * 3 / 256;
            }
        }
    };
    take_digits(block.first, 5);
    take_digits(block.middle, 5);
    take_digits(block.last, 4);
    to.scales = {to_float(block.d)};
}

inline void take_apart(const BlockTQ2& block, Parts<BlockTQ2>& to) {
    add_fields<2, 32>(block.low, to.codes);
    to.scales = {to_float(block.d)};
}

inline void take_apart(const BlockQ2K& block, Parts<BlockQ2K>& to) {
    add_fields<2, 32>(block.low, to.codes);
    for (int g = 0; g < 16; ++g) {
        to.scales[g] = times(block.d, block.packed[g] & 15);
        to.minimums[g] = -times(block.dmin, block.packed[g] >> 4);
    }
}

/// Scales of 6 bits, less 32.
template <int LowRun, int HighRun, typename Block>
void take_signed_scales(const Block& block, Parts<Block>& to) {
    std::array<std::uint8_t, 2 * sizeof(Block::scale_low)> scales{};
    add_fields<4, LowRun>(block.scale_low, scales);
    add_fields<2, HighRun>(block.scale_high, scales, 4);
    std::ranges::transform(scales, to.scales.begin(), [&](int scale) { return times(block.d, scale - 32); });
}

inline void take_apart(const BlockQ3K& block, Parts<BlockQ3K>& to) {
    add_fields<2, 32>(block.low, to.codes);
    add_fields<1, 32>(block.high, to.codes, 2);
    take_signed_scales<8, 4>(block, to);
}

template <typename Block>
void take_six_bit_factors(const Block& block, Parts<Block>& to) {
    for (int g = 0; g < 4; ++g) {
        const std::uint8_t* packed = block.packed + g;
        to.scales[g] = times(block.d, packed[0] & 63);
        to.scales[g + 4] = times(block.d, (packed[8] & 15) | packed[0] >> 6 << 4);
        to.minimums[g] = -times(block.dmin, packed[4] & 63);
        to.minimums[g + 4] = -times(block.dmin, packed[8] >> 4 | packed[4] >> 6 << 4);
    }
}

inline void take_apart(const BlockQ4K& block, Parts<BlockQ4K>& to) {
    add_fields<4, 32>(block.low, to.codes);
    take_six_bit_factors(block, to);
}

inline void take_apart(const BlockQ5K& block, Parts<BlockQ5K>& to) {
    add_fields<4, 32>(block.low, to.codes);
    add_fields<1, 32>(block.high, to.codes, 4);
    take_six_bit_factors(block, to);
}

inline void take_apart(const BlockQ6K& block, Parts<BlockQ6K>& to) {
    add_fields<4, 64>(block.low, to.codes);
    add_fields<2, 32>(block.high, to.codes, 4);
    std::ranges::transform(block.scale, to.scales.begin(), [&](int scale) { return times(block.d, scale); });
}

template <int Run, typename Block>
void take_fp4(const Block& block, Parts<Block>& to) {
    add_fields<4, Run>(block.low, to.codes);
    std::ranges::transform(to.codes, to.codes.begin(), [](int bits) { return fp4_codes.at[bits]; });
    for (std::size_t g = 0; g < to.scales.size(); ++g) {
        to.scales[g] = block.scale(g);
    }
}

inline void take_apart(const BlockMXFP4& block, Parts<BlockMXFP4>& to) {
    take_fp4<16>(block, to);
}

inline void take_apart(const BlockNVFP4& block, Parts<BlockNVFP4>& to) {
    take_fp4<8>(block, to);
}

template <typename Block>
void take_iq4_codes(const Block& block, Parts<Block>& to) {
    add_fields<4, 16>(block.low, to.codes);
    std::ranges::transform(to.codes, to.codes.begin(), [](int i) { return Block::codebook.at[i] + 128; });
}

inline void take_apart(const BlockIQ4NL& block, Parts<BlockIQ4NL>& to) {
    take_iq4_codes(block, to);
    to.scales = {to_float(block.d)};
}

inline void take_apart(const BlockIQ4XS& block, Parts<BlockIQ4XS>& to) {
    take_iq4_codes(block, to);
    take_signed_scales<1, 1>(block, to);
}

constexpr std::uint64_t each_byte = 0x0101010101010101;

/// The ith eight codes are `finish(i, bytes)`, where `bytes` come from their points.
template <typename Block, typename Finish>
void take_points(const Block& block, Parts<Block>& to, const Finish& finish) {
    const auto point = [&](int i) -> std::uint64_t { return Block::codebook.at[block.point(i)]; };
    for (int i = 0; i < Block::elements / 8; ++i) {
        const std::uint64_t codes =
            finish(i, sizeof *Block::codebook.at == 8 ? point(i) : point(2 * i) | point(2 * i + 1) << 32);
        std::memcpy(&to.codes[8 * i], &codes, sizeof codes);
    }
}

/// Each group's scale is `unit * d * (2 * step + 1)`.
template <typename Block>
void take_steps(const Block& block, Half d, float unit, Parts<Block>& to) {
    for (std::size_t g = 0; g < to.scales.size(); ++g) {
        to.scales[g] = unit * times(d, 2 * block.step(g) + 1);
    }
}

/// `zero` plus or minus each of eight magnitudes, none of which exceeds it.
constexpr std::uint64_t with_signs(std::uint64_t magnitudes, std::uint64_t negative, int zero) {
    return zero * each_byte + (magnitudes & ~negative) - (magnitudes & negative);
}

template <typename Block>
    requires requires(Block block) { block.negative(0); }
void take_apart(const Block& block, Parts<Block>& to) {
    take_points(block, to, [&](int i, std::uint64_t bytes) {
        return with_signs(bytes, block.negative(i), Block::affine.zero);
    });
    take_steps(block, block.d, Block::unit, to);
}

/// An odd number from -15 to 15 is `2 * (code - 7.5)`.
inline void take_apart(const BlockIQ3S& block, Parts<BlockIQ3S>& to) {
    take_points(block, to,
                [&](int i, std::uint64_t bytes) { return with_signs(bytes, block.negative(i), 15) / 2; });
    take_steps(block, block.d, 2 * BlockIQ3S::unit, to);
    std::ranges::transform(to.scales, to.minimums.begin(), [](float scale) { return -7.5F * scale; });
}

inline void take_apart(const BlockIQ1S& block, Parts<BlockIQ1S>& to) {
    take_points(block, to, [](int /*i*/, std::uint64_t bytes) { return bytes; });
    take_steps(block, block.d, 8 * BlockIQ1S::unit, to);
    for (int g = 0; g < 8; ++g) {
        to.minimums[g] = (block.lowered(4 * g) ? -9 / 8.0F : -7 / 8.0F) * to.scales[g];
    }
}

/// Half a group may be lowered, so that has to be in the codes: an element is `2 * (code - 4.5)`.
inline void take_apart(const BlockIQ1M& block, Parts<BlockIQ1M>& to) {
    take_points(block, to,
                [&](int i, std::uint64_t bytes) { return 4 * bytes + (block.lowered(i) ? 0 : each_byte); });
    take_steps(block, block.gather_d(), 2 * BlockIQ1M::unit, to);
    std::ranges::transform(to.scales, to.minimums.begin(), [](float scale) { return -4.5F * scale; });
}

template <typename Block>
void split_blocks(const std::byte* blocks, std::int64_t count, std::uint8_t* codes, float* scales,
                  float* minimums) {
    for (std::int64_t b = 0; b < count / Block::elements; ++b) {
        Block block;
        std::memcpy(&block, blocks + b * sizeof block, sizeof block);
        Parts<Block> parts{};
        take_apart(block, parts);
        codes = std::ranges::copy(parts.codes, codes).out;
        scales = std::ranges::copy(parts.scales, scales).out;
        if (Block::affine.has_minimum) {
            minimums = std::ranges::copy(parts.minimums, minimums).out;
        }
    }
}

}  // namespace ggml_openvino::formats
