#pragma once

// A llama-server that `warm` starts and sends requests to.

#include <filesystem>
#include <optional>
#include <string>

#include "cli/child.h"
#include "cli/host_run.h"
#include "cli/report.h"

namespace ggml_openvino::cli {

/// A host run's llama-server. It listens on a socket in the host run's private folder, and on no port.
class Server {
public:
    /// Returns once the model is loaded.
    Server(const HostRun& run, const Environment& environment);

    /// A GET if the body is null. Throws unless the answer is a success.
    Json ask(const std::string& path, const Json& body = {});

    [[nodiscard]] std::string log() const { return child_.log(); }

    /// Returns the plug-in's counters.
    Json stop();

private:
    struct Answer {
        int status;
        std::string body;
    };

    [[nodiscard]] std::optional<Answer> exchange(const std::string& path, const Json& body) const;

    const HostRun& run_;
    std::string socket_;
    Child child_;
};

}  // namespace ggml_openvino::cli
