#pragma once

// The one form to which every quantized format reduces: codes, scales and minimums. OpenVINO's compressed
// constants are made from it.

#include <cstddef>
#include <cstdint>

#include "formats/format.h"

namespace ggml_openvino::formats {

/// Every quantized format is, exactly: element i = scale[i / group] * (code[i] - zero) + minimum[i / group].
struct Affine {
    int group;
    int bits;  ///< Codes are below `1 << bits`.
    int zero;
    bool has_minimum = false;
    bool fp4 = false;  ///< Each code is one of `fp4_codes`, so less the zero it is twice an E2M1 number.
};

/// Throws unless the format is quantized.
const Affine& affine(Format format);

/// Takes apart `count` elements in whole packed blocks, with one byte for each code. `minimums` is untouched
/// unless the format has them.
void split(Format format, const std::byte* blocks, std::int64_t count, std::uint8_t* codes, float* scales,
           float* minimums);

}  // namespace ggml_openvino::formats
