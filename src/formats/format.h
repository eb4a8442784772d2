#pragma once

// The element types and block formats that we can read, and what there is to know about each.

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace ggml_openvino::formats {

/// How a row's elements are stored. Layouts and names are GGUF's.
enum class Format : std::uint8_t {
    f32,
    f16,
    bf16,
    f8_e4m3,
    i32,
    i64,
    q8_0,
    q4_0,
    q5_0,
    q4_k,
    q5_k,
    q6_k,
    q4_1,
    q5_1,
    q2_k,
    q3_k,
    q1_0,
    q2_0,
    tq1_0,
    tq2_0,
    mxfp4,
    nvfp4,
    iq1_s,
    iq1_m,
    iq2_xxs,
    iq2_xs,
    iq2_s,
    iq3_xxs,
    iq3_s,
    iq4_nl,
    iq4_xs
};

struct FormatInfo {
    std::string_view name;        ///< As ggml spells it: "f32", "q4_K".
    std::int64_t block_elements;  ///< 1 for scalar formats.
    std::int64_t block_bytes;
    bool decodable;  ///< Holds real numbers, so it can be decoded to f32.
    bool writable;   ///< f32 can be encoded to it, bit for bit as ggml does.
};

std::span<const Format> all_formats();
const FormatInfo& info(Format format);

/// Does not find a format whose codebook has not been learnt: see codebooks.h.
std::optional<Format> find_format(std::string_view name);

/// Whether elements can be copied from one format to the other: equal formats, a decodable format to a
/// writable one, or between f32 and i32.
bool converts(Format from, Format to);

}  // namespace ggml_openvino::formats
