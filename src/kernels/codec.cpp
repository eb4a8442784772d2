#include "kernels/codec.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/error.h"
#include "kernels/blocks.h"

namespace ggml_openvino::kernels {
namespace {

constexpr std::uint32_t f32_infinity = 0x7f800000;

float widen(Half half) {
    const auto bits = static_cast<std::uint32_t>(half);
    const std::uint32_t magnitude = bits & 0x7fff;
    float value = 0;
    if (magnitude < 0x400) {
        value = static_cast<float>(magnitude) * 0x1p-24F;
    } else if (magnitude < 0x7c00) {
        value = std::bit_cast<float>((magnitude << 13) + ((127 - 15) << 23));
    } else {
        value = std::bit_cast<float>((magnitude << 13) | f32_infinity);
    }
    return std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) | (bits & 0x8000) << 16);
}

/// Drops the low `count` bits, rounding to nearest and ties to even.
std::uint32_t shift_rounding(std::uint32_t bits, int count) {
    return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

Half to_half(float value) {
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

/// The element of greatest magnitude, and the first of them.
float extreme(const float* x, std::int64_t count) {
    float found = 0;
    for (std::int64_t i = 0; i < count; ++i) {
        found = std::abs(x[i]) > std::abs(found) ? x[i] : found;
    }
    return found;
}

/// What takes a block's largest magnitude to 127, unless that would overflow.
float code_factor(float largest) {
    return largest > 0x1p-120F ? 127 / largest : 0;
}

float inverse(float d) {
    return d != 0 ? 1 / d : 0;
}

int nibble(const std::uint8_t* bytes, int count, int i) {
    return i < count ? bytes[i] & 15 : bytes[i - count] >> 4;
}

float element(float value, int /*i*/) {
    return value;
}

float element(std::int32_t value, int /*i*/) {
    return static_cast<float>(value);
}

float element(Half value, int /*i*/) {
    return widen(value);
}

float element(Bfloat value, int /*i*/) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(value) << 16);
}

float element(const BlockQ8& block, int i) {
    return widen(block.d) * static_cast<float>(block.q[i]);
}

float element(const BlockQ4& block, int i) {
    return widen(block.d) * static_cast<float>(nibble(block.low, 16, i) - 8);
}

float element(const BlockQ5& block, int i) {
    const int q = nibble(block.low, 16, i) | (block.high[i / 8] >> i % 8 & 1) << 4;
    return widen(block.d) * static_cast<float>(q - 16);
}

template <typename Block>
float element_with_minimum(const Block& block, int i, int high) {
    const std::uint8_t* packed = block.packed + i / 32 % 4;
    const int scale = i < 128 ? packed[0] & 63 : (packed[8] & 15) | packed[0] >> 6 << 4;
    const int min = i < 128 ? packed[4] & 63 : packed[8] >> 4 | packed[4] >> 6 << 4;
    const int q = nibble(block.low + i / 64 * 32, 32, i % 64) | high << 4;
    return widen(block.d) * static_cast<float>(scale) * static_cast<float>(q) -
           widen(block.dmin) * static_cast<float>(min);
}

float element(const BlockQ4K& block, int i) {
    return element_with_minimum(block, i, 0);
}

float element(const BlockQ5K& block, int i) {
    return element_with_minimum(block, i, block.high[i % 32] >> i / 32 & 1);
}

float element(const BlockQ6K& block, int i) {
    const int high = block.high[i / 128 * 32 + i % 32] >> (i / 32 % 4 * 2) & 3;
    const int q = nibble(block.low + i / 128 * 64, 64, i % 128) | high << 4;
    return widen(block.d) * static_cast<float>(block.scale[i / 16]) * static_cast<float>(q - 32);
}

void pack(const float* x, float& to) {
    to = *x;
}

void pack(const float* x, std::int32_t& to) {
    // What does not fit becomes what x86 makes of it.
    to = std::abs(*x) < 0x1p31F ? static_cast<std::int32_t>(*x) : std::numeric_limits<std::int32_t>::min();
}

void pack(const float* x, Half& to) {
    to = to_half(*x);
}

void pack(const float* x, Bfloat& to) {
    const auto bits = std::bit_cast<std::uint32_t>(*x);
    to = static_cast<Bfloat>(std::isnan(*x) ? bits >> 16 | 0x40 : shift_rounding(bits, 16));
}

