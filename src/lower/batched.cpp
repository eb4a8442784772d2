#include "lower/batched.h"

#include <openvino/op/matmul.hpp>
#include <openvino/op/reshape.hpp>

#include <algorithm>

#include "lower/axes.h"
#include "lower/lowering.h"

namespace ggml_openvino::lower {
namespace {

/// Fixes the batch's size along the axis, and returns it.
std::int32_t pin(Lowering& l, Batch& batch, int axis) {
    batch.value = l.sizes().exact(batch.value, batch.like, axis);
    return static_cast<std::int32_t>(l.assumptions().fix(graph::size(batch.like, axis)));
}

Value with_heads(const Value& x, std::int32_t heads) {
    return make<ov::op::v1::Reshape>(x, integers({0, heads, -1, 0}), /*special_zero=*/true);
}

}  // namespace

Value multiply_batches(Lowering& l, Batch x, Batch w, bool transpose_w) {
    if (!l.sizes().broadcasts(w.like, x.like, 3)) {
        const std::int32_t sequences = pin(l, x, 3);
        const std::int32_t run = std::max(sequences / std::max(pin(l, w, 3), 1), 1);
        w.value = gather(w.value, count_to(integers({sequences})) / integer(run), 0);
    }
    if (l.sizes().broadcasts(w.like, x.like, 2)) {
        return make<ov::op::v0::MatMul>(x.value, w.value, /*transpose_a=*/false, transpose_w);
    }
    // The heads that share a matrix become more rows, so that a cache is not copied for each.
    const std::int32_t heads = pin(l, x, 2);
    const std::int32_t shared = pin(l, w, 2);
    return with_heads(
        make<ov::op::v0::MatMul>(with_heads(x.value, shared), w.value, /*transpose_a=*/false, transpose_w),
        heads);
}

}  // namespace ggml_openvino::lower
