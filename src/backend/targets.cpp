// A new target gets its case here, and its name in `TargetKind`.

#include "backend/targets.h"

#include "targets/cpu/target.h"
#include "targets/device/target.h"

namespace ggml_openvino::backend {

std::unique_ptr<runtime::Target> open_target(const Settings& settings, std::size_t device_index) {
    const TargetKind kind = settings.target_for(settings.devices.at(device_index));
    switch (kind) {
        case TargetKind::portable:
        case TargetKind::static_shapes:
            return device::make_target(settings, device_index, kind);
        case TargetKind::cpu:
            break;
    }
    return cpu::make_target(settings, device_index);
}

std::unique_ptr<runtime::Target> open_proving_target() {
    Settings plain;
    plain.devices = {"CPU"};
    return cpu::make_target(plain, 0);
}

}  // namespace ggml_openvino::backend
