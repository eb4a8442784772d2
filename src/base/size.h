#pragma once

// Sizes in bytes, as people type and read them.

#include <cstdint>
#include <string>
#include <string_view>

namespace ggml_openvino {

/// Reads "20G", "1.5 GiB", "500MB" or a count of bytes. G and GiB are 1024^3; GB is 1000^3. Throws Error.
std::uint64_t parse_size(std::string_view text);

/// As in "512 B" and "1.5 MiB".
std::string format_size(std::uint64_t bytes);

}  // namespace ggml_openvino
