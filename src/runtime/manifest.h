#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "graph/geometry.h"
#include "graph/guard.h"
#include "lower/interface.h"

namespace ggml_openvino::runtime {

/// What goes with a blob. The key names the build that wrote it, so records are stored as they lie in memory:
///
///     manifest = list(guard) list(form) list(form) list(feed) list(window) count:u64 list(layout)*count
///     list(x)  = count:u64 x*count
struct Manifest {
    std::vector<graph::Guard> guards;
    lower::Interface interface;
    /// What it was made for. A process that finds a guard broken compiles for these too.
    std::vector<graph::Geometry> samples;

    [[nodiscard]] std::vector<std::byte> encode() const;

    /// Throws unless the bytes are a manifest of a graph with that many tensors.
    static Manifest decode(std::span<const std::byte> bytes, std::size_t tensors);
};

}  // namespace ggml_openvino::runtime
