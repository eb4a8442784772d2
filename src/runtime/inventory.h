#pragma once

// What OpenVINO and the kernels find on this machine.

#include <cstddef>
#include <functional>
#include <string>

namespace ggml_openvino::runtime {

/// Throws if our calls reach another release of OpenVINO than we were built for, whose ABI differs. They do
/// in a host that links one itself.
void check_openvino();

/// JSON for `doctor`: `openvino`, `instruction_sets`, `instruction_set`, `devices` and `problems`.
/// `open_device` is tried on the index of each device in the settings, and what it throws is a problem.
std::string inventory(const std::function<void(std::size_t)>& open_device);

}  // namespace ggml_openvino::runtime
