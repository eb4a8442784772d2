#include "runtime/device.h"

#include <cpuid.h>
#include <fmt/ranges.h>
#include <openvino/core/op_extension.hpp>
#include <openvino/core/version.hpp>
#include <openvino/runtime/core.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <sstream>

#include "base/error.h"
#include "base/text.h"
#include "lower/kernel_op.h"
#include "runtime/build_id.h"

namespace ggml_openvino::runtime {
namespace {

ov::AnyMap compile_properties() {
    // The default is bf16 where the CPU has it, which is outside the accuracy limits.
    return {ov::hint::inference_precision(ov::element::f32), ov::num_streams(1)};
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

Target default_target(const std::string& device) {
    if (device == "CPU") {
        return Target::cpu;
    }
    return device.starts_with("NPU") ? Target::static_shapes : Target::portable;
}

/// The instruction sets by which OpenVINO chooses how to transform a model.
std::string instruction_sets() {
    struct Feature {
        std::string_view name;
        unsigned subleaf;  // Of CPUID leaf 7.
        std::size_t word;  // EAX to EDX.
        unsigned bit;
    };
    constexpr std::array features{
        Feature{"avx2", 0, 1, 5},         Feature{"avx_vnni", 1, 0, 4},     Feature{"avx_vnni_int8", 1, 3, 4},
        Feature{"avx512", 0, 1, 16},      Feature{"avx512_vnni", 0, 2, 11}, Feature{"avx512_bf16", 1, 0, 5},
        Feature{"avx512_fp16", 0, 3, 23}, Feature{"amx", 0, 3, 24},         Feature{"amx_fp16", 1, 0, 21},
    };
    std::string found = "x86-64";
    for (const Feature& feature : features) {
        std::array<unsigned, 4> words{};
        __get_cpuid_count(7, feature.subleaf, words.data(), &words[1], &words[2], &words[3]);
        if ((words[feature.word] >> feature.bit & 1U) != 0) {
            found += fmt::format(" {}", feature.name);
        }
    }
    if (const char* cap = std::getenv("ONEDNN_MAX_CPU_ISA")) {
        found += fmt::format(", at most {}", cap);
    }
    return found;
}

}  // namespace

Device::Device(const Settings& settings, std::size_t index)
    : core_(std::make_shared<ov::Core>()),
      name_(settings.devices.at(index)),
      target_(settings.target.value_or(default_target(name_))),
      profiling_(settings.profiling) {
    check_exists(*core_, name_);
    if (name_ != "CPU" || target_ != Target::cpu) {
        throw Error(
            "this release runs only the cpu target on the CPU device, not the {} target on {}; "
            "unset GGML_OPENVINO_DEVICE and GGML_OPENVINO_TARGET",
            name(target_), name_);
    }
    core_->add_extension<lower::KernelOp>();
    description_ = trimmed(core_->get_property(name_, ov::device::full_name));
}

Device::Memory Device::memory() const {
    Memory found;
    std::ifstream file("/proc/meminfo");
    std::string label;
    std::size_t kibibytes = 0;
    while (file >> label >> kibibytes) {
        if (label == "MemTotal:") {
            found.total = kibibytes * 1024;
        } else if (label == "MemAvailable:") {
            found.free = kibibytes * 1024;
        }
        file.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    }
    return found;
}

std::vector<store::Part> Device::key_parts() const {
    std::vector<std::string> properties;
    for (const auto& [property, value] : compile_properties()) {
        properties.push_back(fmt::format("{}={}", property, value.as<std::string>()));
    }
    return {
        {"plug-in build", build_id()},
        {"OpenVINO version", ov::get_openvino_version().buildNumber},
        {"device", fmt::format("{} ({})", name_, instruction_sets())},
        {"target", std::string(name(target_))},
        {"compile properties", fmt::format("{}", fmt::join(properties, ","))},
    };
}

Blob Device::compile(const std::shared_ptr<ov::Model>& model) const {
    std::ostringstream stream;
    core_->compile_model(model, name_, compile_properties()).export_model(stream);
    const auto text = std::make_shared<const std::string>(std::move(stream).str());
    return {std::as_bytes(std::span(*text)), text};
}

ov::CompiledModel Device::import(const Blob& blob, int threads) const {
    ov::AnyMap properties = compile_properties();
    properties.insert({
        ov::inference_num_threads(threads),
        // The host chose the number, and may well count hyper-threads. It also owns the affinity.
        ov::hint::enable_hyper_threading(threads > 0),
        ov::hint::enable_cpu_pinning(false),
        ov::enable_profiling(profiling_),
    });
    const ov::Tensor bytes(ov::element::u8, {blob.bytes.size()}, static_cast<const void*>(blob.bytes.data()));
    return core_->import_model(bytes, name_, properties);
}

}  // namespace ggml_openvino::runtime
