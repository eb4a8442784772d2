#pragma once

#include <string>

namespace ggml_openvino::runtime {

/// Throws if our calls reach another release of OpenVINO than we were built for, whose ABI differs. They do
/// in a host that links one itself.
void check_openvino();

/// JSON for `doctor`: `openvino`, `instruction_sets`, `instruction_set`, `devices` and `problems`.
std::string inventory();

}  // namespace ggml_openvino::runtime
