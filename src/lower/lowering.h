#pragma once

// The walk over a graph's nodes, and what a rule works with while it lowers one. Each node is offered to the
// target's builder first, and otherwise gets its rule's plain decomposition into OpenVINO's ops.

#include <functional>
#include <set>
#include <utility>
#include <vector>

#include "graph/assumptions.h"
#include "lower/builder.h"
#include "lower/sizes.h"
#include "lower/value.h"

namespace ggml_openvino::lower {

/// All that some values depend on, so that common subexpressions are built once.
struct CseKey {
    graph::Operation op;
    std::int64_t size = 0;
    std::vector<Value> inputs;

    bool operator==(const CseKey&) const = default;
};

class Lowering {
public:
    Lowering(const graph::Graph& graph, graph::Assumptions& assumptions, Builder& builder);

    [[nodiscard]] const graph::Graph& graph() const { return graph_; }
    [[nodiscard]] graph::Assumptions& assumptions() { return assumptions_; }
    [[nodiscard]] Sizes& sizes() { return sizes_; }

    /// The tensor's elements, in the shape that `sizes` gives it: i32 for an i32 tensor, else f32.
    Value read(graph::TensorId tensor);

    /// As `read`, for a source that names some of `count` things. The ids are checked in each run.
    Value read_ids(const graph::Node& node, std::size_t source, graph::Number count, formats::IdKind kind);

    /// Gives the tensor the elements of `value`, which has its shape but for any padding.
    void write(graph::TensorId tensor, const Value& value) { builder_.write(tensor, value); }

    /// One of the capture's `runtime_scalars`.
    Value runtime_scalar(std::int32_t index) { return builder_.runtime_scalar(index); }

    /// Builds values once for all the nodes that have the same key.
    std::vector<Value> shared(const CseKey& key, const std::function<std::vector<Value>()>& build);

    /// Says that a later node is being lowered along with the present one, so that the walk skips it.
    void claim(const graph::Node& node) { claimed_.insert(&node); }
    [[nodiscard]] bool is_claimed(const graph::Node& node) const { return claimed_.contains(&node); }

    /// Lowers each node. Call it once.
    Lowered run();

private:
    [[nodiscard]] bool has_nothing_to_do(const Rule& rule, const graph::Node& node);
    void apply(const Rule& rule, const graph::Node& node);

    const graph::Graph& graph_;
    graph::Assumptions& assumptions_;
    Builder& builder_;
    Sizes sizes_;  ///< As the present rule may see them.
    std::vector<std::pair<CseKey, std::vector<Value>>> shared_;
    std::set<const graph::Node*> claimed_;
};

}  // namespace ggml_openvino::lower
