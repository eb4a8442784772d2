#pragma once

// The ops and patterns that the device target lowers in a way of its own: those on weights, those
// that must know how it lays out memory, and those that the device has fused. A node that none of these takes
// gets its plain decomposition.

#include <span>
#include <string_view>

#include "lower/lowering.h"

namespace ggml_openvino::device {

class DeviceBuilder;

struct DeviceRule {
    std::string_view op;
    /// Returns false, having written nothing, if the node is not of its kind.
    bool (*lower)(DeviceBuilder&, lower::Lowering&, const graph::Node&);
};

// One table for each file.
std::span<const DeviceRule> fused_attention_rules();
std::span<const DeviceRule> fused_scan_rules();
std::span<const DeviceRule> memory_rules();
std::span<const DeviceRule> router_rules();
std::span<const DeviceRule> tile_rules();
std::span<const DeviceRule> turning_rules();
std::span<const DeviceRule> weight_rules();

/// Whether one of this target's rules has lowered the node.
bool apply_device_rule(DeviceBuilder& builder, lower::Lowering& l, const graph::Node& node);

/// Whether the node is a matmul whose sums ggml does not trust to f16.
bool asks_for_f32_sums(const graph::Node& node);

/// The one node that uses a node's result, if that has no other use, nor any other writer.
const graph::Node* sole_reader(const DeviceBuilder& builder, const graph::Graph& graph,
                               const graph::Node& node);

}  // namespace ggml_openvino::device
