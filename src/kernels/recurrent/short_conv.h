#pragma once

// The short convolution over tokens that comes before a scan.

#include "kernels/parallel/machine.h"
#include "kernels/view.h"

namespace ggml_openvino::kernels {

/// ggml's SSM_CONV. `x` is [taps - 1 + tokens, channels, sequences], and `weights` [taps, channels]. The
/// result is [channels, tokens, sequences], in packed rows of f32. Throws if they do not fit.
void short_conv(const Machine& machine, const View& x, const View& weights, const View& result);

}  // namespace ggml_openvino::kernels
