// The table of formats, with a row for each.

#include "formats/format.h"

#include <array>

#include "base/error.h"
#include "formats/affine.h"
#include "formats/parts.h"

namespace ggml_openvino::formats {
namespace {

struct FormatRow {
    FormatInfo info;
    const Affine* affine = nullptr;
    decltype(&split_blocks<BlockQ8>) split = nullptr;
    const bool* codebook_known = nullptr;

    [[nodiscard]] bool available() const { return codebook_known == nullptr || *codebook_known; }
};

constexpr bool writable = true;

constexpr FormatRow floating(std::string_view name, std::int64_t bytes) {
    return {{name, 1, bytes, true, true}};
}

constexpr FormatRow integer(std::string_view name, std::int64_t bytes) {
    return {{name, 1, bytes, false, false}};
}

template <typename Block>
constexpr FormatRow quantized(std::string_view name, bool has_encoder = false) {
    FormatRow row{
        {name, Block::elements, sizeof(Block), true, has_encoder}, &Block::affine, split_blocks<Block>};
    if constexpr (requires { Block::codebook; }) {
        row.codebook_known = &Block::codebook.known;
    }
    return row;
}

/// In the order of `Format`.
constexpr std::array table{
    floating("f32", 4),
    floating("f16", 2),
    floating("bf16", 2),
    floating("f8_e4m3", 1),
    integer("i32", 4),
    integer("i64", 8),
    quantized<BlockQ8>("q8_0", writable),
    quantized<BlockQ4>("q4_0", writable),
    quantized<BlockQ5>("q5_0", writable),
    quantized<BlockQ4K>("q4_K"),
    quantized<BlockQ5K>("q5_K"),
    quantized<BlockQ6K>("q6_K"),
    quantized<BlockQ4Min>("q4_1", writable),
    quantized<BlockQ5Min>("q5_1", writable),
    quantized<BlockQ2K>("q2_K"),
    quantized<BlockQ3K>("q3_K"),
    quantized<BlockQ1>("q1_0"),
    quantized<BlockQ2>("q2_0"),
    quantized<BlockTQ1>("tq1_0"),
    quantized<BlockTQ2>("tq2_0"),
    quantized<BlockMXFP4>("mxfp4"),
    quantized<BlockNVFP4>("nvfp4"),
    quantized<BlockIQ1S>("iq1_s"),
    quantized<BlockIQ1M>("iq1_m"),
    quantized<BlockIQ2XXS>("iq2_xxs"),
    quantized<BlockIQ2XS>("iq2_xs"),
    quantized<BlockIQ2S>("iq2_s"),
    quantized<BlockIQ3XXS>("iq3_xxs"),
    quantized<BlockIQ3S>("iq3_s"),
    quantized<BlockIQ4NL>("iq4_nl", writable),
    quantized<BlockIQ4XS>("iq4_xs"),
};

const FormatRow& row(Format format) {
    return table[static_cast<std::size_t>(format)];
}

const FormatRow& quantized_row(Format format) {
    if (row(format).affine == nullptr) {
        throw Error("{} is not a quantized format", info(format).name);
    }
    return row(format);
}

}  // namespace

std::span<const Format> all_formats() {
    static constexpr auto all = [] {
        std::array<Format, table.size()> result{};
        for (std::size_t i = 0; i < result.size(); ++i) {
            result[i] = static_cast<Format>(i);
        }
        return result;
    }();
    return all;
}

const FormatInfo& info(Format format) {
    return row(format).info;
}

std::optional<Format> find_format(std::string_view name) {
    for (const Format format : all_formats()) {
        if (info(format).name == name && row(format).available()) {
            return format;
        }
    }
    return std::nullopt;
}

bool converts(Format from, Format to) {
    return from == to || (info(from).decodable && info(to).writable) ||
           (from == Format::f32 && to == Format::i32) || (from == Format::i32 && to == Format::f32);
}

const Affine& affine(Format format) {
    return *quantized_row(format).affine;
}

void split(Format format, const std::byte* blocks, std::int64_t count, std::uint8_t* codes, float* scales,
           float* minimums) {
    if (!row(format).available()) {
        throw Error("cannot read {} without its codebook, which the host has not given", info(format).name);
    }
    quantized_row(format).split(blocks, count, codes, scales, minimums);
}

}  // namespace ggml_openvino::formats
