#include "graph/guard.h"

#include <algorithm>

namespace ggml_openvino::graph {
namespace {

bool is_whole(TensorId id, const Graph& graph, const Geometry& geometry) {
    const Layout& layout = geometry[id];
    if (layout.elements() != geometry[graph[id].root].elements()) {
        return false;
    }
    if (layout.elements() == 0) {
        return true;
    }
    const Type& type = graph[id].type;
    const Layout packed = Layout::packed(layout.ne, type.block_elements, type.block_bytes);
    for (std::size_t axis = 0; axis < 4; ++axis) {
        // An axis of one element is never stepped along.
        if (layout.ne[axis] != 1 && layout.nb[axis] != packed.nb[axis]) {
            return false;
        }
    }
    return layout.offset == 0;
}

}  // namespace

bool Guard::holds(const Graph& graph, const Geometry& geometry) const {
    switch (kind) {
        case Kind::equals:
            return geometry[a] == value;
        case Kind::at_most:
            return geometry[a] <= value;
        case Kind::same:
            return geometry[a] == geometry[b];
        case Kind::broadcasts:
            return geometry[a] == 1 || geometry[a] == geometry[b];
        case Kind::whole:
            return is_whole(a.tensor, graph, geometry);
    }
    return false;
}

const Guard* first_broken(std::span<const Guard> guards, const Graph& graph, const Geometry& geometry) {
    const auto broken =
        std::ranges::find_if(guards, [&](const Guard& g) { return !g.holds(graph, geometry); });
    return broken == guards.end() ? nullptr : &*broken;
}

}  // namespace ggml_openvino::graph
