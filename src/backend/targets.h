#pragma once

// The one place that picks a target. Everything else sees only `runtime::Target`.

#include <cstddef>
#include <memory>

#include "base/settings.h"
#include "runtime/target.h"

namespace ggml_openvino::backend {

/// The target that the settings choose for one of their devices. Throws if there is no such device, or it
/// cannot take the target or the properties.
std::unique_ptr<runtime::Target> open_target(const Settings& settings, std::size_t device_index = 0);

/// The target on which ops are proved. A rule means the same on every target, and this one compiles fastest.
std::unique_ptr<runtime::Target> open_proving_target();

}  // namespace ggml_openvino::backend
