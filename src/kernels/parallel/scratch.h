#pragma once

// Working memory for kernels, which is reused from call to call.

#include <cstddef>
#include <cstdint>
#include <memory>

namespace ggml_openvino::kernels {

/// Uninitialized memory on a cache line's boundary, which only ever grows.
class AlignedBuffer {
public:
    [[nodiscard]] std::int64_t size() const { return size_; }

    /// Room for so many bytes. Growing loses the contents.
    std::byte* reserve(std::int64_t bytes);

private:
    struct alignas(64) Line {
        std::byte bytes[64];
    };

    std::unique_ptr<Line[]> lines_;
    std::int64_t size_ = 0;
};

/// A buffer that is borrowed from the thread's own pool, so that kernels do not fault pages in at each call.
/// A pool, not one buffer, because a thread that waits for a fork may be given other kernels to run.
class Scratch {
public:
    explicit Scratch(std::int64_t bytes);
    ~Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;

    [[nodiscard]] std::byte* bytes() const { return bytes_; }
    [[nodiscard]] float* floats() const { return reinterpret_cast<float*>(bytes_); }

private:
    std::byte* bytes_;
};

}  // namespace ggml_openvino::kernels
