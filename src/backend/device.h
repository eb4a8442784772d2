#pragma once

#include "host/abi.h"

namespace ggml_openvino::backend {

/// The device lasts as long as the process.
///
/// If the settings are bad or name no device, this logs why and still returns one, on which no backend can
/// be opened. The host then stops with an error, where with no device it would carry on without us.
host::Device* open_device(host::Registry* registry);

}  // namespace ggml_openvino::backend
