#include "cli/server.h"

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "store/descriptor.h"

namespace ggml_openvino::cli {
namespace {

constexpr int http_ok = 200;

}  // namespace

Server::Server(const Trial& trial, const Environment& environment)
    : trial_(trial),
      socket_(trial / "server.sock"),
      child_(trial.command({"--host", socket_}), environment, trial / "server.log") {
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
    return trial_.counters(child_);
}

/// In HTTP/1.0 the answer comes in one piece, and ends with the connection.
std::optional<Server::Answer> Server::exchange(const std::string& path, const Json& body) const {
    const store::Descriptor link(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
    socket_.copy(address.sun_path, sizeof(address.sun_path) - 1);
    if (::connect(*link, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0) {
        return std::nullopt;
    }
    const std::string content = body.is_null() ? "" : body.dump();
    const std::string request =
        fmt::format("{} {} HTTP/1.0\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n{}",
                    body.is_null() ? "GET" : "POST", path, content.size(), content);
    if (::send(*link, request.data(), request.size(), MSG_NOSIGNAL) != std::ssize(request)) {
        return std::nullopt;
    }
    std::string reply;
    std::array<char, 1 << 14> piece{};
    for (ssize_t size = 0; (size = ::recv(*link, piece.data(), piece.size(), 0)) > 0;) {
        reply.append(piece.data(), static_cast<std::size_t>(size));
    }
    const std::size_t blank_line = reply.find("\r\n\r\n");
    if (blank_line == std::string::npos) {
        return std::nullopt;
    }
    return Answer{static_cast<int>(std::strtol(reply.c_str() + reply.find(' ') + 1, nullptr, 10)),
                  reply.substr(blank_line + 4)};
}

}  // namespace ggml_openvino::cli
