#pragma once

// A model is built in f32, and a plugin that computes in f16 narrows all of it but what is marked here. No
// mark reaches past a matmul, so that those keep their tuned kernels.

#include <openvino/core/model.hpp>

#include "lower/value.h"

namespace ggml_openvino::device {

/// Marks the last matmul that leads to the value.
void keep_matmul_in_f32(const lower::Value& result);

/// Marks all that leads to the values.
void keep_in_f32(const ov::OutputVector& values);

/// Marks the ways from f32 state back into f32 state, along which rounding would add up token by token. Also
/// all that leads to an angle or an integer, since f16 counts only to 2048.
void keep_f32_where_needed(const ov::Model& model, const ov::OutputVector& state_read,
                           const ov::OutputVector& state_written);

}  // namespace ggml_openvino::device
