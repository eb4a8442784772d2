#pragma once

// Connects ggml's tensors to a request of the device target. Dense views of ggml's memory and the indices of
// this run go in, and the results are written back afterwards.

#include <memory>

#include "runtime/device.h"
#include "runtime/io_binding.h"
#include "targets/device/ports.h"
#include "targets/device/write_tracker.h"

namespace ggml_openvino::device {

std::unique_ptr<runtime::IoBinding> make_binding(const runtime::Device& device, WriteTracker& tracker,
                                                 const graph::Graph& graph, const DevicePorts& ports);

}  // namespace ggml_openvino::device
