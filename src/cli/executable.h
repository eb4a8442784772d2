#pragma once

// Looks at a host's file before it is started, to catch one that can load no plug-in.

#include <filesystem>
#include <string_view>

namespace ggml_openvino::cli {

/// Whether the file's bytes hold this text.
bool mentions(const std::filesystem::path& file, std::string_view text);

/// Throws if the file is a static program with ggml in it.
void refuse_static_host(const std::filesystem::path& file);

}  // namespace ggml_openvino::cli
