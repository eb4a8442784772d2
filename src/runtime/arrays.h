#pragma once

// Between ggml's tensors, the kernels' views and OpenVINO's tensors.

#include <openvino/runtime/tensor.hpp>

#include <cstddef>
#include <span>

#include "graph/capture.h"
#include "graph/lattice.h"
#include "kernels/machine.h"
#include "kernels/view.h"

namespace ggml_openvino::runtime {

/// Throws unless the root is in host memory or empty.
std::span<std::byte> memory_of(graph::TensorId root, const graph::Capture& capture);

/// The tensor where it lies, with its axes in that order. Throws if it reaches outside its root.
kernels::View view_of(graph::TensorId tensor, const graph::Capture& capture,
                      const graph::Order& order = graph::natural);

/// The first `filled` elements along each axis of a dense f32, f16 or i32 tensor of rank 4.
kernels::View view_of(const ov::Tensor& tensor, const graph::Index& filled);

/// From one corner to the other, both included.
kernels::View part(const kernels::View& view, const graph::Index& first, const graph::Index& last);

ov::Shape shape_of(const graph::Index& sizes);

/// Borrows the memory, unless there is none.
ov::Tensor wrap(ov::element::Type type, const ov::Shape& shape, const void* data);

void copy(const kernels::View& from, const kernels::View& to);

/// `copy` from packed f32 rows, except that a quantized row stays as it is if it has those values already.
/// Encoding them again could change them.
void update(const kernels::View& from, const kernels::View& to);

/// Fills a tensor that may be larger, with zeros for padding.
void stage(const kernels::View& from, ov::Tensor& to);

}  // namespace ggml_openvino::runtime
