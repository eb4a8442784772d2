#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ggml_openvino::host {

/// Throws unless abi.h describes a ggml of this version and backend API.
void check_version(std::string_view version, int api);

/// A warning for a ggml that passes the check, but is newer than any that the tests run.
std::optional<std::string> caveat(std::string_view version, int api);

/// The remedy for a host that fails it.
std::string known_hosts();

}  // namespace ggml_openvino::host
