#pragma once

// Connects ggml's tensors to a request of the `cpu` target. Nothing is copied on the way in: a root is either
// wrapped as a port, or named in the argument block.

#include <memory>

#include "runtime/io_binding.h"
#include "targets/cpu/ports.h"

namespace ggml_openvino::cpu {

/// Throws if the ports are not for this graph.
std::unique_ptr<runtime::IoBinding> make_binding(const graph::Graph& graph, const CpuPorts& ports);

}  // namespace ggml_openvino::cpu
