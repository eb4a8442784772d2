#pragma once

// The engines, as the devices OPENVINO0, OPENVINO1 and so on that one host sees.

#include <vector>

#include "host/host.h"

namespace ggml_openvino::backend {

/// One for each engine. They last as long as the process.
std::vector<host::GgmlDevice*> open_devices(const host::Host& host, host::GgmlRegistry* registry);

}  // namespace ggml_openvino::backend
