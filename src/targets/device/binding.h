#pragma once

// Connects ggml's tensors to a request of the device target.

#include <memory>

#include "runtime/io_binding.h"
#include "targets/device/buffers.h"
#include "targets/device/capabilities.h"
#include "targets/device/ports.h"

namespace ggml_openvino::device {

/// The ports must outlive it.
std::unique_ptr<runtime::IoBinding> make_binding(Buffers& buffers, const Capabilities& capabilities,
                                                 const graph::Graph& graph, const DevicePorts& ports);

}  // namespace ggml_openvino::device
