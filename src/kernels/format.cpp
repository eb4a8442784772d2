#include "kernels/format.h"

#include <array>

#include "kernels/blocks.h"

namespace ggml_openvino::kernels {
namespace {

template <typename Block>
constexpr FormatInfo quantized(std::string_view name, bool writable) {
    return {name, Block::elements, sizeof(Block), true, writable};
}

/// In the order of `Format`.
constexpr std::array table{
    FormatInfo{"f32", 1, 4, true, true},   FormatInfo{"f16", 1, 2, true, true},
    FormatInfo{"bf16", 1, 2, true, true},  FormatInfo{"i32", 1, 4, false, false},
    FormatInfo{"i64", 1, 8, false, false}, quantized<BlockQ8>("q8_0", true),
    quantized<BlockQ4>("q4_0", true),      quantized<BlockQ5>("q5_0", true),
    quantized<BlockQ4K>("q4_K", false),    quantized<BlockQ5K>("q5_K", false),
    quantized<BlockQ6K>("q6_K", false),
};

}  // namespace

std::span<const Format> formats() {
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
    return table[static_cast<std::size_t>(format)];
}

std::optional<Format> find_format(std::string_view name) {
    for (std::size_t i = 0; i < table.size(); ++i) {
        if (table[i].name == name) {
            return static_cast<Format>(i);
        }
    }
    return std::nullopt;
}

}  // namespace ggml_openvino::kernels
