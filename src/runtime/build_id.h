#pragma once

#include <string>

namespace ggml_openvino::runtime {

/// The linker's hash of the binary that holds this code, in hexadecimal. Throws if it has none.
std::string build_id();

}  // namespace ggml_openvino::runtime
