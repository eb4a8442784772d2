// <key>-<variant>.ovcache      an entry; 32 and 16 hex digits
// <key>-<random>.ovcache.tmp   an entry on its way, locked by its writer
// ovcache.lock                 empty; a byte of it is locked for each key that is being compiled

#include "store/folder.h"

#include "base/error.h"
#include "store/image.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <limits>
#include <random>
#include <system_error>

namespace ggml_openvino::store {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::system_clock;

constexpr std::size_t key_digits = 32;
constexpr std::size_t stem_size = key_digits + 1 + 16;
constexpr std::string_view entry_suffix = ".ovcache";
constexpr std::string_view temporary_suffix = ".ovcache.tmp";
constexpr const char* lock_name = "ovcache.lock";

bool is_our_name(std::string_view name, std::string_view suffix) {
    const auto is_hex = [](std::string_view digits) {
        return digits.find_first_not_of("0123456789abcdef") == std::string_view::npos;
    };
    return name.size() == stem_size + suffix.size() && name.ends_with(suffix) && name[key_digits] == '-' &&
           is_hex(name.substr(0, key_digits)) && is_hex(name.substr(key_digits + 1, 16));
}

[[noreturn]] void fail(std::string_view action, const fs::path& path, int error = errno) {
    throw Error("cannot {} {}: {}", action, path.string(), std::generic_category().message(error));
}

/// A blob is code, so only this user and root may have had a hand in it. Says who else could have.
std::optional<std::string> exposure(const struct stat& status) {
    if (status.st_uid != ::geteuid() && status.st_uid != 0) {
        return fmt::format("it belongs to another user ({})", status.st_uid);
    }
    if ((status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
        return fmt::format("other users can write to it (mode {:o})", status.st_mode & ALLPERMS);
    }
    return std::nullopt;
}

Clock::time_point time_of(const timespec& time) {
    const std::chrono::seconds seconds(std::clamp<time_t>(time.tv_sec, 0, time_t{1} << 33));
    return Clock::time_point(seconds + std::chrono::nanoseconds(time.tv_nsec));
}

void create_privately(const fs::path& path) {
    fs::path partial;
    for (const fs::path& step : path) {
        partial /= step;
        if (::access(partial.c_str(), F_OK) != 0 && ::mkdir(partial.c_str(), S_IRWXU) != 0 &&
            errno != EEXIST) {
            fail("create", partial);
        }
    }
}

/// Sets errno when it fails.
bool write_all(const Descriptor& file, std::initializer_list<std::span<const std::byte>> pieces) {
    // A write past this limit would raise SIGXFSZ, which kills the host.
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    ::getrlimit(RLIMIT_FSIZE, &limit);
    std::uint64_t size = 0;
    for (std::span<const std::byte> rest : pieces) {
        size += rest.size();
        if (size > limit.rlim_cur) {
            errno = EFBIG;
            return false;
        }
        while (!rest.empty()) {
            const ssize_t count = ::write(*file, rest.data(), rest.size());
            if (count >= 0) {
                rest = rest.subspan(static_cast<std::size_t>(count));
            } else if (errno != EINTR) {
                return false;
            }
        }
    }
    return true;
}

/// Up to `limit` bytes of an entry's file, and its full size. Takes errno from the call that opened it.
std::pair<Image, std::uint64_t> load(const Descriptor& file, std::uint64_t limit) {
    try {
        struct stat status = {};
        if (!file || ::fstat(*file, &status) != 0) {
            throw std::system_error(errno, std::generic_category());
        }
        if (const std::optional<std::string> reason = exposure(status)) {
            throw BadEntry(Fault::foreign, fmt::format("is foreign: {}", *reason));
        }
        const auto size = static_cast<std::uint64_t>(status.st_size);
        return {Image::of(file, std::min(size, limit)), size};
    } catch (const std::system_error& error) {
        throw BadEntry(Fault::unreadable, fmt::format("cannot be read: {}", error.code().message()));
    }
}

Head named(const std::string& name, Head head) {
    if (name != entry_name(head.key, head.manifest.digest)) {
        throw BadEntry(Fault::foreign, "is foreign: it was written under another name");
    }
    return head;
}

}  // namespace

std::span<const File> excess(std::span<const File> entries, std::uint64_t max_size) {
    while (!entries.empty() && entries.front().size <= max_size) {
        max_size -= entries.front().size;
        entries = entries.subspan(1);
    }
    return entries;
}

std::string entry_name(const Key& key, const Digest& manifest) {
    return fmt::format("{}-{:016x}{}", key.digest().hex(), manifest.high, entry_suffix);
}

std::optional<Folder> Folder::open(const fs::path& path) {
    Descriptor folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!folder && errno == ENOENT) {
        return std::nullopt;
    }
    struct stat status = {};
    if (!folder || ::fstat(*folder, &status) != 0) {
        fail("open", path);
    }
    if (const std::optional<std::string> reason = exposure(status)) {
        throw Error(
            "the folder {} is refused, since entries are code and {}; use a folder of your own, with mode "
            "700",
            path.string(), *reason);
    }
    return Folder(path, std::move(folder));
}

