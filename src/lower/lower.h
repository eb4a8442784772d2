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
#include "lower/shapes.h"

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

/// Why the op cannot be lowered, or nothing if it can. Sizes have no say in that.
std::optional<std::string> refusal(const graph::Signature& signature);

/// The same, with the limits of what the target can write.
std::optional<std::string> refusal(const graph::Signature& signature, Target target);

/// Throws if an op has sizes for which its rule knows no meaning.
void check_sizes(const graph::Graph& graph, const graph::Geometry& geometry);

/// A small case of an op that is not refused, in the form of a node that has these sizes. Nothing if its
/// parameters allow none.
std::optional<Example> example_of(const graph::Signature& signature, const NodeSizes& actual);

/// Throws if an op is refused.
Lowered lower(const graph::Graph& graph, graph::Assumptions& assumptions, const Options& options = {});

}  // namespace ggml_openvino::lower
