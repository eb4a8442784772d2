#pragma once

// A root of state moves to the device when a program first wants it there, and stays. The host's addresses
// for it then lead nowhere: our buffers pass reads and writes on, and a use of `tensor->data` faults, as with
// any GPU backend, where it would otherwise be lost.

#include <openvino/runtime/tensor.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <span>

#include "runtime/device.h"
#include "targets/device/write_tracker.h"

namespace ggml_openvino::device {

/// Bytes in the device's memory.
class DeviceBytes {
public:
    /// A copy of those.
    DeviceBytes(const runtime::Device& device, ByteRange bytes);

    /// Differs for all that were ever made, which their addresses do not.
    [[nodiscard]] std::uint64_t serial() const { return serial_; }
    [[nodiscard]] std::size_t size() const { return all_.get_byte_size(); }

    /// Throws if that would reach outside.
    [[nodiscard]] ov::Tensor part(std::size_t offset, const ov::element::Type& type,
                                  const ov::Shape& shape) const;

    void read(std::size_t offset, std::span<std::byte> into) const;
    void write(std::size_t offset, ByteRange bytes) const;

private:
    const runtime::Device* device_;
    ov::Tensor all_;
    std::uint64_t serial_;
};

/// Any thread may call.
class DeviceMemory {
public:
    DeviceMemory(const runtime::Device& device, WriteTracker& tracker) : device_(device), tracker_(tracker) {}

    // Only the roots in such a buffer can move. It comes from `os::allocate_pages`.
    void open(ByteRange buffer);
    void close(ByteRange buffer);

    /// Moves the root to the device, unless it is there. Nothing if it cannot move.
    std::optional<DeviceBytes> hold(std::span<std::byte> root);

    /// Moves back every root that overlaps the bytes.
    void bring_to_host(ByteRange bytes);

    // These work on any part of an open buffer, wherever its roots are.
    void read(ByteRange part, void* into);
    void write(std::span<std::byte> part, const void* from);
    void fill(std::span<std::byte> part, std::uint8_t value);

private:
    using Roots = std::map<std::byte*, DeviceBytes>;

    /// Goes through the part piece by piece. Each is at `offset` in `home`, or in host memory if that is
    /// null.
    using Visit =
        std::function<void(std::span<std::byte> piece, const DeviceBytes* home, std::size_t offset)>;
    void for_pieces(std::span<std::byte> part, const Visit& visit);

    Roots::iterator first_overlap(ByteRange bytes);
    void move_to_host(ByteRange bytes);

    const runtime::Device& device_;
    WriteTracker& tracker_;
    std::mutex mutex_;
    std::map<const std::byte*, std::size_t> buffers_;
    Roots roots_;  ///< By their address in the host. None overlap.
};

}  // namespace ggml_openvino::device
