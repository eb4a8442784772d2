#pragma once

// The OpenVINO properties that programs are compiled with: the user's, checked against the device, and ours.

#include <map>
#include <string>
#include <string_view>

namespace ov {
class Core;
}  // namespace ov

namespace ggml_openvino::runtime {

using Properties = std::map<std::string, std::string>;

/// The chosen ones as OpenVINO spells them, and ours where they say nothing. Throws if the device does not
/// take one.
Properties properties_for(ov::Core& core, const std::string& device, Properties chosen);

/// Any property that is not known to leave a program as it is belongs in its key.
bool shapes_programs(std::string_view property);

}  // namespace ggml_openvino::runtime
