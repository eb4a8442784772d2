// Speaks just enough HTTP to llama-server to send JSON and to read it back.

#include "cli/server.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <thread>
#include <utility>

#include "base/text.h"
#include "os/local_socket.h"

namespace ggml_openvino::cli {
namespace {

constexpr int http_ok = 200;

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
    Job open{job.model, {}, job.llama_cpp};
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
    while (exchange("/health", {}).value_or(Answer{}).status != http_ok) {
        if (!child_.running()) {
            child_.fail(fmt::format("ended with status {} before it served:", child_.wait()));
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
}

Json Server::ask(const std::string& path, const Json& body) {
    const std::optional<Answer> answer = exchange(path, body);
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
    return exchange(path, body).value_or(Answer{}).status == http_ok;
}

const Child& Server::stop() {
    child_.stop();
    std::filesystem::remove(socket_);
    return child_;
}

/// In HTTP/1.0 the answer comes in one piece, and ends with the connection.
std::optional<Server::Answer> Server::exchange(const std::string& path, const Json& body) const {
    const std::string content = body.is_null() ? "" : body.dump();
    const std::string request =
        fmt::format("{} {} HTTP/1.0\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n{}",
                    body.is_null() ? "GET" : "POST", path, content.size(), content);
    const std::string reply = os::ask_local_socket(socket_, request);
    const std::size_t blank_line = reply.find("\r\n\r\n");
    if (blank_line == std::string::npos) {
        return std::nullopt;
    }
    return Answer{static_cast<int>(std::strtol(reply.c_str() + reply.find(' ') + 1, nullptr, 10)),
                  reply.substr(blank_line + 4)};
}

}  // namespace ggml_openvino::cli
