// What a tile allows that no other graph does.

#include <openvino/op/broadcast.hpp>
#include <openvino/op/scaled_dot_product_attention.hpp>

#include <array>

#include "lower/axes.h"
#include "lower/rule.h"
#include "targets/device/builder.h"
#include "targets/device/rules/rules.h"

namespace ggml_openvino::device {
namespace {

using namespace lower;
using graph::Node;
using graph::size;

/// K or V with a head for each of the query's. The NPU's compiler knows this spelling, and copies nothing.
Value for_each_head(const Value& x, std::int32_t heads) {
    const std::int32_t own = static_size(x, 1);
    const std::int32_t cells = static_size(x, 2);
    const std::int32_t width = static_size(x, 3);
    if (own == heads) {
        return x;
    }
    const Value groups =
        make<ov::op::v3::Broadcast>(unsqueeze(x, {2}), integers({1, own, heads / own, cells, width}));
    return reshape(groups, integers({1, heads, cells, width}));
}

/// The plain decomposition guards against hidden cells that are not finite and against tokens that attend to
/// nothing, which on an NPU doubles its cost. For a tile, the host looks out for both.
bool attention_as_one_op(DeviceBuilder& /*builder*/, Lowering& l, const Node& node) {
    const auto [q, k, v, mask, sinks] = unpack<5>(node.sources);
    const bool is_plain = sinks == graph::absent && node.op.f32_param(1) == 0 && node.op.f32_param(2) == 0;
    if (!l.graph().is_tile || !is_plain || l.assumptions().fix(size(mask, 2)) != 1 ||
        l.assumptions().fix(size(k, 0)) != l.assumptions().fix(size(v, 0))) {
        return false;
    }
    const auto heads = static_cast<std::int32_t>(l.assumptions().fix(size(q, 2)));
    const Value attended = make<ov::op::v13::ScaledDotProductAttention>(
        l.read(q), for_each_head(l.read(k), heads), for_each_head(l.read(v), heads), l.read(mask),
        scalar(node.op.f32_param(0)), /*causal=*/false);
    l.write(node.result, swap_middle(attended));
    return true;
}

constexpr std::array table{DeviceRule{"FLASH_ATTN_EXT", attention_as_one_op}};

}  // namespace

std::span<const DeviceRule> tile_rules() {
    return table;
}

}  // namespace ggml_openvino::device
