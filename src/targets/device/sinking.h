#pragma once

// Every tensor is a value of rank 4, while a GPU's tuned matmuls take three axes, and its experts take their
// slots first. A reshape between a matmul and its neighbours would keep them from fusing, and a transpose is
// a kernel.

#include <openvino/core/model.hpp>

namespace ggml_openvino::device {

/// Moves such changes of shape down through element-wise ops and norms, until they meet their opposites.
void sink_changes_of_shape(const ov::Model& model);

}  // namespace ggml_openvino::device
