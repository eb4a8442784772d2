// Each rule returns false, having built nothing, if the node is not of its kind.

#include "targets/device/rules.h"

#include <algorithm>
#include <array>
#include <functional>
#include <string_view>
#include <vector>

#include "lower/axes.h"
#include "lower/rule.h"
#include "lower/rules/matmul.h"
#include "targets/device/builder.h"

namespace ggml_openvino::device {
namespace {

using namespace lower;
using graph::Guard;
using graph::Node;
using graph::size;

/// OpenVINO keeps a single matrix compressed, but not a batch of them. So each is a matmul of its own.
bool matmul_on_weights(DeviceBuilder& builder, Lowering& l, const Node& node) {
    const graph::TensorId weights = node.sources[0];
    const graph::TensorId x = node.sources[1];
    if (!builder.weights().has(weights)) {
        return false;
    }
    const auto parts = [&](const Value& value, int axis) {
        const auto count = static_cast<std::size_t>(l.assumptions().fix(size(weights, axis)));
        return count == 1 ? std::vector{value}
                          : split(l.sizes().exact(value, x, axis), reversed(axis), count);
    };
    const auto joined = [](const std::vector<Value>& values, int axis) {
        return values.size() == 1 ? values.front() : concat(values, reversed(axis));
    };
    std::vector<Value> outer;
    for (const Value& batch : parts(l.read(x), 3)) {
        std::vector<Value> inner;
        for (const Value& rows : parts(batch, 2)) {
            inner.push_back(
                builder.weights().matrix(weights, std::ssize(inner), std::ssize(outer)).times(rows));
        }
        outer.push_back(joined(inner, 2));
    }
    l.write(node.result, joined(outer, 3));
    return true;
}

bool experts_from_weights(DeviceBuilder& builder, Lowering& l, const Node& node) {
    const graph::TensorId weights = node.sources[0];
    if (!builder.weights().has(weights)) {
        return false;
    }
    std::vector<Expert> experts;
    for (const std::int64_t count = l.assumptions().fix(size(weights, 2)); std::ssize(experts) < count;) {
        experts.emplace_back(
            std::bind_front(&ConstantMatrix::times, builder.weights().matrix(weights, std::ssize(experts))));
    }
    matmul_by_expert(l, node, experts);
    return true;
}

/// Only the rows that are asked for are decoded.
bool rows_of_weights(DeviceBuilder& builder, Lowering& l, const Node& node) {
    const graph::TensorId table = node.sources[0];
    const auto single = [&](int axis) { return l.assumptions().assume(Guard::equals(size(table, axis), 1)); };
    if (!single(2) || !single(3) || !builder.weights().has(table)) {
        return false;
    }
    const Value ids = squeeze(l.read_ids(node, 1, size(table, 1), formats::IdKind::row), {0});
    l.write(node.result, builder.weights().matrix(table).rows(ids));
    return true;
}

/// If the binding can read the ids, only the new rows leave the model, and not the whole KV cache.
bool rows_to_known_places(DeviceBuilder& builder, Lowering& /*l*/, const Node& node) {
    const auto [rows, ids] = unpack<2>(node.sources);
    if (!builder.is_known_ahead(ids)) {
        return false;
    }
    builder.write_rows(node.result, rows, ids);
    return true;
}

/// Where the two shapes have their padding in different places, a reshape will not do.
bool copy_around_padding(DeviceBuilder& builder, Lowering& l, const Node& node) {
    const graph::TensorId x = node.sources[0];
    if (l.sizes().reshapes(x, node.result)) {
        return false;
    }
    l.write(node.result, builder.reshaped(l.read(x), x, node.result));
    return true;
}

struct DeviceRule {
    std::string_view op;
    bool (*lower)(DeviceBuilder&, Lowering&, const Node&);
};

/// An op's rules are tried in this order.
constexpr std::array table{
    DeviceRule{"MUL_MAT", matmul_on_weights}, DeviceRule{"MUL_MAT_ID", experts_from_weights},
    DeviceRule{"GET_ROWS", rows_of_weights},  DeviceRule{"SET_ROWS", rows_to_known_places},
    DeviceRule{"CPY", copy_around_padding},   DeviceRule{"CONT", copy_around_padding},
    DeviceRule{"DUP", copy_around_padding},
};

}  // namespace

bool apply_device_rule(DeviceBuilder& builder, Lowering& l, const Node& node) {
    return std::ranges::any_of(table, [&](const DeviceRule& rule) {
        return node.op.name == rule.op && rule.lower(builder, l, node);
    });
}

}  // namespace ggml_openvino::device
