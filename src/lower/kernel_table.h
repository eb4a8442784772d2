#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "kernels/machine.h"
#include "kernels/view.h"

namespace ggml_openvino::lower {

/// A `Call`, with its operands found in memory.
struct Invocation {
    const kernels::Machine& machine;
    std::span<const std::optional<kernels::View>> sources;
    std::span<const kernels::View> destinations;
    std::span<const float> arguments;

    /// Throws if the source is absent.
    [[nodiscard]] const kernels::View& source(std::size_t index) const;
};

using Kernel = void (*)(const Invocation&);

/// Throws if there is none of that name.
Kernel find_kernel(std::string_view name);

}  // namespace ggml_openvino::lower
