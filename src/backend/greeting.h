#pragma once

// The line by which a user sees that the plug-in has taken a model: where it runs, with what, and whether the
// cache had its program.

#include "base/settings.h"
#include "runtime/stream.h"

namespace ggml_openvino::backend {

/// Has the stream give that line at its first run, unless another has given it for the same model and device.
void greet_at_first_run(runtime::Stream& stream, const runtime::Device& device, const Settings& settings);

}  // namespace ggml_openvino::backend
