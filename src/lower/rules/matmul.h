#pragma once

// The part of MUL_MAT_ID's decomposition that a target can use with experts in a form of its own.

#include <functional>
#include <vector>

#include "lower/lowering.h"

namespace ggml_openvino::lower {

/// Multiplies rows by one expert's matrix: [..., columns] to [..., rows].
using Expert = std::function<Value(const Value&)>;

/// Lowers a MUL_MAT_ID to a matmul for each expert.
void matmul_by_expert(Lowering& l, const graph::Node& node, const std::vector<Expert>& experts);

}  // namespace ggml_openvino::lower
