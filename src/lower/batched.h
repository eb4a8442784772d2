#pragma once

#include "graph/graph.h"
#include "lower/value.h"

namespace ggml_openvino::lower {

class Lowering;

/// Matrices along the two inner axes, as many as a tensor has along its axes 2 and 3.
struct Batch {
    Value value;
    graph::TensorId like;
};

/// `x` times `w`, or its transpose. As in ggml, each matrix of `w` serves a run of neighbours in `x`.
Value multiply_batches(Lowering& l, Batch x, Batch w, bool transpose_w);

}  // namespace ggml_openvino::lower
