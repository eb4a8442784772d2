#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/settings.h"
#include "graph/assumptions.h"
#include "graph/graph.h"
#include "kernels/format.h"
#include "lower/interface.h"

namespace ov {
class Model;
}

namespace ggml_openvino::lower {

/// Where a weight's root starts. Only targets that compile weights in ask, and their key covers the bytes.
using Weights = std::function<const std::byte*(graph::TensorId root)>;

/// All that lowering knows besides the graph.
struct Options {
    Target target = Target::cpu;
    bool has_f16 = true;  ///< Whether the device can read f16 at all.
    bool has_fp4 = true;  ///< Whether it keeps E2M1 weights compressed.
    Weights weights{};
};

struct Lowered {
    std::shared_ptr<ov::Model> model;
    Interface interface;
};

/// Throws if the type is unknown.
kernels::Format format_of(const graph::Tensor& tensor);

/// Why the op cannot be lowered, or nothing if it can. Geometry has no say: a rule takes any.
std::optional<std::string> refusal(const graph::Signature& signature);

/// The same, with the limits of what the target can write.
std::optional<std::string> refusal(const graph::Signature& signature, Target target);

/// Throws if an op is refused.
Lowered lower(const graph::Graph& graph, graph::Assumptions& assumptions, const Options& options = {});

}  // namespace ggml_openvino::lower
