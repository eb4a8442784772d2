// Files as Linux's descriptors.

#include "os/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <string>

#include "os/posix.h"

namespace ggml_openvino::os {
namespace {

using Clock = std::chrono::system_clock;

Clock::time_point time_of(const timespec& time) {
    const std::chrono::seconds seconds(std::clamp<time_t>(time.tv_sec, 0, time_t{1} << 33));
    return Clock::time_point(seconds + std::chrono::nanoseconds(time.tv_nsec));
}

/// A write past this size would raise SIGXFSZ, which kills the host.
rlim_t file_size_limit() {
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    ::getrlimit(RLIMIT_FSIZE, &limit);
    return limit.rlim_cur;
}

/// A length of 0 reaches to the end of all offsets.
bool set_lock(int handle, short type, off_t start, off_t length) {
    struct flock range = {};
    range.l_type = type;
    range.l_whence = SEEK_SET;
    range.l_start = start;
    range.l_len = length;
    return ::fcntl(handle, F_OFD_SETLK, &range) == 0;
}

}  // namespace

FileStatus to_file_status(const struct stat& status) {
    return {.is_regular = S_ISREG(status.st_mode),
            .size = static_cast<std::uint64_t>(status.st_size),
            .written = time_of(status.st_mtim),
            // A touch moves both of these times. A backup moves only the first, and chmod only the second.
            .touched = std::min(time_of(status.st_atim), time_of(status.st_ctim)),
            .owner = status.st_uid,
            .permissions = status.st_mode & ALLPERMS,
            .has_foreign_owner = status.st_uid != ::geteuid() && status.st_uid != 0,
            .others_may_write = (status.st_mode & (S_IWGRP | S_IWOTH)) != 0};
}

File::~File() {
    if (handle_ >= 0) {
        ::close(handle_);
    }
}

File File::temporary_in(const std::filesystem::path& folder) {
    // Not O_TMPFILE, which NFS and older overlay file systems lack.
    std::string name = folder / "ggml-openvino-XXXXXX";
    File file(::mkostemp(name.data(), O_CLOEXEC));
    if (!file || ::unlink(name.c_str()) != 0) {
        throw_errno();
    }
    return file;
}

File File::rewrite(const std::filesystem::path& path) {
    File file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    if (!file) {
        throw_errno();
    }
    return file;
}

std::optional<File> File::claim(const std::filesystem::path& path) {
    // A folder takes only shared locks. So each process locks the name's byte, and then looks for others.
    File folder(::open(path.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    struct flock other = {};
    other.l_type = F_WRLCK;
    other.l_whence = SEEK_SET;
    other.l_start = static_cast<off_t>(std::hash<std::string>()(path.filename()) / 4);
    other.l_len = 1;
    if (set_lock(folder.handle_, F_RDLCK, other.l_start, 1) &&
        ::fcntl(folder.handle_, F_OFD_GETLK, &other) == 0 && other.l_type != F_UNLCK) {
        return std::nullopt;
    }
    return folder;
}

FileStatus File::status() const {
    struct stat status = {};
    if (::fstat(handle_, &status) != 0) {
        throw_errno();
    }
    return to_file_status(status);
}

std::size_t File::read(std::span<std::byte> bytes) const {
    std::size_t done = 0;
    while (done < bytes.size()) {
        const ssize_t count = ::pread(handle_, &bytes[done], bytes.size() - done, static_cast<off_t>(done));
        if (count > 0) {
            done += static_cast<std::size_t>(count);
        } else if (count == 0) {
            break;
        } else if (errno != EINTR) {
            throw_errno();
        }
    }
    return done;
}

void File::write(std::uint64_t offset, std::span<const std::byte> bytes) const {
    if (offset + bytes.size() > file_size_limit()) {
        throw_errno(EFBIG);
    }
    for (std::size_t done = 0; done < bytes.size();) {
        const ssize_t count =
            ::pwrite(handle_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
        if (count >= 0) {
            done += static_cast<std::size_t>(count);
        } else if (errno != EINTR) {
            throw_errno();
        }
    }
}

LockResult File::try_lock_byte(std::uint64_t byte) const {
    if (set_lock(handle_, F_WRLCK, static_cast<off_t>(byte % std::numeric_limits<off_t>::max()), 1)) {
        return LockResult::taken;
    }
    return errno == EAGAIN || errno == EACCES || errno == EINTR ? LockResult::busy : LockResult::unsupported;
}

void File::unlock_bytes() const noexcept {
    set_lock(handle_, F_UNLCK, 0, 0);
}

void File::mark_in_use() const {
    ::flock(handle_, LOCK_EX | LOCK_NB);
}

bool File::is_in_use() const {
    return ::flock(handle_, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

bool may_read_and_write(const std::filesystem::path& file) {
    return ::access(file.c_str(), R_OK | W_OK) == 0;
}

bool may_create_in(const std::filesystem::path& folder) {
    return ::access(folder.c_str(), W_OK | X_OK) == 0;
}

}  // namespace ggml_openvino::os
