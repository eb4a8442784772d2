#pragma once

// The kernels that take in a whole row for each element of their result: norms, and what a router needs.
// Views are as in elementwise.h.

#include <optional>

#include "kernels/parallel/machine.h"
#include "kernels/view.h"

namespace ggml_openvino::kernels {

void rms_norm(const Machine& machine, const View& x, float epsilon, const View& result);
void layer_norm(const Machine& machine, const View& x, float epsilon, const View& result);

/// Divides each row by its length, or by `least` if that is more.
void l2_norm(const Machine& machine, const View& x, float least, const View& result);

void sum_rows(const Machine& machine, const View& x, const View& result);

/// Of `x * scale + mask`. The mask may be larger than `x`, and repeats along its outer axes.
void softmax(const Machine& machine, const View& x, const std::optional<View>& mask, float scale,
             const View& result);

/// The result is i32, and is not `x`'s memory. Equal elements keep their order.
void argsort(const Machine& machine, const View& x, bool descending, const View& result);

}  // namespace ggml_openvino::kernels
