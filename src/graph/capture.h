#pragma once

// Capture copies a ggml graph into plain values. From then on, nothing needs ggml's structures but for the
// addresses of the data.

#include <vector>

#include "graph/geometry.h"
#include "graph/graph.h"
#include "host/host.h"

namespace ggml_openvino::graph {

/// The host's tensor behind each `TensorId`: where the data is, and a name for messages.
using Bindings = std::vector<const host::GgmlTensor*>;

/// A ggml graph, taken apart into what a program is made for and what it is run with.
struct Capture {
    Graph graph;
    Geometry geometry;
    /// The factor and bias of each SCALE, which are data: they carry LoRA scales and a request's sampling
    /// options. Parameter 0 of the node is their position here, and parameter 1 says if there is a bias.
    std::vector<float> runtime_scalars;
    Bindings bindings;
    const host::Host* host = nullptr;  ///< Whose tensors those are.
};

/// Reads no tensor's data, so it works before the graph is allocated, and with the same result.
/// If the graph is `watched`, the host will also look at the sources of its last node.
Capture capture(const host::Host& host, const host::GgmlGraph& split, bool watched = false);

Signature signature(const host::Host& host, const host::GgmlTensor& node);

}  // namespace ggml_openvino::graph
