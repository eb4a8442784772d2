// A device that fails is noted as a problem, so that `doctor` can still report the others.

#include "runtime/inventory.h"

#include <nlohmann/json.hpp>
#include <openvino/core/version.hpp>
#include <openvino/runtime/core.hpp>

#include "base/error.h"
#include "base/settings.h"
#include "base/text.h"
#include "kernels/simd/isa.h"

namespace ggml_openvino::runtime {
namespace {

using Json = nlohmann::ordered_json;

Json describe(const ov::Core& core, const std::string& device) {
    Json found{{"name", device},
               {"description", trimmed(core.get_property(device, ov::device::full_name))},
               {"driver", nullptr}};
    for (const std::string& property : core.get_property(device, ov::supported_properties)) {
        if (property.ends_with("DRIVER_VERSION")) {
            found["driver"] = core.get_property(device, property).as<std::string>();
        }
    }
    return found;
}

}  // namespace

void check_openvino() {
    const std::string built = fmt::format("{}.{}.", OPENVINO_VERSION_MAJOR, OPENVINO_VERSION_MINOR);
    if (const std::string_view loaded = ov::get_openvino_version().buildNumber; !loaded.starts_with(built)) {
        throw Error(
            "this program has loaded OpenVINO {}, and the plug-in needs {}x; if that is for its in-tree "
            "backend, start it with 'ggml-openvino run'",
            loaded, built);
    }
}

std::string inventory(const std::function<void(std::size_t)>& open_device) {
    Json found{{"openvino", ov::get_openvino_version().buildNumber},
               {"instruction_sets", Json::array()},
               {"instruction_set", kernels::name(kernels::best_isa())},
               {"devices", Json::array()},
               {"problems", Json::array()}};
    for (const kernels::Isa isa : kernels::available_isas()) {
        found["instruction_sets"].push_back(kernels::name(isa));
    }
    const auto attempt = [&](const auto& work) {
        try {
            work();
        } catch (const std::exception& error) {
            found["problems"].push_back(one_line(error));
        }
    };
    attempt([&] {
        const ov::Core core;
        for (const std::string& device : core.get_available_devices()) {
            attempt([&] { found["devices"].push_back(describe(core, device)); });
        }
        for (std::size_t index = 0; index < settings().devices.size(); ++index) {
            attempt([&] { open_device(index); });
        }
    });
    return found.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace ggml_openvino::runtime
