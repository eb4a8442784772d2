#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace ggml_openvino::cli {

/// A static program has no loader, so it can neither preload nor open a library.
enum class Kind : std::uint8_t { other, library, dynamic_program, static_program };

Kind kind_of(const std::filesystem::path& file);

/// Whether the file's bytes hold this text.
bool mentions(const std::filesystem::path& file, std::string_view text);

/// Throws if the file is a static program with ggml in it.
void refuse_static_host(const std::filesystem::path& file);

}  // namespace ggml_openvino::cli
