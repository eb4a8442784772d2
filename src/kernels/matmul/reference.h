#pragma once

// The definition of a matmul, a row at a time. It serves CPUs without AVX2, and the tests compare against it.

#include "kernels/matmul/matmul.h"

namespace ggml_openvino::kernels::reference {

void matmul(const Machine& machine, const Matmul& op, const View& x);

/// The ids have been checked.
void matmul_experts(const Machine& machine, const Matmul& op, const View& x, const View& ids);

}  // namespace ggml_openvino::kernels::reference
