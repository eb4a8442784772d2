#pragma once

// What the file format of programs and libraries tells about them, on disk or once they are loaded.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace ggml_openvino::os {

/// A static program has no loader, so it can neither preload nor open a library.
enum class BinaryKind : std::uint8_t { other, library, dynamic_program, static_program };

/// `other` for all that is not for x86-64.
BinaryKind binary_kind(const std::filesystem::path& file);

/// The code and the constants of the loaded library that holds this address.
std::vector<std::span<const std::byte>> read_only_segments(const void* address);

/// The linker's hash of the binary that holds this code, in hexadecimal. Throws if it has none.
std::string build_id();

}  // namespace ggml_openvino::os
