#pragma once

// How `doctor` finds out whether a host can load the plug-in.

#include <string>

namespace ggml_openvino::cli {

/// Loads the plug-in inside a host program or library, which does none of its own work. Returns the ggml
/// that it found there, or throws Error with why it cannot work.
std::string probe_host(const std::string& host);

}  // namespace ggml_openvino::cli
