// Follows the chain from the PCI bus over the kernel's driver to the device node, as Linux shows it in /sys
// and /dev.

#include "cli/drivers.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/child.h"
#include "os/file.h"

namespace ggml_openvino::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view intel = "0x8086";

/// From the kernel up to OpenVINO.
struct Stack {
    std::string_view kind;
    std::string_view pci_class;
    std::string_view modules;
    std::string_view sysfs_folder;
    std::string_view node_folder;
    std::string_view node_prefix;
    std::string_view user_space;
};

constexpr auto stacks = std::to_array<Stack>({
    {"GPU", "0x03", "i915 or xe", "drm", "dev/dri", "renderD",
     "Intel's OpenCL driver and the OpenCL loader (intel-opencl-icd on Debian and Ubuntu)"},
    {"NPU", "0x1200", "intel_vpu", "accel", "dev/accel", "accel",
     "Intel's NPU driver with its compiler, and the Level Zero loader"},
});

/// Sorted, and empty if the folder is missing.
std::vector<fs::path> children(const fs::path& folder) {
    std::error_code ignored;
    std::vector<fs::path> paths(fs::directory_iterator(folder, ignored), {});
    std::ranges::sort(paths);
    return paths;
}

std::string remedy(const Stack& stack, const fs::path& device, const fs::path& root) {
    if (!fs::exists(device / "driver")) {
        return fmt::format("it has no kernel driver; load {}, which may need a newer kernel or firmware",
                           stack.modules);
    }
    for (const fs::path& entry : children(device / stack.sysfs_folder)) {
        if (!entry.filename().string().starts_with(stack.node_prefix)) {
            continue;
        }
        const fs::path node = root / stack.node_folder / entry.filename();
        if (!fs::exists(node)) {
            return fmt::format("{} is missing; give a container --device /{}", node.string(),
                               stack.node_folder);
        }
        if (!os::may_read_and_write(node)) {
            return fmt::format("you may not open {}; join its group, usually render, and log in again",
                               node.string());
        }
    }
    return fmt::format("install {}", stack.user_space);
}

}  // namespace

std::vector<Accelerator> find_accelerators(const fs::path& root) {
    std::vector<Accelerator> found;
    for (const fs::path& device : children(root / "sys/bus/pci/devices")) {
        for (const Stack& stack : stacks) {
            if (read_file(device / "vendor").starts_with(intel) &&
                read_file(device / "class").starts_with(stack.pci_class)) {
                std::error_code unbound;
                found.push_back({std::string(stack.kind), device.filename(),
                                 fs::read_symlink(device / "driver", unbound).filename(),
                                 remedy(stack, device, root)});
            }
        }
    }
    return found;
}

}  // namespace ggml_openvino::cli
