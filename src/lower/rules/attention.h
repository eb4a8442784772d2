#pragma once

// The part of attention's decomposition that a target can use with a fused op of its own.

#include "lower/lowering.h"

namespace ggml_openvino::lower {

/// A mask may have more rows than the scores, and repeats over heads and sequences. `rows` has the sizes of
/// the scores along axes 1 to 3.
Value fitted_mask(Lowering& l, graph::TensorId mask, graph::TensorId rows);

}  // namespace ggml_openvino::lower
