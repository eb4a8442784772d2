#pragma once

// Strided layouts, counted in elements rather than bytes. Guards and index maps use them to tell how views of
// one root relate.

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "graph/geometry.h"
#include "graph/graph.h"

namespace ggml_openvino::graph {

/// A tensor's axes, from the innermost to the outermost.
using Order = std::array<std::uint8_t, 4>;
inline constexpr Order natural{0, 1, 2, 3};

constexpr bool is_order(const Order& order) {
    return std::ranges::is_permutation(order, natural);
}

using Index = std::array<std::int64_t, 4>;

/// The numbers of a tensor's axes, put in that order.
constexpr Index in_order(const Index& by_axis, const Order& order) {
    Index ordered{};
    for (std::size_t i = 0; i < 4; ++i) {
        ordered[i] = by_axis[order[i]];
    }
    return ordered;
}

/// Which of its root's elements a tensor has: a `Layout` counted in elements, with its axes in some order.
struct StridedLayout {
    StridedLayout(const Type& type, const Layout& layout, const Order& order);

    [[nodiscard]] bool empty() const { return sizes[0] * sizes[1] * sizes[2] * sizes[3] == 0; }

    /// Each axis steps over all that is inside it, so that no element comes twice and `locate` works.
    [[nodiscard]] bool nested() const;

    /// Nested, with no gaps.
    [[nodiscard]] bool packed() const;

    /// The longest run of neighbouring elements that all rows are made of and aligned to. 0 stands for any.
    [[nodiscard]] std::int64_t grain() const;

    [[nodiscard]] std::int64_t address(const Index& index) const;

    /// The element at that address, or else the last one before it. The layout is nested and not empty.
    [[nodiscard]] Index at_or_before(std::int64_t address) const;

    /// The element at that address, if there is one. The layout is nested.
    [[nodiscard]] std::optional<Index> locate(std::int64_t address) const;

    Index sizes;
    Index steps{};
    std::int64_t start;
};

}  // namespace ggml_openvino::graph
