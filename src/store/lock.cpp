// Waits by polling, since the system's own wait has no time limit and a library may not use signals.

#include "store/lock.h"

#include <thread>

#include "base/log.h"

namespace ggml_openvino::store {

Lock Lock::take(os::File file, std::uint64_t byte, std::chrono::milliseconds patience,
                const std::function<void()>& while_waiting) {
    constexpr std::chrono::milliseconds noticeable(500);
    const auto start = std::chrono::steady_clock::now();
    for (os::LockResult result{}; (result = file.try_lock_byte(byte)) != os::LockResult::taken;) {
        if (result == os::LockResult::unsupported) {
            return {};
        }
        const auto waited = std::chrono::steady_clock::now() - start;
        if (waited >= patience) {
            log::warning("gave up waiting for another compile of the same model after {} s",
                         std::chrono::duration<double>(patience).count());
            return {};
        }
        if (waited >= noticeable) {
            while_waiting();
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
        file_.unlock_bytes();
    }
}

}  // namespace ggml_openvino::store
