#pragma once

// The definition of attention, a query at a time. It serves CPUs without AVX2, and the tests compare against
// it.

#include "kernels/attention/attention.h"

namespace ggml_openvino::kernels::reference {

void attend_row(const Attention& attention, std::int64_t token, std::int64_t head, std::int64_t sequence);

void flash_attention(const Machine& machine, const Attention& attention);

}  // namespace ggml_openvino::kernels::reference
