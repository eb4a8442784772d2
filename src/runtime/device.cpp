// All calls to `ov::Core` for compiling and importing are here, with the properties that they get.

#include "runtime/device.h"

#include <fmt/ranges.h>
#include <openvino/core/version.hpp>
#include <openvino/runtime/core.hpp>
#include <openvino/runtime/intel_gpu/properties.hpp>
#include <openvino/runtime/intel_npu/properties.hpp>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "os/binary.h"
#include "os/cpu.h"
#include "os/memory.h"
#include "runtime/fork.h"
#include "runtime/properties.h"

namespace ggml_openvino::runtime {
namespace {

/// Asking for the list starts every driver, so the CPU, which is always there, is not looked up in it.
void check_exists(const ov::Core& core, const std::string& name) {
    if (name == "CPU") {
        return;
    }
    const std::vector<std::string> present = core.get_available_devices();
    const auto is_it = [&](const std::string& other) {
        return other == name || other == name + ".0" || other + ".0" == name;
    };
    if (std::ranges::none_of(present, is_it)) {
        throw Error("GGML_OPENVINO_DEVICE is '{}', and there is no such device; this machine has: {}", name,
                    fmt::join(present, ", "));
    }
}

}  // namespace

Device::Device(const Settings& settings, std::size_t index)
    : core_(std::make_shared<ov::Core>()), name_(settings.devices.at(index)), profiling_(settings.profiling) {
    check_exists(*core_, name_);
    properties_ = properties_for(*core_, name_, settings.properties);
    description_ = trimmed(core_->get_property(name_, ov::device::full_name));
}

bool Device::has_f16() const {
    // The CPU lists FP16 only where it can also compute in it.
    return is_cpu() || std::ranges::count(core_->get_property(name_, ov::device::capabilities), "FP16") > 0;
}

Device::Memory Device::memory() const {
    constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();
    if (is_cpu()) {
        const os::SystemMemory system = os::system_memory();
        return {system.available, system.total, unlimited};
    }
    Memory found{.largest = unlimited};
    std::size_t used = 0;
    if (is_gpu()) {
        found.total = core_->get_property(name_, ov::intel_gpu::device_total_mem_size);
        found.largest = core_->get_property(name_, ov::intel_gpu::device_max_alloc_mem_size);
        for (const auto& [kind, size] : core_->get_property(name_, ov::intel_gpu::memory_statistics)) {
            used += size;
        }
    } else {
        found.total = core_->get_property(name_, ov::intel_npu::device_total_mem_size);
        used = core_->get_property(name_, ov::intel_npu::device_alloc_mem_size);
    }
    found.free = found.total - std::min(found.total, used);
    return found;
}

void Device::add_extension(const std::shared_ptr<ov::Extension>& extension) {
    core_->add_extension(extension);
}

ov::Tensor Device::allocate(const ov::element::Type& type, const ov::Shape& shape) const {
    if (is_gpu()) {
        const ov::RemoteTensor remote = core_->get_default_context(name_).create_tensor(type, shape);
        return static_cast<const ov::Tensor&>(remote);
    }
    return {type, shape};
}

std::string Device::hardware() const {
    if (is_cpu()) {
        const char* cap = std::getenv("ONEDNN_MAX_CPU_ISA");
        return os::cpu().instruction_sets + (cap != nullptr ? fmt::format(", at most {}", cap) : "");
    }
    // The plugin itself lists what its blobs depend on.
    const auto listed = core_->get_property(name_, "CACHING_PROPERTIES").as<std::vector<ov::PropertyName>>();
    std::string found = description_;
    for (const auto& property : listed) {
        try {
            found += fmt::format(", {}", core_->get_property(name_, property).as<std::string>());
        } catch (const ov::Exception&) {
            found += ", ?";  // Some are known only to a compiled model.
        }
    }
    return found;
}

std::vector<store::Part> Device::key_parts(std::string_view target) const {
    std::vector<std::string> properties;
    for (const auto& [property, value] : properties_) {
        if (shapes_programs(property)) {
            properties.push_back(fmt::format("{}={}", property, value));
        }
    }
    if (profiling_ && !is_cpu()) {
        properties.emplace_back("PERF_COUNT=YES");
    }
    return {
        {"plug-in build", os::build_id()},
        {"OpenVINO version", ov::get_openvino_version().buildNumber},
        {"device", fmt::format("{} ({})", name_, hardware())},
        {"target", std::string(target)},
        {"compile properties", fmt::format("{}", fmt::join(properties, ","))},
    };
}

Exporter Device::compile(std::shared_ptr<ov::Model> model) const {
    claim_threads();
    ov::AnyMap properties(properties_.begin(), properties_.end());
    if (!is_cpu()) {
        properties.insert(ov::enable_profiling(profiling_));
    }
    return [compiled = core_->compile_model(std::exchange(model, {}), name_, properties)](
               std::ostream& stream) mutable { compiled.export_model(stream); };
}

ov::CompiledModel Device::import(const Blob& blob, int threads) const {
    claim_threads();
    ov::AnyMap properties(properties_.begin(), properties_.end());
    properties.insert(ov::enable_profiling(profiling_));
    if (is_cpu()) {
        properties.insert({
            ov::inference_num_threads(threads),
            // The host chose the number, and may well count hyper-threads. It also owns the affinity.
            ov::hint::enable_hyper_threading(threads > 0),
            ov::hint::enable_cpu_pinning(false),
        });
    }
    const ov::Tensor bytes(ov::element::u8, {blob.bytes.size()}, static_cast<const void*>(blob.bytes.data()));
    return core_->import_model(bytes, name_, properties);
}

}  // namespace ggml_openvino::runtime
