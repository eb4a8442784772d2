#pragma once

// The engines, as one host's devices.

#include <vector>

#include "host/host.h"

namespace ggml_openvino::backend {

/// One for each engine. They last as long as the process.
std::vector<host::Device*> open_devices(const host::Host& host, host::Registry* registry);

}  // namespace ggml_openvino::backend
