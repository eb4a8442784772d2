#pragma once

// Lines that must reach the user whatever the host does with its log, such as why the plug-in was refused.

#include <string_view>

namespace ggml_openvino {

/// Writes a line to standard error. While that is muted, the line waits until it can be seen.
void give_notice(std::string_view message);

}  // namespace ggml_openvino
