// Each batch of heads has its own two matmuls, and the plugin reuses one batch's memory for the next. A Loop
// would need fewer ops, but would make the host wait in every layer.

#include "targets/device/capped_attention.h"

#include <openvino/op/softmax.hpp>
#include <openvino/op/tanh.hpp>

#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

#include "lower/axes.h"

namespace ggml_openvino::device {
namespace {

using namespace lower;

/// The scores of so many heads take 16 MiB, for a batch of 512 tokens at a depth of 4096.
constexpr std::int32_t heads_at_once = 4;

/// Zeros that are ready only once `x` is. Without such a control edge, the plugin runs all batches side by
/// side.
Value zeros_after(const Value& x) {
    const Value any = sum(sum(x, 3), 1);
    return converted(less(any, any), ov::element::f16);
}

}  // namespace

Value capped_attention(Lowering& l, const AttentionOperands& operands, const SoftCap& cap) {
    const std::int32_t heads = static_size(operands.queries, 1);
    const std::int32_t shared = static_size(operands.keys, 2);
    const std::int32_t group = heads / shared;
    const std::int32_t at_once = std::clamp(heads_at_once / group, 1, shared);

    // The heads of a GQA group become more rows, so that the cache is not copied for each.
    const Value queries =
        reshape_keeping(operands.queries, {0, shared, -1, static_size(operands.queries, 3)});
    std::optional<Value> mask = operands.mask;
    if (mask && group > 1) {
        const auto repeat = [&] {
            return std::vector{concat(std::vector(static_cast<std::size_t>(group), *mask), 2)};
        };
        mask = l.shared({{graph::Name("REPEAT")}, group, {*mask}}, repeat).front();
    }
    const Value before = converted(cap.before, ov::element::f16);
    const Value after = converted(cap.after * scalar(operands.scale), ov::element::f16);

    std::vector<Value> outputs;
    for (std::int32_t first = 0; first < shared; first += at_once) {
        std::vector<std::int32_t> ids(static_cast<std::size_t>(std::min(at_once, shared - first)));
        std::iota(ids.begin(), ids.end(), first);
        const auto batch = [&](const Value& x, int axis) {
            return at_once == shared ? x : gather(x, integers(ids), axis);
        };
        const Value asked =
            outputs.empty() ? batch(queries, 1) : batch(queries, 1) + zeros_after(outputs.back());
        const Value dots = dot_each(asked, swap_middle(batch(operands.keys, 2)));
        const Value scores = make<ov::op::v0::Tanh>(dots * before) * after;
        const Value weights = make<ov::op::v8::Softmax>(mask ? scores + *mask : scores, 3);
        outputs.push_back(matmul(weights, swap_middle(batch(operands.values, 2))));
    }
    return reshape_keeping(concat(outputs, 1), {0, heads, -1, static_size(operands.values, 3)});
}

}  // namespace ggml_openvino::device
