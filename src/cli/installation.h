#pragma once

// Where the plug-in's files are, and the environment that makes a host load them.

#include <filesystem>

#include "base/settings.h"
#include "cli/child.h"

namespace ggml_openvino::cli {

/// Beside the command, or where `cmake --install` puts it. Throws if it is in neither place.
std::filesystem::path plugin_path();

/// Adds the libraries that bring the plug-in into any host. Throws if the environment has the wrong OpenVINO.
void add_preload(Environment& environment);

/// This process's environment, and what makes this command compute with the plug-in.
Environment environment_for(const Words& command);

}  // namespace ggml_openvino::cli
