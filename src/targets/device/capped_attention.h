#pragma once

// Attention whose scores are soft-capped, which the fused op cannot do.

#include "lower/lowering.h"
#include "targets/device/fused_ops.h"

namespace ggml_openvino::device {

/// A score becomes `after * tanh(before * score)`. Each is one number.
struct SoftCap {
    Value before;
    Value after;
};

/// As `fused_attention`, for a mask that all heads share. The scores are held for a few heads at a time, so
/// that scratch does not grow with their number.
Value capped_attention(lower::Lowering& l, const AttentionOperands& operands, const SoftCap& cap);

}  // namespace ggml_openvino::device
