#pragma once

// Which nodes make up the experts of a layer: those from its first MUL_MAT_ID to its last, if each pair of a
// token and one of its experts goes through them by itself.

#include <cstddef>
#include <span>

#include "graph/capture.h"

namespace ggml_openvino::device {

/// How many of the nodes, from the first. 0 if that is no MUL_MAT_ID on weights.
std::size_t count_expert_nodes(const graph::Capture& capture, std::span<const graph::Node> nodes);

}  // namespace ggml_openvino::device
