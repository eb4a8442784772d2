// OpenVINO minds the case of a value, and reads a number or a word only as far as it makes sense. So each
// value is tried on the device, in the spellings that the user may have meant.

#include "runtime/properties.h"

#include <fmt/ranges.h>
#include <openvino/runtime/core.hpp>

#include <algorithm>
#include <array>
#include <iterator>
#include <optional>
#include <vector>

#include "base/error.h"
#include "base/text.h"

namespace ggml_openvino::runtime {
namespace {

/// Without this, an NPU expands to f16 the weights that a token's program takes as inputs.
constexpr const char* compressed_inputs = "NPU_COMPILER_DYNAMIC_QUANTIZATION";

void check_settable(const std::vector<ov::PropertyName>& known, const std::string& device,
                    const std::string& property) {
    const auto found = std::find(known.begin(), known.end(), property);
    if (found == known.end() || !found->is_mutable()) {
        std::vector<std::string> settable;
        std::ranges::copy_if(known, std::back_inserter(settable), &ov::PropertyName::is_mutable);
        throw Error("GGML_OPENVINO_PROPERTIES: {} has no property {} to set; it has: {}", device, property,
                    fmt::join(settable, ", "));
    }
}

/// In an order that does not depend on the user's, so that all spellings give one key. `present` is the value
/// that the property has now.
std::vector<std::string> spellings(const std::string& value, const ov::Any& present) {
    if (present.empty() || present.is<std::string>() || value.find_first_of("{[") != std::string::npos) {
        return {value};
    }
    if (const std::optional<bool> on = as_switch(value); on && present.is<bool>()) {
        return {*on ? "YES" : "NO"};
    }
    const bool is_number = value.find_first_of("-0123456789") == 0;
    if (value.find_first_of("= \t") != std::string::npos ||
        (is_number && value.find_first_not_of("-.0123456789") != std::string::npos)) {
        throw Error("it is not one word or one number; put commas between properties");
    }
    return {upper_case(value), lower_case(value), value};
}

/// The NPU's plugin takes far more of its own properties than it lists, and cannot tell their values.
bool is_unlisted(const std::vector<ov::PropertyName>& known, const std::string& device,
                 const std::string& property) {
    return device.starts_with("NPU") && (property.starts_with("NPU_") || property.starts_with("NPUW_")) &&
           std::find(known.begin(), known.end(), property) == known.end();
}

std::string set(ov::Core& core, const std::string& device, const std::string& property,
                const std::string& value) {
    std::string problem;
    for (const std::string& spelling : spellings(value, core.get_property(device, property))) {
        try {
            core.set_property(device, {{property, spelling}});
            return spelling;
        } catch (const ov::Exception& error) {
            problem = one_line(error);
        }
    }
    throw Error("{}", problem);
}

}  // namespace

Properties properties_for(ov::Core& core, const std::string& device, Properties chosen) {
    const std::vector<ov::PropertyName> known = core.get_property(device, ov::supported_properties);
    for (auto& [property, value] : chosen) {
        if (is_unlisted(known, device, property)) {
            continue;
        }
        check_settable(known, device, property);
        try {
            value = set(core, device, property, value);
        } catch (const Error& error) {
            throw Error("GGML_OPENVINO_PROPERTIES: {} cannot be '{}': {}", property, value, error.what());
        }
    }
    // A CPU's default may be bf16, which is outside the accuracy limits. A GPU's tuned kernels need f16, and
    // an NPU has nothing else.
    if (!device.starts_with("NPU")) {
        const bool f16 = device.starts_with("GPU") &&
                         std::ranges::count(core.get_property(device, ov::device::capabilities), "FP16") > 0;
        chosen.emplace(ov::hint::inference_precision.name(), f16 ? "f16" : "f32");
        chosen.emplace(ov::num_streams.name(), "1");
    } else if (std::find(known.begin(), known.end(), compressed_inputs) != known.end()) {
        chosen.emplace(compressed_inputs, "YES");
    }
    return chosen;
}

bool shapes_programs(std::string_view property) {
    constexpr std::array<std::string_view, 11> at_run_time{
        "COMPILATION_NUM_THREADS", "ENABLE_CPU_PINNING",   "ENABLE_HYPER_THREADING", "GPU_HOST_TASK_PRIORITY",
        "GPU_QUEUE_PRIORITY",      "GPU_QUEUE_THROTTLE",   "INFERENCE_NUM_THREADS",  "LOG_LEVEL",
        "MODEL_PRIORITY",          "SCHEDULING_CORE_TYPE", "WORKLOAD_TYPE"};
    return std::ranges::count(at_run_time, property) == 0;
}

}  // namespace ggml_openvino::runtime
