#pragma once

// What the CPU device does not tell of itself.

#include <cstddef>
#include <string>
#include <string_view>

namespace ggml_openvino::runtime {

/// The instruction sets by which OpenVINO chooses how to transform a model.
std::string instruction_sets();

/// A line of /proc/meminfo, such as "MemTotal", in bytes. 0 if there is none.
std::size_t system_memory(std::string_view kind);

}  // namespace ggml_openvino::runtime
