#include "runtime/device.h"

#include <fmt/ranges.h>
#include <openvino/core/op_extension.hpp>
#include <openvino/core/version.hpp>
#include <openvino/runtime/core.hpp>
#include <openvino/runtime/intel_gpu/properties.hpp>
#include <openvino/runtime/intel_npu/properties.hpp>

#include <algorithm>
#include <array>
#include <iterator>
#include <limits>
#include <utility>

#include "base/error.h"
#include "base/size.h"
#include "base/text.h"
#include "lower/kernel_op.h"
#include "runtime/build_id.h"
#include "runtime/processor.h"

namespace ggml_openvino::runtime {
namespace {

using Properties = std::map<std::string, std::string>;

/// Any property that is not known to leave a program as it is belongs in its key.
bool shapes_programs(std::string_view property) {
    constexpr std::array<std::string_view, 11> at_run_time{
        "COMPILATION_NUM_THREADS", "ENABLE_CPU_PINNING",   "ENABLE_HYPER_THREADING", "GPU_HOST_TASK_PRIORITY",
        "GPU_QUEUE_PRIORITY",      "GPU_QUEUE_THROTTLE",   "INFERENCE_NUM_THREADS",  "LOG_LEVEL",
        "MODEL_PRIORITY",          "SCHEDULING_CORE_TYPE", "WORKLOAD_TYPE"};
    return std::ranges::count(at_run_time, property) == 0;
}

/// The user's, and ours where they say nothing.
Properties properties_for(ov::Core& core, const std::string& device, Properties chosen) {
    const std::vector<ov::PropertyName> known = core.get_property(device, ov::supported_properties);
    for (const auto& [property, value] : chosen) {
        const auto found = std::find(known.begin(), known.end(), property);
        if (found == known.end() || !found->is_mutable()) {
            std::vector<std::string> settable;
            std::ranges::copy_if(known, std::back_inserter(settable), &ov::PropertyName::is_mutable);
            throw Error("GGML_OPENVINO_PROPERTIES: {} has no property {} to set; it has: {}", device,
                        property, fmt::join(settable, ", "));
        }
        try {
            core.set_property(device, {{property, value}});
        } catch (const ov::Exception& error) {
            throw Error("GGML_OPENVINO_PROPERTIES: {} cannot be '{}': {}", property, value, one_line(error));
        }
    }
    // The defaults are bf16 and f16, which are outside the accuracy limits. An NPU has no f32.
    if (!device.starts_with("NPU")) {
        chosen.emplace(ov::hint::inference_precision.name(), "f32");
        chosen.emplace(ov::num_streams.name(), "1");
    }
    return chosen;
}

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
    : core_(std::make_shared<ov::Core>()),
      name_(settings.devices.at(index)),
      target_(settings.target_for(name_)),
      profiling_(settings.profiling) {
    check_exists(*core_, name_);
    if (target_ == Target::cpu && !is_cpu()) {
        throw Error(
            "the cpu target does not run on {}; unset GGML_OPENVINO_TARGET, or use portable or static",
            name_);
    }
    properties_ = properties_for(*core_, name_, settings.properties);
    description_ = trimmed(core_->get_property(name_, ov::device::full_name));
    if (target_ == Target::cpu) {
        core_->add_extension<lower::KernelOp>();
        return;
    }
    // These blobs hold the weights. /tmp is often memory, and /var/tmp is not.
    if (settings.cache_dir) {
        spools_.push_back(*settings.cache_dir);
    }
    spools_.insert(spools_.end(), {"/var/tmp", "/tmp"});
}

bool Device::has_f16() const {
    // The CPU lists FP16 only where it can also compute in it.
    return is_cpu() || std::ranges::count(core_->get_property(name_, ov::device::capabilities), "FP16") > 0;
}

Device::Memory Device::memory() const {
    constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();
    if (is_cpu()) {
        return {system_memory("MemAvailable"), system_memory("MemTotal"), unlimited};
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
    // A buffer takes its place on the device only when a program first runs.
    found.free = found.total - std::min(found.total, std::max(used, ledger_.booked()));
    return found;
}

void Device::check_room(std::size_t size, std::size_t largest_tensor) const {
    if (target_ == Target::cpu) {
        return;  // A mapped model may be larger than memory.
    }
    const Memory room = memory();
    const std::size_t booked = ledger_.booked();
    if (booked + size > room.total) {
        throw Error(
            "{} has {} of memory, too little for {} on top of the {} in use; lower -ngl or -c, or use a "
            "smaller model",
            name_, format_size(room.total), format_size(size), format_size(booked));
    }
    if (largest_tensor > room.largest) {
        throw Error("{} takes at most {} in one piece, and a tensor has {}; keep it on the CPU with -ot",
                    name_, format_size(room.largest), format_size(largest_tensor));
    }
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
        return instruction_sets();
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

std::vector<store::Part> Device::key_parts() const {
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
        {"plug-in build", build_id()},
        {"OpenVINO version", ov::get_openvino_version().buildNumber},
        {"device", fmt::format("{} ({})", name_, hardware())},
        {"target", std::string(name(target_))},
        {"compile properties", fmt::format("{}", fmt::join(properties, ","))},
    };
}

Blob Device::compile(std::shared_ptr<ov::Model> model) const {
    ov::AnyMap properties(properties_.begin(), properties_.end());
    if (!is_cpu()) {
        properties.insert(ov::enable_profiling(profiling_));
    }
    ov::CompiledModel compiled = core_->compile_model(model, name_, properties);
    model.reset();
    return Blob::spooled(spools_, [&](std::ostream& stream) { compiled.export_model(stream); });
}

ov::CompiledModel Device::import(const Blob& blob, int threads) const {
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
