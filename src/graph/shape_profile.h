#pragma once

// A shape profile tells lowering which sizes of a graph vary, so that one program can serve prompts and
// generation alike.

#include <cstddef>
#include <span>
#include <vector>

#include "graph/geometry.h"

namespace ggml_openvino::graph {

/// The geometries in which one structure has been seen: the evidence for what a program may assume.
/// Forgetting one can cost a compile and nothing else.
class ShapeProfile {
public:
    static constexpr std::size_t capacity = 12;

    /// Keeps a geometry if it changes a number that had never changed.
    void observe(const Geometry& geometry);

    /// Keeps a geometry that a program was made for, so that later programs serve it too.
    void keep(const Geometry& geometry);

    [[nodiscard]] std::span<const Geometry> samples() const { return samples_; }

private:
    std::vector<Geometry> samples_;
};

}  // namespace ggml_openvino::graph
