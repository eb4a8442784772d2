#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "cli/process.h"
#include "cli/report.h"
#include "cli/trial.h"

namespace ggml_openvino::cli {

/// A trial's llama-server. It listens on a socket in the trial's private folder, and on no port.
class Server {
public:
    /// Returns once the model is loaded.
    Server(const Trial& trial, const Environment& environment);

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

    const Trial& trial_;
    std::string socket_;
    Child child_;
};

}  // namespace ggml_openvino::cli
