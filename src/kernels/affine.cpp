#include "kernels/affine.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/error.h"
#include "kernels/blocks.h"
#include "kernels/half.h"

namespace ggml_openvino::kernels {
namespace {

/// One block, taken apart. It starts as zeros.
template <typename Block>
struct Parts {
    std::array<std::uint8_t, Block::elements> codes;
    std::array<float, Block::elements / Block::affine.group> scales;
    std::array<float, Block::elements / Block::affine.group> minimums;
};

/// Adds the fields of a packed array to `to`, from bit `shift` on.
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

float times(Half d, int factor) {
    return to_float(d) * static_cast<float>(factor);
}

void take_apart(const BlockQ8& block, Parts<BlockQ8>& to) {
    std::ranges::transform(block.q, to.codes.begin(),
                           [](int q) { return static_cast<std::uint8_t>(q + 128); });
    to.scales = {to_float(block.d)};
}

void take_apart(const BlockQ4& block, Parts<BlockQ4>& to) {
    add_fields<4, 16>(block.low, to.codes);
    to.scales = {to_float(block.d)};
}

void take_apart(const BlockQ5& block, Parts<BlockQ5>& to) {
    add_fields<4, 16>(block.low, to.codes);
    add_fields<1, 1>(block.high, to.codes, 4);
    to.scales = {to_float(block.d)};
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

void take_apart(const BlockQ4K& block, Parts<BlockQ4K>& to) {
    add_fields<4, 32>(block.low, to.codes);
    take_six_bit_factors(block, to);
}

void take_apart(const BlockQ5K& block, Parts<BlockQ5K>& to) {
    add_fields<4, 32>(block.low, to.codes);
    add_fields<1, 32>(block.high, to.codes, 4);
    take_six_bit_factors(block, to);
}

void take_apart(const BlockQ6K& block, Parts<BlockQ6K>& to) {
    add_fields<4, 64>(block.low, to.codes);
    add_fields<2, 32>(block.high, to.codes, 4);
    std::ranges::transform(block.scale, to.scales.begin(), [&](int scale) { return times(block.d, scale); });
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

struct Layout {
    const Affine* affine;
    decltype(&split_blocks<BlockQ8>) split;
};

template <typename Block>
constexpr Layout layout_of{&Block::affine, split_blocks<Block>};

Layout layout(Format format) {
    switch (format) {
        case Format::q8_0:
            return layout_of<BlockQ8>;
        case Format::q4_0:
            return layout_of<BlockQ4>;
        case Format::q5_0:
            return layout_of<BlockQ5>;
        case Format::q4_k:
            return layout_of<BlockQ4K>;
        case Format::q5_k:
            return layout_of<BlockQ5K>;
        case Format::q6_k:
            return layout_of<BlockQ6K>;
        default:
            throw Error("{} is not a quantized format", info(format).name);
    }
}

}  // namespace

const Affine& affine(Format format) {
    return *layout(format).affine;
}

void split(Format format, const std::byte* blocks, std::int64_t count, std::uint8_t* codes, float* scales,
           float* minimums) {
    layout(format).split(blocks, count, codes, scales, minimums);
}

}  // namespace ggml_openvino::kernels
