#pragma once

#include <cstddef>
#include <cstdint>

namespace ggml_openvino::kernels {

/// Uninitialized memory on a cache line's boundary, borrowed from the thread's own pool so that kernels
/// neither allocate nor fault pages in. A pool, not one buffer, because a thread that waits for a fork may be
/// given other kernels to run.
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
