#pragma once

// For each fused op, a small model that computes one thing twice: with that op, and with plain ones.

#include <openvino/op/parameter.hpp>
#include <openvino/runtime/tensor.hpp>

#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include "lower/value.h"
#include "targets/device/capabilities.h"

namespace ggml_openvino::device {

using lower::Value;

struct TrialCase {
    /// An input's elements in a batch of so many tokens.
    using Filler = std::function<ov::Tensor(std::size_t tokens)>;

    std::vector<std::size_t> batches;  ///< A device has other kernels for one token than for many.
    ov::ParameterVector inputs{};
    std::vector<Filler> fillers{};
    std::vector<std::pair<Value, Value>> comparisons{};  ///< The fused form, and the plain one.
    std::vector<std::pair<std::size_t, Value>>
        in_place{};  ///< An input, and the output that shares its memory.
};

TrialCase attention_case(const Capabilities& capabilities);
TrialCase experts_case(const Capabilities& capabilities);
TrialCase delta_net_case(const Capabilities& capabilities);
TrialCase selective_scan_case(const Capabilities& capabilities);

}  // namespace ggml_openvino::device
