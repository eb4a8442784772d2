#pragma once

// Seeded elements for the example on which an op is proved, and the comparison of two results.

#include <cstdint>

#include "kernels/view.h"
#include "lower/shapes.h"

namespace ggml_openvino::runtime {

/// Fills a packed view. With `skips`, one of any experts' ids is -1.
void fill_example(const kernels::View& view, const lower::Elements& elements, std::uint32_t seed, bool skips);

/// The squared difference of two packed views over the squared size of the first. It is infinite if they
/// differ in an element that is not finite.
double relative_error(const kernels::View& expected, const kernels::View& actual, bool rows_unordered);

}  // namespace ggml_openvino::runtime
