#pragma once

// Things that OpenVINO has and that its public headers lack. We have it make one of each, and then copy that.
// Each function throws if this OpenVINO cannot.

#include <openvino/core/node.hpp>

namespace ggml_openvino::device {

const ov::Node& gated_delta_net_op();
const ov::Node& selective_scan_op();
const ov::Node& gather_matmul_op();

/// The attribute of a node that stays in f32 when the rest of its model goes to f16.
const ov::RTMap& precise_attribute();

}  // namespace ggml_openvino::device
