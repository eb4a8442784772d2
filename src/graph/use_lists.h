#pragma once

// Who reads and who writes each piece of memory in a graph. A builder needs that to match a pattern of
// several nodes, and to know when a tensor is dead.

#include <span>
#include <vector>

#include "graph/graph.h"

namespace ggml_openvino::graph {

/// The lists are those of a tensor's root, since a use of any view is a use of its memory. Nodes are in order
/// of execution, which is also the order of their addresses.
class UseLists {
public:
    using Nodes = std::span<const Node* const>;

    explicit UseLists(const Graph& graph);

    [[nodiscard]] Nodes readers(TensorId tensor) const { return uses_of(tensor).readers; }
    [[nodiscard]] Nodes writers(TensorId tensor) const { return uses_of(tensor).writers; }

    /// Whether a node after `first`, up to and including `last`, writes to the tensor's memory.
    [[nodiscard]] bool is_written_between(TensorId tensor, const Node& first, const Node& last) const;

    /// Whether this node or a later one reads or writes the tensor's memory.
    [[nodiscard]] bool is_used_from(TensorId tensor, const Node& node) const;

private:
    struct Uses {
        std::vector<const Node*> readers;
        std::vector<const Node*> writers;
    };

    [[nodiscard]] const Uses& uses_of(TensorId tensor) const {
        return by_root_[static_cast<std::size_t>(graph_[tensor].root)];
    }

    const Graph& graph_;
    std::vector<Uses> by_root_;
};

}  // namespace ggml_openvino::graph
