// The order of a graph's ports, and its digest.

#include "graph/graph.h"

#include <initializer_list>
#include <span>
#include <type_traits>
#include <utility>

namespace ggml_openvino::graph {
namespace {

std::vector<TensorId> roots(const Graph& graph, std::initializer_list<Role> roles) {
    std::vector<TensorId> found;
    for (const Role role : roles) {
        for (TensorId id = 0; std::cmp_less(id, graph.tensors.size()); ++id) {
            if (graph[id].root == id && graph[id].role == role) {
                found.push_back(id);
            }
        }
    }
    return found;
}

/// Hashing bytes rather than fields means that a new field cannot be left out of the key.
template <typename Record>
Digest digest_of(std::span<const Record> records) {
    static_assert(std::has_unique_object_representations_v<Record>, "padding would be hashed");
    return Digest::of(std::as_bytes(records));
}

}  // namespace

std::vector<TensorId> Graph::given() const {
    return roots(*this, {Role::weight, Role::input, Role::state});
}

std::vector<TensorId> Graph::returned() const {
    return roots(*this, {Role::output});
}

Digest Graph::digest() const {
    const std::array flags{is_continued, is_tile};
    const std::array parts{digest_of<Tensor>(tensors), digest_of<Node>(nodes), digest_of<bool>(flags)};
    return digest_of<Digest>(parts);
}

Signature signature(const Graph& graph, const Node& node) {
    Signature found{.op = node.op, .sources = {}, .result = graph[node.result].type};
    for (std::size_t i = 0; i < max_sources; ++i) {
        if (node.sources[i] != absent) {
            found.sources[i] = graph[node.sources[i]].type;
        }
    }
    return found;
}

}  // namespace ggml_openvino::graph
