#pragma once

// An exclusive lock on one byte of a file, so that one empty file serves every key. It keeps processes and
// threads from compiling the same program at once.

#include <chrono>
#include <cstdint>
#include <functional>
#include <utility>

#include "os/file.h"

namespace ggml_openvino::store {

class Lock {
public:
    Lock() = default;
    Lock(Lock&&) noexcept = default;
    Lock& operator=(Lock&& other) noexcept;
    ~Lock();

    /// Empty if the byte is still held after `patience`, or if the file system has no locks. `while_waiting`
    /// is called again and again, once the wait is long enough for a person to notice.
    static Lock take(os::File file, std::uint64_t byte, std::chrono::milliseconds patience,
                     const std::function<void()>& while_waiting);

    explicit operator bool() const { return static_cast<bool>(file_); }

private:
    explicit Lock(os::File file) : file_(std::move(file)) {}

    os::File file_;
};

}  // namespace ggml_openvino::store
