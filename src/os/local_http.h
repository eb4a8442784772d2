#pragma once

// An HTTP client for servers that listen on a file's path rather than on a port.

#include <filesystem>
#include <optional>
#include <string>

namespace ggml_openvino::os {

struct HttpAnswer {
    unsigned status = 0;
    std::string body;
};

/// POSTs the JSON, or GETs if that is empty, and waits for as long as the server takes. Nothing if nobody
/// listens, or the server hangs up before its answer is whole.
std::optional<HttpAnswer> ask_local_server(const std::filesystem::path& socket, const std::string& path,
                                           const std::string& json);

}  // namespace ggml_openvino::os
