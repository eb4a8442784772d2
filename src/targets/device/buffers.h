#pragma once

// The device target's buffers, and the account of what they will take on the device.

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <utility>

#include "runtime/buffer.h"
#include "runtime/device.h"
#include "targets/device/device_memory.h"
#include "targets/device/write_tracker.h"

namespace ggml_openvino::device {

/// It must outlive the buffers that it makes. Any thread may call.
class Buffers {
public:
    /// `freed` is given the addresses of each buffer that goes.
    Buffers(const runtime::Device& device, std::function<void(ByteRange)> freed)
        : device_(device), freed_(std::move(freed)) {}

    // As in `runtime::Target`.
    [[nodiscard]] runtime::Device::Memory room() const;
    [[nodiscard]] std::unique_ptr<runtime::Buffer> allocate(std::size_t size);
    [[nodiscard]] std::unique_ptr<runtime::Buffer> borrow(std::span<std::byte> memory,
                                                          std::size_t largest_tensor);

    [[nodiscard]] const runtime::Device& device() const { return device_; }
    [[nodiscard]] WriteTracker& tracker() { return tracker_; }
    [[nodiscard]] const WriteTracker& tracker() const { return tracker_; }
    [[nodiscard]] DeviceMemory& memory() { return memory_; }

private:
    class Tracked;
    class Owned;

    const runtime::Device& device_;
    std::function<void(ByteRange)> freed_;
    std::atomic<std::size_t> booked_ = 0;
    WriteTracker tracker_;
    DeviceMemory memory_{device_, tracker_};
};

}  // namespace ggml_openvino::device
