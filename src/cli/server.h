#pragma once

// A llama-server that a command starts, and sends requests to.

#include <filesystem>
#include <optional>
#include <string>

#include "cli/child.h"
#include "cli/host_run.h"
#include "cli/report.h"
#include "os/local_http.h"

namespace ggml_openvino::cli {

/// The job without what would lock us out of our own server. None of that shapes a graph.
Job unlocked(const Job& job);

/// Whether the flags or the environment ask llama.cpp for embeddings or for reranking.
bool asks_for_embeddings(const Job& job);
bool asks_for_reranking(const Job& job);

/// A host run's llama-server. It listens on a socket in the host run's private folder, and on no port.
class Server {
public:
    /// Returns once the model is loaded.
    Server(const HostRun& run, const Environment& environment, Words last_flags = {});

    /// A GET if the body is null. Throws unless the answer is a success.
    Json ask(const std::string& path, const Json& body = {});

    /// Whether the request succeeds. Any thread may call.
    [[nodiscard]] bool serves(const std::string& path, const Json& body) const;

    [[nodiscard]] std::string log() const { return child_.log(); }

    /// Returns the process that has ended.
    const Child& stop();

private:
    [[nodiscard]] std::optional<os::HttpAnswer> exchange(const std::string& path, const Json& body) const;

    std::string socket_;
    Child child_;
};

}  // namespace ggml_openvino::cli
