#pragma once

// The codebooks of the IQ formats are not in this project. They are learnt from the host when it loads us.

#include <cstdint>
#include <functional>
#include <string_view>

#include "base/digest.h"

namespace ggml_openvino::formats {

using Dequantizer = void (*)(const void* blocks, float* to, std::int64_t count);

/// The host's dequantizer for the format with this name and these blocks, or null.
using FindDequantizer =
    std::function<Dequantizer(std::string_view name, std::int64_t block_elements, std::int64_t block_bytes)>;

/// Learns the IQ formats' codebooks by having the host decode blocks that name every point. `find_format`
/// finds such a format only if that gave what its layout allows. No kernel may be running.
void learn_codebooks(const FindDequantizer& find);

/// Of all that has been learnt.
Digest codebooks_digest();

}  // namespace ggml_openvino::formats
