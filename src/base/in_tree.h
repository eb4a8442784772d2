#pragma once

// The settings of llama.cpp's own OpenVINO backend, which people bring along when they move to this one.

#include <optional>
#include <string_view>

namespace ggml_openvino {

/// For a setting that only the in-tree backend has, named without its prefix: why it has no effect here.
/// The text follows "X is ".
std::optional<std::string_view> in_tree_verdict(std::string_view name);

}  // namespace ggml_openvino
