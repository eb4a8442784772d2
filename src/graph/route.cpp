#include "graph/route.h"

#include <limits>

#include "base/error.h"

namespace ggml_openvino::graph {
namespace {

/// Numbers the rows of a window's array.
class Array {
public:
    Array(const Window& window, const Geometry& geometry, std::int64_t grain)
        : sizes_(window.sizes(geometry)),
          filled_(in_order(geometry[window.tensor].ne, window.order)),
          grain_(grain) {
        if (rows() > std::numeric_limits<std::int32_t>::max()) {
            throw Error("t{} has {} pieces, too many for OpenVINO's 32-bit indices", window.tensor, rows());
        }
    }

    [[nodiscard]] std::int64_t rows() const { return sizes_[0] * sizes_[1] * sizes_[2] * sizes_[3] / grain_; }

    [[nodiscard]] std::int32_t row(const Index& at) const {
        return static_cast<std::int32_t>(
            (((at[3] * sizes_[2] + at[2]) * sizes_[1] + at[1]) * sizes_[0] + at[0]) / grain_);
    }

    /// Visits the first element of each row that is not padding.
    template <typename Visit>
    void for_rows(const Visit& visit) const {
        for (Index at{}; at[3] < filled_[3]; ++at[3]) {
            for (at[2] = 0; at[2] < filled_[2]; ++at[2]) {
                for (at[1] = 0; at[1] < filled_[1]; ++at[1]) {
                    for (at[0] = 0; at[0] < filled_[0]; at[0] += grain_) {
                        visit(at);
                    }
                }
            }
        }
    }

private:
    Index sizes_;
    Index filled_;
    std::int64_t grain_;
};

}  // namespace

Index Window::sizes(const Geometry& geometry) const {
    return in_order(capacity[0] == unpadded ? geometry[tensor].ne : capacity, order);
}

Lattice Window::lattice(const Graph& graph, const Geometry& geometry) const {
    if (placed_as == absent) {
        return {{Name(), 1, 1}, Layout::packed(geometry[tensor].ne, 1, 1), order};
    }
    return {graph[placed_as].type, geometry[placed_as], order};
}

Rows pull(const Route& route, const Graph& graph, const Geometry& geometry) {
    const Array from(route.from, geometry, route.grain);
    const Array to(route.to, geometry, route.grain);
    const Lattice source = route.from.lattice(graph, geometry);
    const Lattice wanted = route.to.lattice(graph, geometry);
    Rows rows(static_cast<std::size_t>(to.rows()));
    to.for_rows([&](const Index& at) {
        const std::optional<Index> found = source.locate(wanted.address(at));
        if (!found) {
            throw Error("t{} reaches outside t{}", route.to.tensor, route.from.tensor);
        }
        rows[static_cast<std::size_t>(to.row(at))] = from.row(*found);
    });
    return rows;
}

Moves push(const Route& route, const Graph& graph, const Geometry& geometry, const RowOf& row_of) {
    const Array from(route.from, geometry, route.grain);
    const Array to(route.to, geometry, route.grain);
    const Lattice written = route.from.lattice(graph, geometry);
    const Lattice window = route.to.lattice(graph, geometry);
    Moves moves;
    from.for_rows([&](const Index& at) {
        const std::int64_t address = written.address({at[0], row_of ? row_of(at) : at[1], at[2], at[3]});
        if (const std::optional<Index> found = window.locate(address)) {
            moves.sources.push_back(from.row(at));
            moves.destinations.push_back(to.row(*found));
        }
    });
    if (route.from.capacity[0] != Window::unpadded) {
        const bool none = moves.sources.empty();
        const std::int32_t source = none ? static_cast<std::int32_t>(from.rows()) : moves.sources.back();
        const std::int32_t destination = none ? 0 : moves.destinations.back();
        moves.sources.resize(static_cast<std::size_t>(from.rows()), source);
        moves.destinations.resize(moves.sources.size(), destination);
    }
    return moves;
}

}  // namespace ggml_openvino::graph
