#include "store/lock.h"

#include "base/log.h"

#include <fcntl.h>

#include <cerrno>
#include <limits>
#include <thread>

namespace ggml_openvino::store {
namespace {

/// A length of 0 reaches to the end of all offsets.
bool set_lock(const Descriptor& file, short type, off_t start, off_t length) {
    struct flock range = {};
    range.l_type = type;
    range.l_whence = SEEK_SET;
    range.l_start = start;
    range.l_len = length;
    return ::fcntl(*file, F_OFD_SETLK, &range) == 0;
}

}  // namespace

Lock Lock::take(Descriptor file, std::uint64_t byte, std::chrono::milliseconds patience) {
    // The kernel's own wait has no time limit, and a library may not use signals to give it one.
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (!set_lock(file, F_WRLCK, static_cast<off_t>(byte % std::numeric_limits<off_t>::max()), 1)) {
        if (errno != EAGAIN && errno != EACCES && errno != EINTR) {
            return {};
        }
        if (std::chrono::steady_clock::now() >= deadline) {
            log::warning("gave up waiting for another compile of the same model after {} s",
                         std::chrono::duration<double>(patience).count());
            return {};
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return Lock(std::move(file));
}

Lock& Lock::operator=(Lock&& other) noexcept {
    const Lock released(std::exchange(file_, std::move(other.file_)));
    return *this;
}

Lock::~Lock() {
    // Closing is not enough while a child that the host has forked shares the open file.
    if (file_) {
        set_lock(file_, F_UNLCK, 0, 0);
    }
}

}  // namespace ggml_openvino::store
