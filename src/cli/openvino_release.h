#pragma once

// OpenVINO's C++ interface holds only within one release, and pip replaces that release when another package
// asks it to. The loader would then say only that a file is missing.

#include <filesystem>

#include "base/settings.h"

namespace ggml_openvino::cli {

/// Throws if the plug-in does not load because another release has taken the place of its own.
void check_openvino_release(const std::filesystem::path& plugin, const Environment& environment);

}  // namespace ggml_openvino::cli
