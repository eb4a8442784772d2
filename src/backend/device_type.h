#pragma once

// What a device tells a host that it is. llama.cpp offloads layers only to GPUs, so ours say that they are
// one. But unless it is given a list of devices, it also divides the layers among all GPUs by their free
// memory, and a CPU has the most. So beside a real GPU, a CPU that the user has not chosen stands back.

#include "backend/engine.h"
#include "host/host.h"

namespace ggml_openvino::backend {

/// It depends on the backends that the host has loaded by now. A list of devices may name any of the types.
host::DeviceType device_type(const host::Host& host, const Engine* engine) noexcept;

}  // namespace ggml_openvino::backend
