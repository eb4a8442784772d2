#pragma once

// The `cpu` target. OpenVINO's own CPU ops repack every weight in every process, and copy the KV cache for
// each token. So here our kernels do the heavy work, on weights and state where ggml keeps them, and OpenVINO
// connects the kernels and computes the rest.

#include <cstddef>
#include <memory>

#include "runtime/target.h"

namespace ggml_openvino::cpu {

/// Throws unless that device of the settings is the CPU.
std::unique_ptr<runtime::Target> make_target(const Settings& settings, std::size_t device_index);

}  // namespace ggml_openvino::cpu
