// Evaluates each kind of guard against a geometry.

#include "graph/guard.h"

#include <algorithm>

namespace ggml_openvino::graph {
namespace {

/// Whether the tensor has just the elements of its root from `begin` up to `end`, in order.
bool runs_through(const StridedLayout& strided, const Layout& layout, std::int64_t begin, std::int64_t end) {
    return layout.elements() == end - begin &&
           (strided.empty() || (strided.packed() && strided.start == begin));
}

bool are_apart(const Type& type, const Layout& a, const Layout& b) {
    const auto end = [&](const Layout& layout) {
        return layout.offset + layout.extent(type.block_elements, type.block_bytes);
    };
    return a.elements() == 0 || b.elements() == 0 || end(a) <= b.offset || end(b) <= a.offset;
}

}  // namespace

bool Guard::holds(const Graph& graph, const Geometry& geometry) const {
    const auto strided = [&] { return StridedLayout(graph[a.tensor].type, geometry[a.tensor], order); };
    const auto all = [&] { return geometry[graph[a.tensor].root].elements(); };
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
        case Kind::within:
            return geometry[a] <= geometry[b];
        case Kind::multiple:
            return geometry[b] > 0 && geometry[a] % geometry[b] == 0;
        case Kind::whole:
            return runs_through(strided(), geometry[a.tensor], 0, all());
        case Kind::leads:
            return runs_through(strided(), geometry[a.tensor], 0, geometry[b.tensor].elements());
        case Kind::trails:
            return runs_through(strided(), geometry[a.tensor], geometry[b.tensor].elements(), all());
        case Kind::nested:
            return strided().nested();
        case Kind::grained:
            return value > 0 && strided().grain() % value == 0;
        case Kind::apart:
            return are_apart(graph[a.tensor].type, geometry[a.tensor], geometry[b.tensor]);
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
