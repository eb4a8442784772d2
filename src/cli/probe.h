#pragma once

// How `doctor` finds out which hosts there are, and whether one can load the plug-in.

#include <string>

#include "base/settings.h"
#include "cli/child.h"

namespace ggml_openvino::cli {

/// Loads the plug-in inside a host program or library, which does none of its own work. Returns the ggml
/// that it found there, or throws Error with why it cannot work.
/// `variables` are those under which another program would start the host.
std::string probe_host(const std::string& host, const Environment& variables = {});

/// Those of llama-server, llama-cpp-python's library and Ollama that this user has.
Words find_hosts();

}  // namespace ggml_openvino::cli
