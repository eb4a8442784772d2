#pragma once

#include <cstddef>

#include "base/settings.h"
#include "host/abi.h"
#include "runtime/catalog.h"
#include "runtime/device.h"
#include "runtime/refusals.h"

namespace ggml_openvino::backend {

/// All that stands behind a device that works.
struct Engine {
    std::size_t index;
    const Settings& options = settings();
    runtime::Device device{options, index};
    runtime::Catalog catalog{device, options};
    runtime::Refusals refusals{device.target(), options.log_unsupported_ops};
};

/// Null if the device is unusable.
Engine* engine_of(host::Device* device);

}  // namespace ggml_openvino::backend
