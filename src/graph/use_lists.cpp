// The lists are made only for lowering, so a token that runs a known program never pays for them.

#include "graph/use_lists.h"

#include <algorithm>

namespace ggml_openvino::graph {

UseLists::UseLists(const Graph& graph) : graph_(graph), by_root_(graph.tensors.size()) {
    const auto uses = [&](TensorId tensor) -> Uses& {
        return by_root_[static_cast<std::size_t>(graph[tensor].root)];
    };
    for (const Node& node : graph.nodes) {
        for (const TensorId source : node.sources) {
            if (source != absent && (uses(source).readers.empty() || uses(source).readers.back() != &node)) {
                uses(source).readers.push_back(&node);
            }
        }
        uses(node.result).writers.push_back(&node);
    }
}

bool UseLists::is_written_between(TensorId tensor, const Node& first, const Node& last) const {
    return std::ranges::any_of(writers(tensor),
                               [&](const Node* node) { return node > &first && node <= &last; });
}

bool UseLists::is_used_from(TensorId tensor, const Node& node) const {
    const auto reaches = [&](Nodes nodes) { return !nodes.empty() && nodes.back() >= &node; };
    return reaches(readers(tensor)) || reaches(writers(tensor));
}

}  // namespace ggml_openvino::graph
