// Makes blocks that name each point of a codebook in turn, and reads the points off what the host decodes.

#include "formats/codebooks.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <functional>
#include <span>
#include <vector>

#include "formats/half.h"
#include "formats/iq_blocks.h"

namespace ggml_openvino::formats {
namespace {

// Each of these makes `index` the ith point of a block that started as zeros.

void set_point(BlockIQ4NL& block, int i, int index) {
    block.low[i] = index;
}

void set_point(BlockIQ3XXS& block, int i, int index) {
    block.low[i] = index;
}

void set_point(BlockIQ3S& block, int i, int index) {
    block.low[i] = index % 256;
    block.high[i / 8] |= index / 256 << i % 8;
}

void set_point(BlockIQ2XXS& block, int i, int index) {
    block.groups[i / 4].low[i % 4] = index;
}

void set_point(BlockIQ2XS& block, int i, int index) {
    block.words[i] = index;
}

void set_point(BlockIQ2S& block, int i, int index) {
    block.low[i] = index % 256;
    block.high[i / 4] |= index / 256 << i % 4 * 2;
}

void set_point(BlockIQ1S& block, int i, int index) {
    block.low[i] = index % 256;
    block.high[i / 4] |= index / 256 << i % 4 * 3;
}

/// Under a scale of 1, a point's byte decodes to `offset + slope * byte`. The bytes that the kernels can take
/// are `least`, `least + stride` and so on, up to `most`.
struct Reading {
    int least;
    int most;
    int stride = 1;
    float slope = 1;
    float offset = 0;
};

template <typename Block>
bool read_points(Dequantizer dequantize, const Reading& reading) {
    auto& points = Block::codebook.at;
    constexpr int size = sizeof *points;
    constexpr int total = sizeof points / size;
    constexpr int at_once = std::min(total, Block::elements / size);
    for (int first = 0; first < total; first += at_once) {
        Block block{};
        block.d = to_half(1);
        if constexpr (requires { Block::unit; }) {
            block.d = to_half(1 / Block::unit);
        }
        for (int i = 0; i < at_once; ++i) {
            set_point(block, i, first + i);
        }
        std::array<float, Block::elements> values{};
        dequantize(&block, values.data(), Block::elements);

        std::array<std::int8_t, at_once * size> bytes{};
        for (std::size_t i = 0; i < bytes.size(); ++i) {
            const float byte = (values[i] - reading.offset) / reading.slope;
            if (std::isnan(byte) || byte < reading.least || byte > reading.most) {
                return false;
            }
            bytes[i] = static_cast<std::int8_t>(byte);
            if (bytes[i] != byte || (bytes[i] - reading.least) % reading.stride != 0) {
                return false;
            }
        }
        std::memcpy(points + first, bytes.data(), bytes.size());
    }
    return true;
}

/// Returns false if the points have too many different bytes.
template <typename Point, unsigned Size>
bool pack(GridCodebook<Point, Size>& codebook) {
    std::vector<std::int8_t> levels;
    for (unsigned i = 0; i < Size; ++i) {
        codebook.packed[i] = 0;
        for (unsigned element = 0; element < sizeof(Point); ++element) {
            const auto byte = static_cast<std::int8_t>(codebook.at[i] >> 8 * element);
            const auto level = std::ranges::find(levels, byte) - levels.begin();
            if (level == codebook.most_levels) {
                return false;
            }
            if (level == std::ssize(levels)) {
                levels.push_back(byte);
            }
            codebook.packed[i] |= level << (element % 2 * 8 + element / 2 * codebook.field_bits);
        }
    }
    std::ranges::copy(levels, codebook.levels);
    std::ranges::transform(levels, codebook.levels + 8, std::negate());
    return true;
}

template <typename Block>
void learn(const FindDequantizer& find, Format format, const Reading& reading) {
    const Dequantizer dequantize = find(info(format).name, Block::elements, sizeof(Block));
    Block::codebook.known = dequantize != nullptr && read_points<Block>(dequantize, reading);
    if constexpr (requires { Block::codebook.packed; }) {
        Block::codebook.known = Block::codebook.known && pack(Block::codebook);
    }
}

template <typename... Blocks>
Digest digest_of() {
    const std::array each{Digest::of(std::as_bytes(std::span(Blocks::codebook.at)))...};
    return Digest::of(std::as_bytes(std::span(each)));
}

}  // namespace

void learn_codebooks(const FindDequantizer& find) {
    constexpr Reading magnitudes{.least = 0, .most = 63};
    learn<BlockIQ4NL>(find, Format::iq4_nl, {.least = -128, .most = 127});
    learn<BlockIQ3XXS>(find, Format::iq3_xxs, magnitudes);
    learn<BlockIQ3S>(find, Format::iq3_s, {.least = 1, .most = 15, .stride = 2});
    learn<BlockIQ2XXS>(find, Format::iq2_xxs, magnitudes);
    learn<BlockIQ2XS>(find, Format::iq2_xs, magnitudes);
    learn<BlockIQ2S>(find, Format::iq2_s, magnitudes);
    learn<BlockIQ1S>(find, Format::iq1_s, {.least = 0, .most = 2, .slope = 8, .offset = -7});
}

Digest codebooks_digest() {
    return digest_of<BlockIQ4NL, BlockIQ3XXS, BlockIQ3S, BlockIQ2XXS, BlockIQ2XS, BlockIQ2S, BlockIQ1S>();
}

}  // namespace ggml_openvino::formats
