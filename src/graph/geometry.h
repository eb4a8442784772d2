#pragma once

// Geometry is the part of a graph that changes from batch to batch: each tensor's sizes, strides and offset.

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "graph/graph.h"

namespace ggml_openvino::graph {

/// Where a tensor's elements lie in its root's memory. Axis 0 is the innermost, as in ggml.
struct Layout {
    static constexpr int numbers = 9;
    static constexpr int offset_field = 8;

    std::array<std::int64_t, 4> ne{};  ///< Sizes.
    std::array<std::int64_t, 4> nb{};  ///< Strides in bytes.
    std::int64_t offset = 0;           ///< In bytes.

    /// The layout with no gaps.
    static Layout packed(const std::array<std::int64_t, 4>& ne, std::int64_t block_elements,
                         std::int64_t block_bytes);

    /// The numbers above, counted through from 0.
    [[nodiscard]] std::int64_t operator[](int field) const;

    [[nodiscard]] std::int64_t elements() const { return ne[0] * ne[1] * ne[2] * ne[3]; }

    /// Bytes from the first element to the end of the last.
    [[nodiscard]] std::int64_t extent(std::int64_t block_elements, std::int64_t block_bytes) const;

    bool operator==(const Layout&) const = default;
};

/// One of the numbers of a geometry.
struct Number {
    TensorId tensor = 0;
    std::int32_t field = 0;

    [[nodiscard]] bool exists_among(std::size_t tensors) const {
        return tensor >= 0 && std::cmp_less(tensor, tensors) && field >= 0 && field < Layout::numbers;
    }

    auto operator<=>(const Number&) const = default;
};

constexpr Number size(TensorId tensor, int axis) {
    return {tensor, axis};
}

/// The layouts of a graph's tensors in one run.
struct Geometry {
    std::vector<Layout> layouts;

    [[nodiscard]] const Layout& operator[](TensorId id) const {
        return layouts[static_cast<std::size_t>(id)];
    }
    [[nodiscard]] std::int64_t operator[](Number number) const {
        return (*this)[number.tensor][number.field];
    }

    bool operator==(const Geometry&) const = default;
};

}  // namespace ggml_openvino::graph
