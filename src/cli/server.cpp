// Speaks just enough HTTP to llama-server to send JSON and to read it back.

#include "cli/server.h"

#include <fmt/format.h>

#include <chrono>
#include <cstdlib>
#include <thread>

#include "os/local_socket.h"

namespace ggml_openvino::cli {
namespace {

constexpr int http_ok = 200;

}  // namespace

Server::Server(const HostRun& run, const Environment& environment)
    : run_(run),
      socket_(run / "server.sock"),
      child_(run.command({"--host", socket_}), environment, run / "server.log") {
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

Json Server::stop() {
    child_.stop();
    std::filesystem::remove(socket_);
    return run_.counters(child_);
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
