#pragma once

// Matrix multiplication with weights in any format, read in place from the GGUF: for dense layers, and for
// the experts of a MoE.

#include <span>

#include "kernels/parallel/machine.h"
#include "kernels/view.h"

namespace ggml_openvino::kernels {

struct Matmul {
    View weights;  ///< [k, n, ...] in any decodable format.
    View result;   ///< f32 [n, ...], packed rows.
};

/// ggml's MUL_MAT for each matmul, on one f32 input `x` of [k, m, b2, b3], which is rounded once for all.
void matmul(const Machine& machine, std::span<const Matmul> ops, const View& x);

/// ggml's MUL_MAT_ID likewise: weights are [k, n, experts], `x` is [k, 1 or used, tokens] and `ids` is i32
/// [used, tokens]. An id of -1 gives a row of zeros. Throws if another names no expert.
void matmul_experts(const Machine& machine, std::span<const Matmul> ops, const View& x, const View& ids);

}  // namespace ggml_openvino::kernels