Folder Folder::create(const fs::path& path) {
    create_privately(path);
    std::optional<Folder> folder = open(path);
    if (!folder) {
        fail("open", path, ENOENT);
    }
    return std::move(*folder);
}

std::vector<File> Folder::entries(std::string_view prefix) const {
    std::vector<File> found = files(prefix, entry_suffix);
    std::ranges::sort(found, std::greater(),
                      [](const File& entry) { return std::tie(entry.used, entry.name); });
    return found;
}

std::vector<File> Folder::leftovers() const {
    std::vector<File> found = files("", temporary_suffix);
    std::erase_if(found, [&](const File& temporary) {
        const Descriptor opened = open_file(temporary.name, O_RDONLY);
        return opened && ::flock(*opened, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    });
    return found;
}

Head Folder::read_head(const std::string& name) const {
    const auto [image, size] = load(open_file(name, O_RDONLY), max_head_size);
    return named(name, parse_head(image.bytes, size));
}

Entry Folder::read(const std::string& name) const {
    return *read_if(name, [](auto /*manifest*/) { return true; });
}

std::optional<Entry> Folder::read_if(const std::string& name, const Wanted& wanted) const {
    const Image image = load(open_file(name, O_RDONLY), std::numeric_limits<std::uint64_t>::max()).first;
    const Head head = named(name, parse_front(image.bytes));
    if (!wanted(head.manifest.in(image.bytes))) {
        return std::nullopt;
    }
    check_blob(head, image.bytes);
    return Entry{
        {head.description, head.compile_time, head.manifest.in(image.bytes), head.blob.in(image.bytes)},
        path_ / name,
        head.blob.digest,
        image.memory};
}

void Folder::publish(const std::string& name,
                     std::initializer_list<std::span<const std::byte>> pieces) const {
    std::random_device random;
    for (int attempts_left = 3;; --attempts_left) {
        const std::string temporary = fmt::format("{}-{:08x}{:08x}{}", name.substr(0, key_digits), random(),
                                                  random(), temporary_suffix);
        // The folder keeps entries private, so that opening it up is all it takes to share them.
        const Descriptor opened = open_file(temporary, O_WRONLY | O_CREAT | O_EXCL, 0644);
        if (!opened) {
            fail("write to", path_);
        }
        ::flock(*opened, LOCK_EX | LOCK_NB);
        // No fsync: what a power cut leaves fails its checksum and is compiled again.
        if (write_all(opened, pieces) &&
            ::renameat(*folder_, temporary.c_str(), *folder_, name.c_str()) == 0) {
            return;
        }
        const int error = errno;
        ::unlinkat(*folder_, temporary.c_str(), 0);
        // The file is missing if it was taken for a leftover in the moment before it was locked.
        if (error != ENOENT || attempts_left == 0) {
            fail("write", path_ / name, error);
        }
    }
}

void Folder::mark_used(const std::string& name) const {
    const std::array<timespec, 2> times = {{{0, UTIME_NOW}, {0, UTIME_OMIT}}};
    if (::faccessat(*folder_, ".", W_OK, AT_EACCESS) == 0) {
        ::utimensat(*folder_, name.c_str(), times.data(), AT_SYMLINK_NOFOLLOW);
    }
}

void Folder::remove(const std::string& name) const {
    if (file(name) && ::unlinkat(*folder_, name.c_str(), 0) != 0 && errno != ENOENT) {
        const int error = errno;
        fail("remove", path_ / name, error);
    }
}

Descriptor Folder::open_lock_file() const {
    return open_file(lock_name, O_RDWR | O_CREAT, 0600);
}

void Folder::remove_lock_file() const {
    remove(lock_name);
}

Descriptor Folder::open_file(const std::string& name, int flags, mode_t mode) const {
    flags |= O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    // Reading an entry is not using it. Only a file's owner may ask for that.
    const int number = ::openat(*folder_, name.c_str(), flags | O_NOATIME, mode);
    return Descriptor(number < 0 && errno == EPERM ? ::openat(*folder_, name.c_str(), flags, mode) : number);
}

std::optional<File> Folder::file(const std::string& name) const {
    struct stat status = {};
    if (::fstatat(*folder_, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode)) {
        return std::nullopt;
    }
    // mark_used moves both of these times. A backup moves only the first, and chmod only the second.
    const Clock::time_point used = std::min(time_of(status.st_atim), time_of(status.st_ctim));
    return File{name, static_cast<std::uint64_t>(status.st_size), time_of(status.st_mtim), used};
}

std::vector<File> Folder::files(std::string_view prefix, std::string_view suffix) const {
    Descriptor again = open_file(".", O_RDONLY | O_DIRECTORY);
    const auto close = [](DIR* open) { ::closedir(open); };
    const std::unique_ptr<DIR, decltype(close)> stream(again ? ::fdopendir(*again) : nullptr, close);
    if (!stream) {
        fail("list", path_);
    }
    again.release();
    std::vector<File> found;
    while (const dirent* item = ::readdir(stream.get())) {
        const std::string_view name = item->d_name;
        if (!name.starts_with(prefix) || !is_our_name(name, suffix)) {
            continue;
        }
        if (std::optional<File> regular = file(item->d_name)) {
            found.push_back(std::move(*regular));
        }
    }
    return found;
}

}  // namespace ggml_openvino::store
