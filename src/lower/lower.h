#pragma once

// Lowering turns a captured graph into an OpenVINO model. This is all that the runtime sees of it: which ops
// have a rule, whether their sizes make sense, and the model that comes out.

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/format.h"
#include "graph/assumptions.h"
#include "graph/graph.h"
#include "lower/shapes.h"

namespace ov {
class Model;
}

namespace ggml_openvino::lower {

class Builder;

struct Lowered {
    std::shared_ptr<ov::Model> model;
    /// What the model's ports mean. Only the target that built it can read this.
    std::vector<std::byte> interface;
};

/// Throws if the type is unknown.
formats::Format format_of(const graph::Tensor& tensor);

/// Why the op cannot be lowered, or nothing if it can. Sizes have no say in that.
std::optional<std::string> refusal(const graph::Signature& signature);

/// Throws if an op has sizes for which its rule knows no meaning.
void check_sizes(const graph::Graph& graph, const graph::Geometry& geometry);

/// A small case of an op that is not refused, in the form of a node that has these sizes. Nothing if its
/// parameters allow none.
std::optional<Example> example_of(const graph::Signature& signature, const NodeSizes& actual);

/// No op of the graph may be refused.
Lowered lower(const graph::Graph& graph, graph::Assumptions& assumptions, Builder& builder);

}  // namespace ggml_openvino::lower
