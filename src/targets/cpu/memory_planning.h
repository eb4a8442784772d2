#pragma once

// Memory planning decides how each fused kernel's results reach their readers, and then makes the ops.
//
// In every run, OpenVINO's CPU plugin clones each extension op that has a dynamic shape, to learn that shape.
// For one token of a small model, that takes about as long as the kernel. So what one fused kernel makes for
// others alone goes through the run's `Arena`. Kernels with no ports between them are chained in one op,
// which has static shapes for any batch unless it meets one of OpenVINO's own.

#include <vector>

#include "lower/value.h"
#include "targets/cpu/fusion_group.h"

namespace ggml_openvino::cpu {

/// Makes extension ops of the groups, in place of their placeholders. The groups are in order of execution,
/// and all of OpenVINO's own nodes exist, the model's results included.
///
/// OpenVINO cannot see what a kernel does to state, so it could drop, merge or reorder such ops. Each waits
/// for the one before it. This returns the control edge of the last, which must become a result.
lower::Value make_extension_ops(std::vector<FusionGroup> groups, const lower::Value& argument_block);

}  // namespace ggml_openvino::cpu
