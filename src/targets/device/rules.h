#pragma once

// The ops that the device target lowers in a way of its own: those on compiled-in weights, and those that
// must know how it lays out memory. A node that none of these takes gets its plain decomposition.

#include "lower/lowering.h"

namespace ggml_openvino::device {

class DeviceBuilder;

/// Whether one of this target's rules has lowered the node.
bool apply_device_rule(DeviceBuilder& builder, lower::Lowering& l, const graph::Node& node);

}  // namespace ggml_openvino::device
