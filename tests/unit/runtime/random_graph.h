#pragma once

// Seeded random graphs, with views and in-place writes.

#include "rig/builder.h"

namespace ggml_openvino::runtime {

/// The seeds of a random graph with views, in-place writes and duplicate names. Graphs with one `structure`
/// have the same ops and edges, whatever their geometry.
struct Seeds {
    unsigned structure;
    unsigned geometry;  ///< The sizes of the leaves, and which part of a tensor each op sees in what order.
    unsigned nudge;     ///< Changes the views of a few ops, so that often just one guard can tell.
};

rig::GraphSpec random_graph(Seeds seeds);

}  // namespace ggml_openvino::runtime
