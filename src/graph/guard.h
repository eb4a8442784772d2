#pragma once

#include <cstdint>
#include <span>

#include "graph/geometry.h"
#include "graph/graph.h"

namespace ggml_openvino::graph {

/// Something that a program assumes about geometry. The program runs only where it holds.
struct Guard {
    enum class Kind : std::int64_t {
        equals,      ///< `a` is `value`.
        at_most,     ///< `a` is `value` or less.
        same,        ///< `a` is `b`.
        broadcasts,  ///< `a` is 1 or `b`.
        whole,       ///< The tensor of `a` runs through all of its root's elements, in order, with no gaps.
    };

    Kind kind = Kind::equals;
    Number a{};
    Number b{};
    std::int64_t value = 0;

    static Guard equals(Number a, std::int64_t value) {
        return {.kind = Kind::equals, .a = a, .value = value};
    }
    static Guard at_most(Number a, std::int64_t value) {
        return {.kind = Kind::at_most, .a = a, .value = value};
    }
    static Guard same(Number a, Number b) { return {.kind = Kind::same, .a = a, .b = b}; }
    static Guard broadcasts(Number a, Number b) { return {.kind = Kind::broadcasts, .a = a, .b = b}; }
    static Guard whole(TensorId tensor) { return {.kind = Kind::whole, .a = {tensor}}; }

    [[nodiscard]] bool holds(const Graph& graph, const Geometry& geometry) const;

    auto operator<=>(const Guard&) const = default;
};

/// The first guard that does not hold, if any.
const Guard* first_broken(std::span<const Guard> guards, const Graph& graph, const Geometry& geometry);

}  // namespace ggml_openvino::graph
