// The scans of recurrent layers as one op for any number of tokens. Those that keep snapshots stay a Loop.

#include <openvino/op/broadcast.hpp>
#include <openvino/op/softplus.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <vector>

#include "lower/axes.h"
#include "lower/rule.h"
#include "lower/scan.h"
#include "targets/device/builder.h"
#include "targets/device/fused_ops.h"
#include "targets/device/rules/rules.h"

namespace ggml_openvino::device {
namespace {

using namespace lower;
using graph::Guard;
using graph::Node;
using graph::size;
using graph::TensorId;

/// 0 if it varies.
std::int32_t steady(Lowering& l, TensorId tensor, int axis) {
    return static_cast<std::int32_t>(l.assumptions().steady(size(tensor, axis)).value_or(0));
}

/// ggml's result is the outputs, which are as many as `input` has elements, and then the states. Views of
/// either get that alone, so the two are not joined at all.
void write_parts(DeviceBuilder& builder, Lowering& l, const Node& node, TensorId input,
                 const ScanResult& scanned) {
    write_scanned(l, node.result, {scanned.outputs, scanned.state, {}});
    for (const TensorId view : builder.views_read(node.result)) {
        if (l.assumptions().assume(Guard::leads(view, input))) {
            builder.define_view(view, l.sizes().shaped(scanned.outputs, view));
        } else if (l.assumptions().assume(Guard::trails(view, input))) {
            builder.define_view(view, l.sizes().shaped(scanned.state, view));
        }
    }
}

bool delta_net(DeviceBuilder& builder, Lowering& l, const Node& node) {
    const auto [q, k, v, gate, beta, state] = unpack<6>(node.sources);
    if (!builder.capabilities().fused_delta_net || std::abs(node.op.params[0]) != 1) {
        return false;
    }
    const std::int32_t width = steady(l, v, 0);
    const std::int32_t heads = steady(l, v, 1);
    const auto pairs_with_v = [&](TensorId x) {
        return steady(l, x, 1) > 0 &&
               l.assumptions().assume(Guard::same(size(x, 3), size(node.sources[2], 3)));
    };
    if (width == 0 || width % 32 != 0 || width > 256 || heads == 0 || steady(l, gate, 0) != 1 ||
        !pairs_with_v(q) || !pairs_with_v(k)) {
        return false;
    }
    // In ggml, heads take turns at the keys.
    const auto by_head = [&](TensorId x) {
        const std::int32_t own = steady(l, x, 1);
        std::vector<std::int32_t> turns(static_cast<std::size_t>(heads));
        std::ranges::generate(turns, [&, head = 0]() mutable { return head++ % own; });
        const Value series = reshape_keeping(l.read(x), {0, 0, own, width});
        return own == heads ? series : gather(series, integers(turns), 2);
    };
    const auto per_head = [&](TensorId x) { return reshape_keeping(l.read(x), {0, 0, heads}); };
    write_parts(builder, l, node, v,
                gated_delta_net(by_head(q), by_head(k), by_head(v), per_head(gate), per_head(beta),
                                reshape(l.read(state), integers({-1, heads, width, width}))));
    return true;
}

/// Mamba 1 has a rate for each element of a head's state. So each element becomes a head of its own, in the
/// group that has its B and C, and their outputs are summed.
ScanResult scan_each_element(const Value& x, const Value& intervals, const Value& rates, const Value& b,
                             const Value& c, const Value& state) {
    const std::int32_t heads = static_size(state, 1);
    const std::int32_t length = static_size(state, 3);
    const auto for_each_element = [&](const Value& series) {
        const Value spread =
            make<ov::op::v3::Broadcast>(reshape_keeping(series, {0, 0, 1, heads}),
                                        integers({1, 1, length, 1}), ov::op::BroadcastType::BIDIRECTIONAL);
        return reshape_keeping(spread, {0, 0, length * heads});
    };
    const auto [outputs, next] =
        selective_scan(unsqueeze(for_each_element(x), {3}), for_each_element(intervals),
                       flat(transposed(rates)), transposed(b), transposed(c),
                       reshape(transpose(state, {0, 3, 2, 1}), integers({-1, length * heads, 1, 1})));
    return {sum(reshape_keeping(outputs, {0, 0, length, heads}), 2),
            transposed(reshape(next, integers({-1, 1, length, heads})))};
}

bool mamba(DeviceBuilder& builder, Lowering& l, const Node& node) {
    const auto [states, x, dt, a, b, c] = unpack<6>(node.sources);
    if (!builder.capabilities().fused_selective_scan || node.op.params[0] != 1) {
        return false;
    }
    const std::int32_t width = steady(l, x, 0);
    const std::int32_t heads = steady(l, x, 1);
    const std::int32_t length = steady(l, b, 0);
    const std::int32_t groups = steady(l, b, 1);
    const bool has_one_rate = steady(l, a, 0) == 1;
    if (width == 0 || heads == 0 || length == 0 || groups == 0 ||
        (!has_one_rate && (steady(l, a, 0) != length || width != 1 || groups != 1))) {
        return false;
    }
    const Value ids =
        reshape(l.read_ids(node, 6, size(states, 3), formats::IdKind::state), integers({1, -1}));
    const Value start =
        reshape(gather(reshape(l.read(states), integers({-1, heads * width * length})), ids, 0),
                integers({-1, heads, width, length}));
    const Value inputs = reshape_keeping(l.read(x), {0, 0, heads, width});
    const Value intervals =
        make<ov::op::v4::SoftPlus>(reshape_keeping(squeeze(l.read(dt), {0}), {0, 0, heads}));
    const auto by_group = [&](TensorId tensor) {
        return reshape_keeping(l.read(tensor), {0, 0, groups, length});
    };
    write_parts(builder, l, node, x,
                has_one_rate
                    ? selective_scan(inputs, intervals, flat(l.read(a)), by_group(b), by_group(c), start)
                    : scan_each_element(inputs, intervals, l.read(a), by_group(b), by_group(c), start));
    return true;
}

constexpr std::array table{DeviceRule{"GATED_DELTA_NET", delta_net}, DeviceRule{"SSM_SCAN", mamba}};

}  // namespace

std::span<const DeviceRule> fused_scan_rules() {
    return table;
}

}  // namespace ggml_openvino::device
