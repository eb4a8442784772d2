#pragma once

// Activations, and the gated linear units that are built on them. Views are as in elementwise.h.

#include <cstdint>

#include "kernels/parallel/machine.h"
#include "kernels/view.h"

namespace ggml_openvino::kernels {

/// `gelu` is the approximation by tanh.
enum class Activation : std::uint8_t { sigmoid, silu, gelu, gelu_quick };

void activate(const Machine& machine, Activation activation, const View& x, const View& result);
void relu(const Machine& machine, const View& x, const View& result);
void hyperbolic_tangent(const Machine& machine, const View& x, const View& result);
void softplus(const Machine& machine, const View& x, const View& result);

/// The activation of `gate`, times `linear`.
void glu(const Machine& machine, Activation activation, const View& gate, const View& linear,
         const View& result);

/// gpt-oss's unit. Both operands are limited first, the sigmoid has a slope, and `linear` gains 1.
void swiglu_oai(const Machine& machine, const View& gate, const View& linear, float slope, float limit,
                const View& result);

}  // namespace ggml_openvino::kernels
