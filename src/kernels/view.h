#pragma once

// A view is how a kernel sees a tensor: an address, a format, and ggml's sizes and strides.

#include <array>
#include <cstddef>
#include <cstdint>

#include "formats/format.h"

namespace ggml_openvino::kernels {

using namespace formats;

/// Strided memory, innermost axis first. Kernels are right for any strides unless their header says
/// otherwise, and fast for packed rows.
struct View {
    std::byte* data = nullptr;
    Format format = Format::f32;
    std::array<std::int64_t, 4> ne{};  ///< Elements along each axis. Any of them may be 0.
    std::array<std::int64_t, 4>
        nb{};  ///< Bytes from one element to the next; on axis 0, one block to the next.

    [[nodiscard]] std::byte* row(std::int64_t i1, std::int64_t i2 = 0, std::int64_t i3 = 0) const {
        return data + i1 * nb[1] + i2 * nb[2] + i3 * nb[3];
    }
    [[nodiscard]] std::int64_t rows() const { return ne[1] * ne[2] * ne[3]; }
    [[nodiscard]] bool empty() const { return ne[0] == 0 || rows() == 0; }
};

inline float* floats(std::byte* data) {
    return reinterpret_cast<float*>(data);
}

}  // namespace ggml_openvino::kernels
