#pragma once

// A client for servers that listen on a file's path rather than on a port.

#include <filesystem>
#include <string>
#include <string_view>

namespace ggml_openvino::os {

/// Sends the request, and returns all that the server sends until it hangs up. Empty if nobody listens.
std::string ask_local_socket(const std::filesystem::path& socket, std::string_view request);

}  // namespace ggml_openvino::os
