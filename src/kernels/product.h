#pragma once

#include <span>

#include "kernels/machine.h"
#include "kernels/view.h"

namespace ggml_openvino::kernels {

struct Product {
    View weights;  ///< [k, n, ...] in any real format.
    View result;   ///< f32 [n, ...], packed rows.
};

/// ggml's MUL_MAT for each product, on one f32 input `x` of [k, m, b2, b3], which is rounded once for all.
void multiply(const Machine& machine, std::span<const Product> products, const View& x);

/// ggml's MUL_MAT_ID likewise: weights are [k, n, experts], `x` is [k, 1 or used, tokens] and `ids` is i32
/// [used, tokens]. An id of -1 gives a row of zeros. Throws if another names no expert.
void multiply_experts(const Machine& machine, std::span<const Product> products, const View& x,
                      const View& ids);

}  // namespace ggml_openvino::kernels
