#pragma once

// Every tensor is a value of rank 4, while a GPU's tuned matmuls take three axes, and its experts take their
// slots first. A reshape between a matmul and its neighbours would keep them from fusing, and a transpose is
// a kernel.

#include <openvino/core/model.hpp>

#include <functional>

#include "lower/value.h"

namespace ggml_openvino::device {

/// Moves such changes of shape down through element-wise ops and norms, until they meet their opposites.
void sink_changes_of_shape(const ov::Model& model);

/// For a plugin that lacks `activates_reshapes`. Each activation of a static shape gets a multiplication by
/// `one()` to fuse with, unless it follows arithmetic. Plugins make reshapes out of matmuls, transposes and
/// more.
void shield_activations(const ov::ResultVector& results, const std::function<lower::Value()>& one);

}  // namespace ggml_openvino::device
