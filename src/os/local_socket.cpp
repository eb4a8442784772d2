// Local sockets as POSIX's AF_UNIX.

#include "os/local_socket.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <array>

#include "os/file.h"

namespace ggml_openvino::os {

std::string ask_local_socket(const std::filesystem::path& socket, std::string_view request) {
    const File link(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
    socket.native().copy(address.sun_path, sizeof(address.sun_path) - 1);
    if (::connect(link.handle(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0 ||
        ::send(link.handle(), request.data(), request.size(), MSG_NOSIGNAL) != std::ssize(request)) {
        return {};
    }
    std::string reply;
    std::array<char, 1 << 14> piece{};
    for (ssize_t size = 0; (size = ::recv(link.handle(), piece.data(), piece.size(), 0)) > 0;) {
        reply.append(piece.data(), static_cast<std::size_t>(size));
    }
    return reply;
}

}  // namespace ggml_openvino::os
