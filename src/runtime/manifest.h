#pragma once

// The manifest is stored beside a blob, and says when the program may run and what its ports mean.

#include <cstddef>
#include <span>
#include <vector>

#include "graph/geometry.h"
#include "graph/guard.h"

namespace ggml_openvino::runtime {

/// What goes with a blob. The key names the build that wrote it, so records are stored as they lie in memory:
///
///     manifest = list(guard) interface samples
///     interface, samples = list(byte)            ; each sample is a list(layout) within that
struct Manifest {
    std::vector<graph::Guard> guards;
    std::vector<std::byte> interface;  ///< As in `lower::Lowered`.
    /// What it was made for. A process that finds a guard broken compiles for these too.
    std::vector<graph::Geometry> samples;

    [[nodiscard]] std::vector<std::byte> encode() const;

    /// Throws unless the bytes are a manifest of a graph with that many tensors.
    static Manifest decode(std::span<const std::byte> bytes, std::size_t tensors);
};

}  // namespace ggml_openvino::runtime
