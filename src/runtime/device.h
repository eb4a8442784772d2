#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/settings.h"
#include "runtime/blob.h"
#include "runtime/ledger.h"
#include "store/key.h"

namespace ov {
class CompiledModel;
class Core;
class Model;
class Shape;
class Tensor;
namespace element {
class Type;
}
}  // namespace ov

namespace ggml_openvino::runtime {

/// An OpenVINO device that the settings name, and how programs are compiled for it.
class Device {
public:
    struct Memory {
        std::size_t free = 0;
        std::size_t total = 0;
        std::size_t largest = 0;  ///< Of one allocation.
    };

    /// Throws if there is no such device, or it cannot take the target or the properties.
    explicit Device(const Settings& settings, std::size_t index = 0);

    [[nodiscard]] const std::string& description() const { return description_; }
    [[nodiscard]] Target target() const { return target_; }
    [[nodiscard]] bool is_cpu() const { return name_ == "CPU"; }
    [[nodiscard]] bool has_f16() const;
    [[nodiscard]] bool has_fp4() const { return is_cpu(); }
    [[nodiscard]] Ledger& ledger() const { return ledger_; }

    [[nodiscard]] Memory memory() const;

    /// Throws if the device has no room for what a buffer will need there.
    void check_room(std::size_t size, std::size_t largest_tensor) const;

    /// In the device's own memory, if it has any.
    [[nodiscard]] ov::Tensor allocate(const ov::element::Type& type, const ov::Shape& shape) const;

    /// All that a blob depends on, other than its graph, weights and guards.
    [[nodiscard]] std::vector<store::Part> key_parts() const;

    /// Lets go of the model as soon as it can, as that may hold a copy of the weights.
    [[nodiscard]] Blob compile(std::shared_ptr<ov::Model> model) const;

    /// With 0 threads, OpenVINO chooses. The blob must outlive the result.
    [[nodiscard]] ov::CompiledModel import(const Blob& blob, int threads) const;

private:
    [[nodiscard]] bool is_gpu() const { return name_.starts_with("GPU"); }
    [[nodiscard]] std::string hardware() const;

    std::shared_ptr<ov::Core> core_;
    std::string name_;
    std::string description_;
    Target target_;
    bool profiling_;
    std::map<std::string, std::string> properties_;
    std::vector<std::filesystem::path> spools_;
    mutable Ledger ledger_;
};

}  // namespace ggml_openvino::runtime
