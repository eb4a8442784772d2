// A decoder for every format, and an encoder for each that a KV cache can have. For finite numbers, the
// encoders give ggml's very bits.

#include "formats/codec.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstring>
#include <limits>

#include "base/error.h"
#include "formats/affine.h"
#include "formats/blocks.h"
#include "formats/half.h"
#include "formats/iq_blocks.h"

namespace ggml_openvino::formats {
namespace {

/// The element of greatest magnitude, and the first of them. A NaN counts as the greatest, so that it reaches
/// the block's scale.
float extreme(const float* x, std::int64_t count) {
    float found = 0;
    for (std::int64_t i = 0; i < count; ++i) {
        found = std::abs(x[i]) > std::abs(found) || std::isnan(x[i]) ? x[i] : found;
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

float element(float value) {
    return value;
}

float element(std::int32_t value) {
    return static_cast<float>(value);
}

float element(Half value) {
    return to_float(value);
}

float element(Bfloat value) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(value) << 16);
}

/// An E4M3 number has the bits of a half that is 256 times smaller, less the top bit of its exponent.
float element(Fp8 value) {
    const auto bits = static_cast<unsigned>(value);
    const unsigned magnitude = (bits & 0x7f) == 0x7f ? 0x7e00 : (bits & 0x7f) << 7;
    return to_float(static_cast<Half>((bits & 0x80) << 8 | magnitude)) * 256;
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

/// What is too large becomes the largest number, 448.
void pack(const float* x, Fp8& to) {
    const float magnitude = std::min(std::abs(*x), 448.0F);
    std::uint32_t bits = 0x7f;
    if (magnitude < 0x1p-6F) {
        bits = static_cast<std::uint32_t>(std::lrint(magnitude * 0x1p9F));
    } else if (!std::isnan(*x)) {
        bits = shift_rounding(std::bit_cast<std::uint32_t>(magnitude) - ((127 - 7) << 23), 20);
    }
    to = static_cast<Fp8>(std::signbit(*x) && !std::isnan(*x) ? bits | 0x80 : bits);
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

/// Fills `low`, and `high` if the block has it, with `code(x[i])`.
template <typename Block, typename Code>
void pack_codes(const float* x, Block& to, const Code& code) {
    for (int i = 0; i < 32; ++i) {
        const int q = code(x[i]);
        to.low[i % 16] |= static_cast<std::uint8_t>((q & 15) << i / 16 * 4);
        if constexpr (requires { to.high; }) {
            to.high[i / 8] |= static_cast<std::uint8_t>(q >> 4 << i % 8);
        }
    }
}

/// Rounds down to a code. What is far from any, as when a scale's inverse overflows, becomes 0.
template <typename Block>
int truncate(float code) {
    constexpr int codes = 1 << Block::affine.bits;
    return code >= 0 && code < 2 * codes ? std::min(static_cast<int>(code), codes - 1) : 0;
}

/// The extreme element gets code 0.
template <typename Block>
    requires std::same_as<Block, BlockQ4> || std::same_as<Block, BlockQ5>
void pack(const float* x, Block& to) {
    constexpr int zero = Block::affine.zero;
    const float d = extreme(x, 32) / -zero;
    const float factor = inverse(d);
    to.d = to_half(d);
    pack_codes(x, to, [&](float value) { return truncate<Block>(value * factor + (zero + 0.5F)); });
}

/// The codes span the elements, from the least to the greatest.
template <typename Block>
    requires std::same_as<Block, BlockQ4Min> || std::same_as<Block, BlockQ5Min>
void pack(const float* x, Block& to) {
    const float peak = extreme(x, 32);
    const float least = std::isnan(peak) ? peak : *std::min_element(x, x + 32);
    const float d = (*std::max_element(x, x + 32) - least) / ((1 << Block::affine.bits) - 1);
    const float factor = inverse(d);
    to.d = to_half(d);
    to.m = to_half(least);
    pack_codes(x, to, [&](float value) { return truncate<Block>((value - least) * factor + 0.5F); });
}

/// The index of the nearest of the points, which ascend. A tie goes up.
int nearest_point(float value) {
    const auto& points = BlockIQ4NL::codebook.at;
    const auto* above = std::upper_bound(std::begin(points) + 1, std::end(points) - 1, value);
    return static_cast<int>(above - points) - static_cast<int>(value - above[-1] < above[0] - value);
}

/// The extreme element gets the first point. `d` is then fitted by least squares, weighted by the squares of
/// the elements.
void pack(const float* x, BlockIQ4NL& to) {
    const auto& points = BlockIQ4NL::codebook.at;
    const float peak = extreme(x, 32);
    if (std::abs(peak) < 1e-15F) {
        return;
    }
    const float factor = inverse(peak / points[0]);
    float along = 0;
    float norm = 0;
    pack_codes(x, to, [&](float value) {
        const int index = nearest_point(value * factor);
        const float weighted = value * value * points[index];
        along += weighted * value;
        norm += weighted * points[index];
        return index;
    });
    to.d = to_half(norm != 0 ? along / norm : 0);
}

template <typename Block>
constexpr int elements_of = 1;

template <typename Block>
    requires std::is_class_v<Block>
constexpr int elements_of<Block> = Block::elements;

template <typename Scalar>
void decode_scalars(const Run& from, float* to, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) {
        Scalar scalar;
        std::memcpy(&scalar, from.data + i * from.stride, sizeof scalar);
        to[i] = element(scalar);
    }
}

void decode_blocks(const Run& from, float* to, std::int64_t count) {
    const Affine& form = affine(from.format);
    const std::int64_t size = info(from.format).block_elements;
    std::array<std::uint8_t, largest_block> codes{};
    std::array<float, largest_block / 16> scales{};
    std::array<float, largest_block / 16> minimums{};
    for (std::int64_t b = 0; b < count / size; ++b) {
        split(from.format, from.data + b * from.stride, size, codes.data(), scales.data(), minimums.data());
        for (std::int64_t g = 0; g < size / form.group; ++g) {
            for (std::int64_t i = g * form.group; i < (g + 1) * form.group; ++i) {
                const float scaled = scales[g] * static_cast<float>(codes[i] - form.zero);
                *to++ = form.has_minimum ? scaled + minimums[g] : scaled;
            }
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
            return decode_scalars<float>(from, to, count);
        case Format::f16:
            return decode_scalars<Half>(from, to, count);
        case Format::bf16:
            return decode_scalars<Bfloat>(from, to, count);
        case Format::f8_e4m3:
            return decode_scalars<Fp8>(from, to, count);
        case Format::i32:
            return decode_scalars<std::int32_t>(from, to, count);
        case Format::i64:
            throw Error("cannot read {} as f32", info(from.format).name);
        default:
            return decode_blocks(from, to, count);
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
        case Format::f8_e4m3:
            return encode_blocks<Fp8>(from, to, count);
        case Format::i32:
            return encode_blocks<std::int32_t>(from, to, count);
        case Format::q8_0:
            return encode_blocks<BlockQ8>(from, to, count);
        case Format::q4_0:
            return encode_blocks<BlockQ4>(from, to, count);
        case Format::q5_0:
            return encode_blocks<BlockQ5>(from, to, count);
        case Format::q4_1:
            return encode_blocks<BlockQ4Min>(from, to, count);
        case Format::q5_1:
            return encode_blocks<BlockQ5Min>(from, to, count);
        case Format::iq4_nl:
            return encode_blocks<BlockIQ4NL>(from, to, count);
        default:
            throw Error("cannot write f32 as {}", info(to.format).name);
    }
}

void round_for(Format weights, float* values, std::int64_t count) {
    for (std::int64_t i = 0; weights == Format::bf16 && i < count; ++i) {
        Bfloat rounded{};
        pack(values + i, rounded);
        values[i] = element(rounded);
    }
    if (info(weights).block_elements == 1) {
        return;
    }
    const std::int64_t block = info(weights).block_elements == largest_block ? largest_block : 32;
    for (float* x = values; x < values + count; x += block) {
        const float largest = std::abs(extreme(x, block));
        const float factor = code_factor(largest);
        for (std::int64_t i = 0; i < block; ++i) {
            x[i] = std::nearbyint(x[i] * factor) * (largest / 127);
        }
    }
}

}  // namespace ggml_openvino::formats
