#pragma once

// Between ggml's tensors, the kernels' views and OpenVINO's tensors.

#include <openvino/runtime/tensor.hpp>

#include <cstddef>
#include <span>

#include "graph/capture.h"
#include "graph/strided_layout.h"
#include "kernels/view.h"

namespace ggml_openvino::runtime {

/// Throws unless the root is in host memory or empty.
std::span<std::byte> memory_of(graph::TensorId root, const graph::Capture& capture);

/// The tensor where it lies, with its axes in that order. Throws if it reaches outside its root.
kernels::View view_of(graph::TensorId tensor, const graph::Capture& capture,
                      const graph::Order& order = graph::natural);

/// Borrows the memory, unless there is none.
ov::Tensor wrap(ov::element::Type type, const ov::Shape& shape, const void* data);

}  // namespace ggml_openvino::runtime
