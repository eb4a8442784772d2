#pragma once

// Formats to and from f32 in plain C++: what the vector code is tested against.

#include <cstddef>
#include <cstdint>

#include "formats/format.h"

namespace ggml_openvino::formats {

/// Elements in a line: `stride` bytes lead from one block to the next.
struct Run {
    std::byte* data;
    Format format;
    std::int64_t stride;
};

/// Reads `count` elements, in whole blocks, of a decodable format or i32.
void decode(const Run& from, float* to, std::int64_t count);

/// Writes `count` elements, in whole blocks, of a writable format or i32.
void encode(const float* from, const Run& to, std::int64_t count);

/// Rounds activations as a matmul with `weights` does: to 8 bits under one scale per 32, or per 256 if the
/// weights' blocks have that many. Of the scalar formats only BF16 rounds them, to its own precision.
void round_for(Format weights, float* values, std::int64_t count);

}  // namespace ggml_openvino::formats
