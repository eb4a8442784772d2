#pragma once

#include <vector>

#include "host/abi.h"

namespace ggml_openvino::backend {

/// One for each that the settings name. They last as long as the process.
///
/// If the settings are bad or name no device, this logs why and still lists one, on which no backend can
/// be opened. The host then stops with an error, where with no device it would carry on without us.
std::vector<host::Device*> open_devices(host::Registry* registry);

}  // namespace ggml_openvino::backend
