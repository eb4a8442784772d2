// Attention and the cache are patterns of public ops. The rest are copies of the ops in internal_ops.h.

#include "targets/device/fused_ops.h"

#include <openvino/op/broadcast.hpp>
#include <openvino/op/constant.hpp>
#include <openvino/op/scaled_dot_product_attention.hpp>
#include <openvino/op/scatter_update.hpp>
#include <openvino/op/variadic_split.hpp>
#include <openvino/runtime/compiled_model.hpp>

#include <algorithm>
#include <cmath>
#include <string>

#include "lower/axes.h"
#include "targets/device/internal_ops.h"

namespace ggml_openvino::device {
namespace {

using namespace lower;
using namespace ov::op;

Value half(float number) {
    return v0::Constant::create(ov::element::f16, {}, {number});
}

/// The GQA broadcast, which the plugin folds into attention. A transpose before it would permute the whole
/// cache.
Value for_each_head(const Value& cache, std::int32_t heads) {
    const std::int32_t shared = static_size(cache, 2);
    const std::int32_t width = static_size(cache, 3);
    if (shared == heads) {
        return swap_middle(cache);
    }
    const Value spread =
        make<v3::Broadcast>(reshape_keeping(cache, {0, 0, shared, 1, width}),
                            integers({1, 1, 1, heads / shared, 1}), BroadcastType::BIDIRECTIONAL);
    return swap_middle(reshape_keeping(spread, {0, 0, heads, width}));
}

}  // namespace

UpdatedCache update_cache(const Value& cache, const Value& ids, const Value& rows, const Value& length) {
    const Value whole = make<v3::ScatterUpdate>(cache, ids, rows, integers({1}));
    whole.get_tensor().set_names({cache.get_any_name() + "_updated"});
    return {whole, make<v1::VariadicSplit>(whole, integer(1), concat({length, integers({-1})}, 0))};
}

std::ptrdiff_t count_updates_in_place(const ov::CompiledModel& model) {
    const auto type_of = [](const ov::Node& node) {
        return node.get_rt_info().at("layerType").as<std::string>();
    };
    const auto takes_strides = [&](const ov::Input<ov::Node>& user) {
        const std::string type = type_of(*user.get_node());
        // Each result has a reorder before it, which does nothing here.
        const auto next = user.get_node()->get_users();
        return type == "scaled_dot_product_attention" || type == "Gather" ||
               (type == "Reorder" && next.size() == 1 && type_of(*next.front()) == "Result");
    };
    const auto is_in_place = [&](const std::shared_ptr<ov::Node>& node) {
        return type_of(*node) == "stateless_kv" &&
               std::ranges::all_of(node->outputs(), [&](const Value& output) {
                   return std::ranges::all_of(output.get_target_inputs(), takes_strides);
               });
    };
    return std::ranges::count_if(model.get_runtime_model()->get_ordered_ops(), is_in_place);
}

Value fused_attention(const AttentionOperands& operands) {
    const auto& [queries, keys, values, mask, scale] = operands;
    const Value k = for_each_head(keys, static_size(queries, 1));
    const Value v = for_each_head(values, static_size(queries, 1));
    if (mask) {
        return make<v13::ScaledDotProductAttention>(queries, k, v, *mask, half(scale), /*causal=*/false);
    }
    // Without a mask, the op takes no scale but the usual one.
    const float rest = scale * std::sqrt(static_cast<float>(static_size(queries, 3)));
    return make<v13::ScaledDotProductAttention>(std::abs(rest - 1) < 1e-6F ? queries : queries * half(rest),
                                                k, v, /*causal=*/false);
}

Value gather_matmul(const Value& x, const Value& experts, const Value& ids) {
    const Value no_bias = make<v0::Constant>(ov::element::dynamic, ov::Shape{0});
    return gather_matmul_op().clone_with_new_inputs({x, experts, ids, no_bias});
}

ScanResult gated_delta_net(const Value& q, const Value& k, const Value& v, const Value& gate,
                           const Value& beta, const Value& state) {
    const auto op = gated_delta_net_op().clone_with_new_inputs({q, k, v, transposed(state), gate, beta});
    return {op->output(0), transposed(op->output(1))};
}

ScanResult selective_scan(const Value& x, const Value& intervals, const Value& rates, const Value& b,
                          const Value& c, const Value& state) {
    const auto op = selective_scan_op().clone_with_new_inputs({rates, intervals, b, x, c, state});
    return {op->output(0), op->output(1)};
}

}  // namespace ggml_openvino::device
