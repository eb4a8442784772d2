// llama.cpp uses an integrated GPU only if there is no discrete one, and with ggml 1.x only those of the
// first backend that has any.

#include "backend/device_type.h"

#include <cstddef>
#include <string_view>

#include "backend/boundary.h"
#include "backend/idle.h"

namespace ggml_openvino::backend {
namespace {

using host::DeviceType;

/// For where passing for an integrated GPU would still get us layers: earlier releases may divide them among
/// all, and ours may be the first. llama.cpp passes over a type that it has no name for, and this one is
/// still within the range of its enum.
constexpr auto unnamed_type = static_cast<DeviceType>(7);

DeviceType type_beside_other_gpus(const host::Host& host) {
    const host::GgmlLibrary& ggml = host.library();
    DeviceType own = DeviceType::gpu;
    bool ours_is_first = false;
    auto* count = ggml.find<std::size_t()>("ggml_backend_dev_count");
    for (std::size_t i = 0; count != nullptr && i < count(); ++i) {
        auto* other = ggml.call<host::GgmlDevice*>("ggml_backend_dev_get", i);
        auto* registry = ggml.call<host::GgmlRegistry*>("ggml_backend_dev_backend_reg", other);
        const std::string_view backend =
            registry != nullptr ? ggml.call<const char*>("ggml_backend_reg_name", registry) : "";
        ours_is_first |= backend == "OPENVINO";
        // RPC servers call themselves GPUs too, and are meant to share a model with this machine.
        if (backend == "OPENVINO" || backend == "RPC") {
            continue;
        }
        const auto type = ggml.call<DeviceType>("ggml_backend_dev_type", other);
        if (type == DeviceType::gpu || type == DeviceType::integrated_gpu) {
            note_other_gpu(ggml.call<const char*>("ggml_backend_dev_name", other));
            if (type == DeviceType::gpu || (!ours_is_first && !host.version().starts_with("0."))) {
                return DeviceType::integrated_gpu;
            }
            own = unnamed_type;
        }
    }
    return own;
}

}  // namespace

DeviceType device_type(const host::Host& host, const Engine* engine) noexcept {
    if (engine != nullptr && engine->target->device().gpu().integrated) {
        return DeviceType::integrated_gpu;
    }
    DeviceType type = DeviceType::gpu;
    if (engine != nullptr && !engine->options.devices_are_chosen) {
        attempt(&host, "look at the other devices", [&] { type = type_beside_other_gpus(host); });
    }
    return type;
}

}  // namespace ggml_openvino::backend
