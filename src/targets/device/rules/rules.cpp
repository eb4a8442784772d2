// Goes through the tables, in which an op's rules are tried in order.

#include "targets/device/rules/rules.h"

#include <algorithm>
#include <array>

#include "targets/device/builder.h"

namespace ggml_openvino::device {

using graph::Node;

bool apply_device_rule(DeviceBuilder& builder, lower::Lowering& l, const Node& node) {
    const std::array tables{weight_rules(),  fused_attention_rules(), fused_scan_rules(), router_rules(),
                            turning_rules(), memory_rules(),          tile_rules()};
    return std::ranges::any_of(tables, [&](std::span<const DeviceRule> table) {
        return std::ranges::any_of(table, [&](const DeviceRule& rule) {
            return node.op.name == rule.op && rule.lower(builder, l, node);
        });
    });
}

bool asks_for_f32_sums(const Node& node) {
    return node.op.name == "MUL_MAT" && node.op.params[0] != 0;
}

const Node* sole_reader(const DeviceBuilder& builder, const graph::Graph& graph, const Node& node) {
    const graph::UseLists::Nodes readers = builder.uses().readers(node.result);
    const bool is_private =
        graph[node.result].role == graph::Role::temporary && builder.uses().writers(node.result).size() == 1;
    return is_private && readers.size() == 1 ? readers.front() : nullptr;
}

}  // namespace ggml_openvino::device
