#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "kernels/machine.h"
#include "kernels/view.h"

namespace ggml_openvino::lower {

/// A `Step`, with its operands found in memory.
struct Invocation {
    const kernels::Machine& machine;
    std::span<const std::optional<kernels::View>> sources;
    std::span<const kernels::View> results;
    std::span<const float> arguments;

    /// Throws if the source is absent.
    [[nodiscard]] const kernels::View& source(std::size_t index) const;
};

struct Kernel {
    std::string_view name;
    void (*run)(const Invocation&);
    bool heavy = false;  ///< An attention, linear or not, or a group of products.
};

/// Throws if there is none of that name.
const Kernel& find_kernel(std::string_view name);

}  // namespace ggml_openvino::lower
