#pragma once

// Guards are the conditions on geometry under which a program is right. They are checked before it runs.

#include <cstdint>
#include <span>

#include "graph/geometry.h"
#include "graph/graph.h"
#include "graph/strided_layout.h"

namespace ggml_openvino::graph {

/// Something that a program assumes about geometry. The program runs only where it holds.
struct Guard {
    enum class Kind : std::int32_t {
        equals,      ///< `a` is `value`.
        at_most,     ///< `a` is `value` or less.
        above,       ///< `a` is more than `value`, or 0.
        nonzero,     ///< `a` is not 0.
        divides,     ///< `value` divides `a`.
        same,        ///< `a` is `b`.
        broadcasts,  ///< `a` is 1 or `b`.
        within,      ///< `a` is `b` or less.
        multiple,    ///< `a` is a multiple of `b`.
        // These are about the tensor of `a`, with its axes in `order`.
        whole,    ///< It runs through all of its root's elements with no gaps.
        nested,   ///< See `StridedLayout::nested`.
        grained,  ///< `value` divides its `StridedLayout::grain`.
        alike,    ///< It has the layout of the tensor of `b`.
        leads,    ///< It runs through its root's first elements, as many as the tensor of `b` has.
        trails,   ///< It runs through all the others.
        apart,    ///< It shares no byte of its root with the tensor of `b`.
    };

    Kind kind = Kind::equals;
    Number a{};
    Number b{};
    Order order = natural;
    std::int64_t value = 0;

    static Guard equals(Number a, std::int64_t value) {
        return {.kind = Kind::equals, .a = a, .value = value};
    }
    static Guard at_most(Number a, std::int64_t value) {
        return {.kind = Kind::at_most, .a = a, .value = value};
    }
    static Guard above(Number a, std::int64_t value) { return {.kind = Kind::above, .a = a, .value = value}; }
    static Guard nonzero(Number a) { return {.kind = Kind::nonzero, .a = a}; }
    static Guard divides(Number a, std::int64_t value) {
        return {.kind = Kind::divides, .a = a, .value = value};
    }
    static Guard same(Number a, Number b) { return {.kind = Kind::same, .a = a, .b = b}; }
    static Guard broadcasts(Number a, Number b) { return {.kind = Kind::broadcasts, .a = a, .b = b}; }
    static Guard within(Number a, Number b) { return {.kind = Kind::within, .a = a, .b = b}; }
    static Guard multiple(Number a, Number b) { return {.kind = Kind::multiple, .a = a, .b = b}; }
    static Guard whole(TensorId tensor, const Order& order = natural) {
        return {.kind = Kind::whole, .a = {tensor}, .order = order};
    }
    static Guard nested(TensorId tensor, const Order& order) {
        return {.kind = Kind::nested, .a = {tensor}, .order = order};
    }
    static Guard grained(TensorId tensor, const Order& order, std::int64_t grain) {
        return {.kind = Kind::grained, .a = {tensor}, .order = order, .value = grain};
    }
    static Guard alike(TensorId a, TensorId b) { return {.kind = Kind::alike, .a = {a}, .b = {b}}; }
    static Guard leads(TensorId a, TensorId b) { return {.kind = Kind::leads, .a = {a}, .b = {b}}; }
    static Guard trails(TensorId a, TensorId b) { return {.kind = Kind::trails, .a = {a}, .b = {b}}; }
    static Guard apart(TensorId a, TensorId b) { return {.kind = Kind::apart, .a = {a}, .b = {b}}; }

    [[nodiscard]] bool holds(const Graph& graph, const Geometry& geometry) const;

    auto operator<=>(const Guard&) const = default;
};

/// The first guard that does not hold, if any.
const Guard* first_broken(std::span<const Guard> guards, const Graph& graph, const Geometry& geometry);

}  // namespace ggml_openvino::graph
