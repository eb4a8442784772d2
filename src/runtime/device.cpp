// All calls to `ov::Core` for compiling and importing are here, with the properties that they get.

#include "runtime/device.h"

#include <fmt/ranges.h>
#include <openvino/core/version.hpp>
#include <openvino/runtime/core.hpp>
#include <openvino/runtime/intel_gpu/properties.hpp>
#include <openvino/runtime/intel_gpu/remote_properties.hpp>
#include <openvino/runtime/intel_npu/properties.hpp>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "os/binary.h"
#include "os/cpu.h"
#include "os/memory.h"
#include "runtime/fork.h"
#include "runtime/opencl.h"
#include "runtime/properties.h"
#include "runtime/threads.h"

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

bool lists(const ov::Core& core, const std::string& name, const std::string& capability) {
    return std::ranges::count(core.get_property(name, ov::device::capabilities), capability) > 0;
}

Device::Gpu examine_gpu(const ov::Core& core, const std::string& name) {
    Device::Gpu gpu{.integrated = core.get_property(name, ov::device::type) == ov::device::Type::INTEGRATED,
                    .matrix_engines = lists(core, name, ov::intel_gpu::capability::HW_MATMUL),
                    .unified_memory = lists(core, name, ov::intel_gpu::capability::USM_MEMORY),
                    .pci_id = {}};
    const std::string version = core.get_property(name, ov::intel_gpu::uarch_version);
    std::from_chars(version.data(), version.data() + version.size(), gpu.generation);
    // All zeros are the host bridge's address, and stand for none.
    if (const auto [domain, bus, device, function] = core.get_property(name, ov::device::pci_info);
        (domain | bus | device | function) != 0) {
        gpu.pci_id = fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
    }
    return gpu;
}

}  // namespace

Device::Device(const Settings& settings, std::size_t index)
    : core_(std::make_shared<ov::Core>()), name_(settings.devices.at(index)), profiling_(settings.profiling) {
    const auto affinity = use_all_cpus();
    check_exists(*core_, name_);
    properties_ = properties_for(*core_, name_, settings.properties);
    description_ = trimmed(core_->get_property(name_, ov::device::full_name));
    if (is_gpu()) {
        gpu_ = examine_gpu(*core_, name_);
    }
}

bool Device::has_f16() const {
    // The CPU lists FP16 only where it can also compute in it.
    return is_cpu() || lists(*core_, name_, ov::device::capability::FP16);
}

bool Device::computes_in_f16() const {
    const auto hint = properties_.find(ov::hint::inference_precision.name());
    return has_f16() &&
           (hint == properties_.end() || ov::Any(hint->second).as<ov::element::Type>() == ov::element::f16);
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
    if (gpu_.integrated) {
        found.free = std::min(found.free, os::system_memory().available);
    }
    return found;
}

void Device::add_extension(const std::shared_ptr<ov::Extension>& extension) {
    core_->add_extension(extension);
}

bool Device::reads_in_place(std::span<const std::byte> memory) const {
    constexpr std::size_t page = 4096;
    const bool is_whole_pages = (reinterpret_cast<std::uintptr_t>(memory.data()) | memory.size()) % page == 0;
    return is_cpu() || (is_npu() && is_whole_pages);
}

ov::Tensor Device::allocate(const ov::element::Type& type, const ov::Shape& shape) const {
    if (is_npu()) {
        return core_->get_default_context(name_).create_host_tensor(type, shape);
    }
    if (is_gpu()) {
        ov::AnyMap kind;
        if (gpu_.unified_memory) {
            kind.insert(ov::intel_gpu::shared_mem_type(ov::intel_gpu::SharedMemType::USM_DEVICE_BUFFER));
        }
        const ov::RemoteTensor remote = core_->get_default_context(name_).create_tensor(type, shape, kind);
        return static_cast<const ov::Tensor&>(remote);
    }
    return {type, shape};
}

ov::Tensor Device::part_of(const ov::Tensor& whole, std::size_t offset, const ov::element::Type& type,
                           const ov::Shape& shape) const {
    using namespace ov::intel_gpu;
    if (!whole.is<ov::RemoteTensor>()) {
        return {type, shape, static_cast<std::byte*>(const_cast<void*>(whole.data())) + offset};
    }
    auto* start = static_cast<std::byte*>(
        whole.as<ov::RemoteTensor>().get_params().at(mem_handle.name()).as<gpu_handle_param>());
    const ov::RemoteTensor part = core_->get_default_context(name_).create_tensor(
        type, shape,
        {shared_mem_type(SharedMemType::USM_USER_BUFFER),
         mem_handle(static_cast<gpu_handle_param>(start + offset))});
    return static_cast<const ov::Tensor&>(part);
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
    std::vector<store::Part> parts{
        {"plug-in build", os::build_id()},
        {"OpenVINO version", ov::get_openvino_version().buildNumber},
        {"device", fmt::format("{} ({})", name_, hardware())},
        {"target", std::string(target)},
        {"compile properties", fmt::format("{}", fmt::join(properties, ","))},
    };
    if (is_gpu()) {
        parts.push_back({"driver version", opencl_driver_version(core_->get_default_context(name_))});
    }
    return parts;
}

Exporter Device::compile(std::shared_ptr<ov::Model> model) const {
    claim_threads();
    const auto affinity = use_all_cpus();
    ov::AnyMap properties(properties_.begin(), properties_.end());
    if (!is_cpu()) {
        properties.insert(ov::enable_profiling(profiling_));
    }
    return [compiled = core_->compile_model(std::exchange(model, {}), name_, properties)](
               std::ostream& stream) mutable { compiled.export_model(stream); };
}

ov::CompiledModel Device::import(const Blob& blob, int threads) const {
    claim_threads();
    const auto affinity = use_all_cpus();
    ov::AnyMap properties(properties_.begin(), properties_.end());
    properties.insert(ov::enable_profiling(profiling_));
    if (is_cpu()) {
        const ThreadPlan plan = plan_threads(threads);
        properties.insert({ov::inference_num_threads(plan.threads),
                           ov::hint::enable_hyper_threading(plan.hyper_threading),
                           ov::hint::enable_cpu_pinning(false)});
    }
    const ov::Tensor bytes(ov::element::u8, {blob.bytes.size()}, static_cast<const void*>(blob.bytes.data()));
    return core_->import_model(bytes, name_, properties);
}

}  // namespace ggml_openvino::runtime
