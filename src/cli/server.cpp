// Starts llama-server without the flags that guard a public one, and exchanges JSON with it.

#include "cli/server.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <thread>
#include <utility>

#include "base/text.h"

namespace ggml_openvino::cli {
namespace {

constexpr unsigned http_ok = 200;

struct AccessFlag {
    std::string_view flag;
    const char* variable;
};
constexpr auto access_flags = std::to_array<AccessFlag>({{"--api-key", "LLAMA_API_KEY"},
                                                         {"--api-key-file", "LLAMA_ARG_API_KEY_FILE"},
                                                         {"--api-prefix", "LLAMA_ARG_API_PREFIX"},
                                                         {"--ssl-key-file", "LLAMA_ARG_SSL_KEY_FILE"},
                                                         {"--ssl-cert-file", "LLAMA_ARG_SSL_CERT_FILE"},
                                                         {"--host", "LLAMA_ARG_HOST"}});

Environment unlocked(Environment environment) {
    for (const AccessFlag& each : access_flags) {
        environment.erase(each.variable);
    }
    return environment;
}

Words listening_on(const std::string& socket, Words flags) {
    flags.insert(flags.end(), {"--host", socket});
    return flags;
}

bool asks_for(const Job& job, std::string_view start_of_flag, const char* variable) {
    const char* value = std::getenv(variable);
    return std::ranges::any_of(job.flags,
                               [&](const std::string& flag) { return flag.starts_with(start_of_flag); }) ||
           (value != nullptr && as_switch(value).value_or(true));
}

}  // namespace

Job unlocked(const Job& job) {
    Job open = job;
    open.flags.clear();
    for (std::size_t i = 0; i < job.flags.size(); ++i) {
        if (std::ranges::count(access_flags, job.flags[i], &AccessFlag::flag) > 0) {
            ++i;
        } else {
            open.flags.push_back(job.flags[i]);
        }
    }
    return open;
}

bool asks_for_embeddings(const Job& job) {
    return asks_for(job, "--embedding", "LLAMA_ARG_EMBEDDINGS");
}

bool asks_for_reranking(const Job& job) {
    return asks_for(job, "--rerank", "LLAMA_ARG_RERANKING");
}

Server::Server(const HostRun& run, const Environment& environment, Words last_flags)
    : socket_(run / "server.sock"),
      child_(run.command(listening_on(socket_, std::move(last_flags))), unlocked(environment),
             run / "server.log") {
    while (!serves("/health", {})) {
        if (!child_.running()) {
            child_.fail(fmt::format("ended with status {} before it served:", child_.wait()));
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(5));  // `bench` times this wait.
    }
}

Json Server::ask(const std::string& path, const Json& body) {
    const std::optional<os::HttpAnswer> answer = exchange(path, body);
    if (!answer) {
        child_.fail(fmt::format("gave no answer to {}, and ended with status {}:", path, child_.stop()));
    }
    if (answer->status != http_ok) {
        child_.stop();  // Its log is whole only then.
        child_.fail(fmt::format("answered {} with {}", path, answer->body));
    }
    return Json::parse(answer->body, nullptr, /*allow_exceptions=*/false);
}

bool Server::serves(const std::string& path, const Json& body) const {
    return exchange(path, body).value_or(os::HttpAnswer{}).status == http_ok;
}

const Child& Server::stop() {
    child_.stop();
    std::filesystem::remove(socket_);
    return child_;
}

std::optional<os::HttpAnswer> Server::exchange(const std::string& path, const Json& body) const {
    return os::ask_local_server(socket_, path, body.is_null() ? "" : body.dump());
}

}  // namespace ggml_openvino::cli
