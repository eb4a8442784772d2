#pragma once

// One of OpenVINO's devices: a CPU, a GPU or an NPU. A target compiles and imports its models through this.

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/settings.h"
#include "runtime/blob.h"
#include "store/key.h"

namespace ov {
class CompiledModel;
class Core;
class Extension;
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

    /// Throws if there is no such device, or it cannot take the properties.
    explicit Device(const Settings& settings, std::size_t index = 0);

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] const std::string& description() const { return description_; }
    [[nodiscard]] bool is_cpu() const { return name_ == "CPU"; }
    [[nodiscard]] bool is_gpu() const { return name_.starts_with("GPU"); }
    [[nodiscard]] bool is_npu() const { return name_.starts_with("NPU"); }
    [[nodiscard]] bool has_f16() const;

    /// Whether programs are compiled to compute in f16, by the user's choice or by default.
    [[nodiscard]] bool computes_in_f16() const;

    /// What else there is to know of a GPU. Other devices have the defaults.
    struct Gpu {
        bool integrated = false;
        bool matrix_engines = false;  ///< XMX.
        bool unified_memory = false;  ///< USM, in which a part of an allocation can be a tensor of its own.
        int generation = 0;           ///< 12 for Alchemist and Meteor Lake, 20 for Battlemage and Lunar Lake.
        std::string pci_id;           ///< As in 0000:00:02.0. Empty if the driver does not tell.
    };
    [[nodiscard]] const Gpu& gpu() const { return gpu_; }

    [[nodiscard]] Memory memory() const;

    void add_extension(const std::shared_ptr<ov::Extension>& extension);

    /// Whether a program takes this part of the host's memory with no copy.
    [[nodiscard]] bool reads_in_place(std::span<const std::byte> memory) const;

    /// In the device's own memory, if it has any. An NPU's is host memory that its driver knows.
    [[nodiscard]] ov::Tensor allocate(const ov::element::Type& type, const ov::Shape& shape) const;

    /// A tensor over a part of one from `allocate`, which must outlive it. That needs unified memory.
    [[nodiscard]] ov::Tensor part_of(const ov::Tensor& whole, std::size_t offset,
                                     const ov::element::Type& type, const ov::Shape& shape) const;

    /// What every blob of the target of this name depends on.
    [[nodiscard]] std::vector<store::Part> key_parts(std::string_view target) const;

    /// Lets go of the model, as that may hold a copy of the weights.
    [[nodiscard]] Exporter compile(std::shared_ptr<ov::Model> model) const;

    /// With 0 threads, OpenVINO chooses. The blob must outlive the result.
    [[nodiscard]] ov::CompiledModel import(const Blob& blob, int threads) const;

private:
    [[nodiscard]] std::string hardware() const;

    std::shared_ptr<ov::Core> core_;
    std::string name_;
    std::string description_;
    Gpu gpu_;
    bool profiling_;
    std::map<std::string, std::string> properties_;
};

}  // namespace ggml_openvino::runtime
