// Evaluates each kind of guard against a geometry.

#include "graph/guard.h"

#include <algorithm>

namespace ggml_openvino::graph {
namespace {

bool is_whole(const StridedLayout& strided, const Layout& layout, const Layout& root) {
    return layout.elements() == root.elements() &&
           (strided.empty() || (strided.packed() && layout.offset == 0));
}

}  // namespace

bool Guard::holds(const Graph& graph, const Geometry& geometry) const {
    const auto strided = [&] { return StridedLayout(graph[a.tensor].type, geometry[a.tensor], order); };
    switch (kind) {
        case Kind::equals:
            return geometry[a] == value;
        case Kind::at_most:
            return geometry[a] <= value;
        case Kind::above:
            return geometry[a] > value || geometry[a] == 0;
        case Kind::nonzero:
            return geometry[a] != 0;
        case Kind::divides:
            return value > 0 && geometry[a] % value == 0;
        case Kind::same:
            return geometry[a] == geometry[b];
        case Kind::broadcasts:
            return geometry[a] == 1 || geometry[a] == geometry[b];
        case Kind::whole:
            return is_whole(strided(), geometry[a.tensor], geometry[graph[a.tensor].root]);
        case Kind::nested:
            return strided().nested();
        case Kind::grained:
            return value > 0 && strided().grain() % value == 0;
        case Kind::alike:
            return geometry[a.tensor] == geometry[b.tensor];
    }
    return false;
}

const Guard* first_broken(std::span<const Guard> guards, const Graph& graph, const Geometry& geometry) {
    const auto broken =
        std::ranges::find_if(guards, [&](const Guard& g) { return !g.holds(graph, geometry); });
    return broken == guards.end() ? nullptr : &*broken;
}

}  // namespace ggml_openvino::graph
