#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace ggml_openvino::host {

using Dequantizer = void (*)(const void* blocks, float* to, std::int64_t count);

/// How the host decodes the type of this name. Null if it has none with such blocks. Finds only types that
/// every supported host has.
Dequantizer find_dequantizer(std::string_view name, std::int64_t block_elements, std::int64_t block_bytes);

/// ggml's `ggml_type_traits`.
struct TypeTraits {
    const char* name;
    std::int64_t block_elements;
    std::int64_t interleave;
    std::size_t block_bytes;
    bool quantized;
    Dequantizer to_float;
    void (*from_float)(const float* from, void* blocks, std::int64_t count);
};

}  // namespace ggml_openvino::host
