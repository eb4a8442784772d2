#pragma once

// The part of ROPE's decomposition that a target can use with a rotation of its own.

#include "lower/lowering.h"

namespace ggml_openvino::lower {

/// For each token, one row: a scaled cosine for each channel, and then a signed sine for each. All nodes with
/// the same parameters and positions share it.
Value cos_sin_table(Lowering& l, const graph::Node& node);

}  // namespace ggml_openvino::lower
