#pragma once

// Takes out of a text the folders that could tell who wrote it, so that it can be posted.

#include <string>
#include <vector>

namespace ggml_openvino::cli {

/// Each path keeps only its file's name, after `...`. One of `folders` is known even if it has spaces, or is
/// relative.
std::string without_folders(std::string text, std::vector<std::string> folders);

}  // namespace ggml_openvino::cli
