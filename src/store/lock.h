#pragma once

#include "store/descriptor.h"

#include <chrono>
#include <cstdint>
#include <utility>

namespace ggml_openvino::store {

/// An exclusive lock on one byte of a file, so that one empty file serves every key. It belongs to the open
/// file, not to the process: threads exclude each other too, and the kernel frees it when its holder dies.
class Lock {
public:
    Lock() = default;
    Lock(Lock&&) noexcept = default;
    Lock& operator=(Lock&& other) noexcept;
    ~Lock();

    /// Empty if the byte is still held after `patience`, or if the file system has no locks.
    static Lock take(Descriptor file, std::uint64_t byte, std::chrono::milliseconds patience);

    explicit operator bool() const { return static_cast<bool>(file_); }

private:
    explicit Lock(Descriptor file) : file_(std::move(file)) {}

    Descriptor file_;
};

}  // namespace ggml_openvino::store
