#pragma once

// The `portable` and `static` targets, for GPUs and NPUs. We can tune no kernel there, so their models are
// made of OpenVINO's own ops alone, with the weights compiled in. The two differ only in their policy for
// shapes.

#include <cstddef>
#include <memory>

#include "runtime/target.h"

namespace ggml_openvino::device {

/// `kind` is one of those two.
std::unique_ptr<runtime::Target> make_target(const Settings& settings, std::size_t device_index,
                                             TargetKind kind);

}  // namespace ggml_openvino::device
