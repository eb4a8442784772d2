#pragma once

// How to lower the nodes whose instruction is not simply the node: it takes in other nodes, or operands that
// the graph does not have. A row of the kernel table names its pattern.

#include "graph/graph.h"

namespace ggml_openvino::lower {
class Lowering;
}

namespace ggml_openvino::cpu {

class CpuBuilder;

/// One instruction for a MUL_MAT or MUL_MAT_ID and the later ones of other weights with the same input, such
/// as Q, K and V, or gate and up. The input is then rounded once. Its sources are the input, any ids, and
/// then the weights for each result.
void joined_matmuls(CpuBuilder& builder, lower::Lowering& l, const graph::Node& node);

/// Its sources are the heads and the cos/sin table, which OpenVINO computes once for all layers.
void rope_from_table(CpuBuilder& builder, lower::Lowering& l, const graph::Node& node);

/// Its sources are the node's one, and all the run-time scalars.
void with_runtime_scalars(CpuBuilder& builder, lower::Lowering& l, const graph::Node& node);

}  // namespace ggml_openvino::cpu
