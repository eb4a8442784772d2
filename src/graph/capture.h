#pragma once

#include <vector>

#include "graph/geometry.h"
#include "graph/graph.h"
#include "host/abi.h"

namespace ggml_openvino::graph {

/// The host's tensor behind each `TensorId`: where the data is, and a name for messages.
using Bindings = std::vector<const host::Tensor*>;

/// A ggml graph, taken apart into what a program is made for and what it is run with.
struct Capture {
    Graph graph;
    Geometry geometry;
    /// The factor of each SCALE, which is data since it carries LoRA scales. Parameter 0 of the node is
    /// its position here.
    std::vector<float> factors;
    Bindings bindings;
};

/// Reads no tensor's data, so it works before the graph is allocated, and with the same result.
Capture capture(const host::Graph& split);

Signature signature(const host::Tensor& node);

}  // namespace ggml_openvino::graph
