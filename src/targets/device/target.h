#pragma once

// The `portable` and `static` targets, for GPUs and NPUs. We can tune no kernel there, so their models are
// made of OpenVINO's own ops alone. The two differ in their policy for shapes: `portable` compiles a split
// whole, with its weights, and `static` compiles small pieces that take their weights as inputs.

#include <cstddef>
#include <memory>
#include <optional>

#include "runtime/target.h"
#include "targets/device/capabilities.h"

namespace ggml_openvino::device {

/// `kind` is one of those two. Any `capabilities` take the place of the device's own.
std::unique_ptr<runtime::Target> make_target(const Settings& settings, std::size_t device_index,
                                             TargetKind kind,
                                             const std::optional<Capabilities>& capabilities = {});

}  // namespace ggml_openvino::device
