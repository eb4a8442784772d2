#pragma once

// Where the plug-in's files are, and the environment that makes a host load them.

#include <filesystem>

#include "base/settings.h"
#include "cli/child.h"
#include "cli/report.h"

namespace ggml_openvino::cli {

inline constexpr const char* plugin_name = "libggml-openvino.so";

/// Beside the command, or where `cmake --install` puts it. Throws if it is in neither place.
std::filesystem::path plugin_path();

/// Loads the plug-in into this process, and asks it for OpenVINO's version and devices. Throws if it does not
/// load.
Json plugin_inventory();

/// What llama.cpp calls the devices in the settings, as a list for its -dev.
std::string device_names();

/// Adds the libraries that bring the plug-in into any host. Throws if the environment has the wrong OpenVINO.
void add_preload(Environment& environment);

/// This process's environment, and what makes this command compute with the plug-in.
Environment environment_for(const Words& command);

/// This process's environment, less what would bring in the plug-in, as in a shell that `run` has started.
Environment plain_environment();

}  // namespace ggml_openvino::cli
