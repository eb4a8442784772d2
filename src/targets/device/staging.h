#pragma once

// Staging: copies between views of ggml's memory and OpenVINO's dense tensors, which may have another format
// and be padded.

#include <openvino/runtime/tensor.hpp>

#include "graph/strided_layout.h"
#include "kernels/view.h"

namespace ggml_openvino::device {

/// The first `filled` elements along each axis of a dense f32, f16 or i32 tensor of rank 4.
kernels::View view_of_tensor(const ov::Tensor& tensor, const graph::Index& filled);

/// From one corner to the other, both included.
kernels::View part(const kernels::View& view, const graph::Index& first, const graph::Index& last);

ov::Shape shape_of(const graph::Index& sizes);

void copy(const kernels::View& from, const kernels::View& to);

/// `copy` from packed f32 rows, except that a quantized row stays as it is if it has those values already.
/// Encoding them again could change them.
void update(const kernels::View& from, const kernels::View& to);

/// Fills a tensor that may be larger, with zeros for padding.
void stage(const kernels::View& from, ov::Tensor& to);

}  // namespace ggml_openvino::device