/// Rounds as ggml's vector code for x86 does, which differs from its scalar code on ties.
void pack(const float* x, BlockQ8& to) {
    const float largest = std::abs(extreme(x, 32));
    const float factor = code_factor(largest);
    to.d = to_half(largest / 127);
    for (int i = 0; i < 32; ++i) {
        to.q[i] = static_cast<std::int8_t>(std::lrint(x[i] * factor));
    }
}

/// Fills `d` and `low` so that the extreme element gets code 0, and returns the codes.
template <int Zero, typename Block>
std::array<int, 32> pack_nibbles(const float* x, Block& to) {
    const float d = extreme(x, 32) / -Zero;
    const float factor = inverse(d);
    std::array<int, 32> q{};
    for (int i = 0; i < 32; ++i) {
        const float code = x[i] * factor + (Zero + 0.5F);
        q[i] = code >= 0 && code < 4 * Zero ? std::min(static_cast<int>(code), 2 * Zero - 1) : 0;
    }
    to.d = to_half(d);
    for (int i = 0; i < 16; ++i) {
        to.low[i] = static_cast<std::uint8_t>((q[i] & 15) | q[i + 16] << 4);
    }
    return q;
}

void pack(const float* x, BlockQ4& to) {
    pack_nibbles<8>(x, to);
}

void pack(const float* x, BlockQ5& to) {
    const std::array<int, 32> q = pack_nibbles<16>(x, to);
    for (int i = 0; i < 32; ++i) {
        to.high[i / 8] |= static_cast<std::uint8_t>(q[i] >> 4 << i % 8);
    }
}

template <typename Block>
constexpr int elements_of = 1;

template <typename Block>
    requires std::is_class_v<Block>
constexpr int elements_of<Block> = Block::elements;

template <typename Block>
void decode_blocks(const Run& from, float* to, std::int64_t count) {
    for (std::int64_t b = 0; b < count / elements_of<Block>; ++b) {
        Block block;
        std::memcpy(&block, from.data + b * from.stride, sizeof block);
        for (int i = 0; i < elements_of<Block>; ++i) {
            *to++ = element(block, i);
        }
    }
}

template <typename Block>
void encode_blocks(const float* from, const Run& to, std::int64_t count) {
    for (std::int64_t b = 0; b < count / elements_of<Block>; ++b) {
        Block block{};
        pack(from + b * elements_of<Block>, block);
        std::memcpy(to.data + b * to.stride, &block, sizeof block);
    }
}

}  // namespace

void decode(const Run& from, float* to, std::int64_t count) {
    switch (from.format) {
        case Format::f32:
            return decode_blocks<float>(from, to, count);
        case Format::f16:
            return decode_blocks<Half>(from, to, count);
        case Format::bf16:
            return decode_blocks<Bfloat>(from, to, count);
        case Format::i32:
            return decode_blocks<std::int32_t>(from, to, count);
        case Format::q8_0:
            return decode_blocks<BlockQ8>(from, to, count);
        case Format::q4_0:
            return decode_blocks<BlockQ4>(from, to, count);
        case Format::q5_0:
            return decode_blocks<BlockQ5>(from, to, count);
        case Format::q4_k:
            return decode_blocks<BlockQ4K>(from, to, count);
        case Format::q5_k:
            return decode_blocks<BlockQ5K>(from, to, count);
        case Format::q6_k:
            return decode_blocks<BlockQ6K>(from, to, count);
        default:
            throw Error("cannot read {} as f32", info(from.format).name);
    }
}

void encode(const float* from, const Run& to, std::int64_t count) {
    switch (to.format) {
        case Format::f32:
            return encode_blocks<float>(from, to, count);
        case Format::f16:
            return encode_blocks<Half>(from, to, count);
        case Format::bf16:
            return encode_blocks<Bfloat>(from, to, count);
        case Format::i32:
            return encode_blocks<std::int32_t>(from, to, count);
        case Format::q8_0:
            return encode_blocks<BlockQ8>(from, to, count);
        case Format::q4_0:
            return encode_blocks<BlockQ4>(from, to, count);
        case Format::q5_0:
            return encode_blocks<BlockQ5>(from, to, count);
        default:
            throw Error("cannot write f32 as {}", info(to.format).name);
    }
}

void round_for(Format weights, float* values, std::int64_t count) {
    const std::int64_t block = info(weights).block_elements;
    if (block == 1) {
        return;
    }
    for (float* x = values; x < values + count; x += block) {
        const float largest = std::abs(extreme(x, block));
        const float factor = code_factor(largest);
        for (std::int64_t i = 0; i < block; ++i) {
            x[i] = std::nearbyint(x[i] * factor) * (largest / 127);
        }
    }
}

}  // namespace ggml_openvino::kernels
