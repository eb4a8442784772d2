#pragma once

#include "kernels/attention.h"
#include "kernels/product.h"

/// The definitions, a row at a time: for CPUs without AVX2, and for tests to compare against.
namespace ggml_openvino::kernels::reference {

void multiply(const Machine& machine, const Product& product, const View& x);

/// The ids have been checked.
void multiply_experts(const Machine& machine, const Product& product, const View& x, const View& ids);

void attend_row(const Attention& attention, std::int64_t token, std::int64_t head, std::int64_t sequence);

void attend(const Machine& machine, const Attention& attention);

}  // namespace ggml_openvino::kernels::reference
