#pragma once

// The memory in which ggml keeps its tensors. The host reads and writes it through these calls, so a target
// can keep it wherever it likes, and hears of every change.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace ggml_openvino::runtime {

/// A cache line, and an AVX-512 vector.
inline constexpr std::size_t buffer_alignment = 64;

class Buffer {
public:
    Buffer() = default;
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    virtual ~Buffer() = default;

    /// The addresses that the host gives its tensors. The calls below take parts of them.
    [[nodiscard]] virtual std::span<std::byte> addresses() const = 0;

    virtual void read(std::span<const std::byte> part, void* into) const = 0;
    virtual void write(std::span<std::byte> part, const void* from) = 0;
    virtual void fill(std::span<std::byte> part, std::uint8_t value) = 0;

    /// The host has put a tensor into borrowed memory, and the device will need so many bytes for it. Much of
    /// such memory may belong to other devices.
    virtual void book(std::size_t /*size*/) {}
};

/// Plain host memory.
class HostBuffer : public Buffer {
public:
    /// Throws if there is too little.
    explicit HostBuffer(std::size_t size);

    /// The caller keeps the memory.
    explicit HostBuffer(std::span<std::byte> memory) : memory_(memory) {}

    [[nodiscard]] std::span<std::byte> addresses() const override { return memory_; }
    void read(std::span<const std::byte> part, void* into) const override;
    void write(std::span<std::byte> part, const void* from) override;
    void fill(std::span<std::byte> part, std::uint8_t value) override;

private:
    std::shared_ptr<void> owned_;
    std::span<std::byte> memory_;
};

}  // namespace ggml_openvino::runtime
