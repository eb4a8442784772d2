#pragma once

// Paths as people type them into a file of variables, where no shell takes off quotes or expands anything.

#include <filesystem>
#include <string_view>

#include "os/process.h"

namespace ggml_openvino {

/// Absolute, so that it survives a host that changes its working directory. It may start with `~` or `$HOME`.
/// Throws Error if it has anything else that was meant for a shell, rather than make a folder of such a name.
std::filesystem::path parse_path(std::string_view text, const os::Environment& environment);

}  // namespace ggml_openvino
