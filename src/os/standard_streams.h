#pragma once

// Where this process's standard streams lead. This needs nothing but libc.

namespace ggml_openvino::os {

/// Whether standard error is the null device, as it is in llama-cpp-python while a model loads with
/// `verbose=False`.
bool stderr_is_muted();

}  // namespace ggml_openvino::os
