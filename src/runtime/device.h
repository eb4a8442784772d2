#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/settings.h"
#include "store/key.h"

namespace ov {
class CompiledModel;
class Core;
class Model;
}  // namespace ov

namespace ggml_openvino::runtime {

/// A compiled model as OpenVINO exports it.
struct Blob {
    std::span<const std::byte> bytes;
    std::shared_ptr<const void> owner;
};

/// The OpenVINO device that the settings name, and how programs are compiled for it.
class Device {
public:
    struct Memory {
        std::size_t free = 0;
        std::size_t total = 0;
    };

    /// Throws if there is no such device, or no target for it.
    explicit Device(const Settings& settings, std::size_t index = 0);

    [[nodiscard]] const std::string& description() const { return description_; }
    [[nodiscard]] Memory memory() const;

    /// All that a blob depends on, other than its graph and guards.
    [[nodiscard]] std::vector<store::Part> key_parts() const;

    [[nodiscard]] Blob compile(const std::shared_ptr<ov::Model>& model) const;

    /// With 0 threads, OpenVINO chooses. The blob must outlive the result.
    [[nodiscard]] ov::CompiledModel import(const Blob& blob, int threads) const;

private:
    std::shared_ptr<ov::Core> core_;
    std::string name_;
    std::string description_;
    Target target_;
    bool profiling_;
};

}  // namespace ggml_openvino::runtime
