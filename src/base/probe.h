#pragma once

// How `doctor` asks a host whether it can load the plug-in. With the variable set, the preloaded library
// prints one line and ends the process before main(), with status 0 for a yes.
namespace ggml_openvino::probe {

/// Holds the path of a host library to open first, or nothing.
inline constexpr const char* variable = "PROBE_GGML_OPENVINO";

/// What the line starts with.
inline constexpr const char* prefix = "ggml-openvino probe: ";

}  // namespace ggml_openvino::probe
