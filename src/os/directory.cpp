// Directories through POSIX's calls that take a descriptor and a name.

#include "os/directory.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "os/posix.h"

namespace ggml_openvino::os {
namespace {

namespace fs = std::filesystem;

File open_in(const File& directory, const std::string& name, int flags, mode_t mode = 0) {
    flags |= O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    int handle = ::openat(directory.handle(), name.c_str(), flags | O_NOATIME, mode);
    if (handle < 0 && errno == EPERM) {
        // Only a file's owner may ask that its access time stay as it is.
        handle = ::openat(directory.handle(), name.c_str(), flags, mode);
    }
    if (handle < 0) {
        throw_errno();
    }
    return File(handle);
}

}  // namespace

std::optional<Directory> Directory::open(const fs::path& path) {
    File self(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!self && errno != ENOENT) {
        throw_errno();
    }
    return self ? std::optional(Directory(std::move(self))) : std::nullopt;
}

std::optional<FileStatus> Directory::status_of(const std::string& name) const {
    struct stat status = {};
    if (::fstatat(self_.handle(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) {
        return std::nullopt;
    }
    return to_file_status(status);
}

std::vector<std::string> Directory::names() const {
    File again = open_in(self_, ".", O_RDONLY | O_DIRECTORY);
    const auto close = [](DIR* stream) { ::closedir(stream); };
    const std::unique_ptr<DIR, decltype(close)> stream(::fdopendir(again.handle()), close);
    if (!stream) {
        throw_errno();
    }
    again.release();
    std::vector<std::string> found;
    while (const dirent* item = ::readdir(stream.get())) {
        found.emplace_back(item->d_name);
    }
    return found;
}

File Directory::open_file(const std::string& name, Mode mode) const {
    switch (mode) {
        case Mode::create:
            return open_in(self_, name, O_RDWR | O_CREAT | O_EXCL, 0644);
        case Mode::lock:
            return open_in(self_, name, O_RDWR | O_CREAT, 0600);
        case Mode::read:
            break;
    }
    return open_in(self_, name, O_RDONLY);
}

void Directory::rename(const std::string& from, const std::string& to) const {
    if (::renameat(self_.handle(), from.c_str(), self_.handle(), to.c_str()) != 0) {
        throw_errno();
    }
}

std::error_code Directory::remove(const std::string& name) const {
    const bool gone = ::unlinkat(self_.handle(), name.c_str(), 0) == 0 || errno == ENOENT;
    return {gone ? 0 : errno, std::generic_category()};
}

void Directory::touch(const std::string& name) const {
    const std::array<timespec, 2> times = {{{0, UTIME_NOW}, {0, UTIME_OMIT}}};
    if (::faccessat(self_.handle(), ".", W_OK, AT_EACCESS) == 0) {
        ::utimensat(self_.handle(), name.c_str(), times.data(), AT_SYMLINK_NOFOLLOW);
    }
}

void create_private_directories(const fs::path& path) {
    fs::path partial;
    for (const fs::path& step : path) {
        partial /= step;
        if (::access(partial.c_str(), F_OK) != 0 && ::mkdir(partial.c_str(), S_IRWXU) != 0 &&
            errno != EEXIST) {
            const std::error_code error(errno, std::generic_category());
            throw fs::filesystem_error("mkdir", partial, error);
        }
    }
}

fs::path create_temporary_directory(const fs::path& prefix) {
    std::string name = prefix.string() + "XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) {
        throw_errno();
    }
    return name;
}

}  // namespace ggml_openvino::os
