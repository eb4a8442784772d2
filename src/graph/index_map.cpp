// Indices are found by address: each row of one view is looked up in the strided layout of the other.

#include "graph/index_map.h"

#include <limits>

#include "base/error.h"

namespace ggml_openvino::graph {
namespace {

/// Numbers the rows of a dense view.
class Array {
public:
    Array(const DenseView& view, const Geometry& geometry, std::int64_t grain)
        : sizes_(view.sizes(geometry)),
          filled_(in_order(geometry[view.tensor].ne, view.order)),
          grain_(grain) {
        if (rows() > std::numeric_limits<std::int32_t>::max()) {
            throw Error("t{} has {} pieces, too many for OpenVINO's 32-bit indices", view.tensor, rows());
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

Index in_table(const Index& at, const RowOf& row_of) {
    return {at[0], row_of ? row_of(at) : at[1], at[2], at[3]};
}

}  // namespace

Index DenseView::sizes(const Geometry& geometry) const {
    return in_order(capacity[0] == unpadded ? geometry[tensor].ne : capacity, order);
}

StridedLayout DenseView::strided(const Graph& graph, const Geometry& geometry) const {
    if (placed_as == absent) {
        return {{Name(), 1, 1}, Layout::packed(geometry[tensor].ne, 1, 1), order};
    }
    return {graph[placed_as].type, geometry[placed_as], order};
}

RowIndices gather_indices(const IndexMap& index_map, const Graph& graph, const Geometry& geometry,
                          const RowOf& row_of) {
    const Array from(index_map.from, geometry, index_map.grain);
    const Array to(index_map.to, geometry, index_map.grain);
    const StridedLayout source = index_map.from.strided(graph, geometry);
    const StridedLayout wanted = index_map.to.strided(graph, geometry);
    RowIndices rows(static_cast<std::size_t>(to.rows()));
    to.for_rows([&](const Index& at) {
        const std::optional<Index> found = source.locate(wanted.address(in_table(at, row_of)));
        if (!found) {
            throw Error("t{} reaches outside t{}", index_map.to.tensor, index_map.from.tensor);
        }
        rows[static_cast<std::size_t>(to.row(at))] = from.row(*found);
    });
    return rows;
}

ScatterIndices scatter_indices(const IndexMap& index_map, const Graph& graph, const Geometry& geometry,
                               const RowOf& row_of) {
    const Array from(index_map.from, geometry, index_map.grain);
    const Array to(index_map.to, geometry, index_map.grain);
    const StridedLayout written = index_map.from.strided(graph, geometry);
    const StridedLayout view = index_map.to.strided(graph, geometry);
    ScatterIndices indices;
    const auto move = [&](const std::optional<Index>& source, const std::optional<Index>& destination) {
        if (source && destination) {
            indices.sources.push_back(from.row(*source));
            indices.destinations.push_back(to.row(*destination));
        }
    };
    // Ids may repeat and have no order, so no address can be looked up in a view that has them.
    if (index_map.to.ids != absent) {
        to.for_rows([&](const Index& at) { move(written.locate(view.address(in_table(at, row_of))), at); });
    } else {
        from.for_rows([&](const Index& at) { move(at, view.locate(written.address(in_table(at, row_of)))); });
    }
    if (index_map.from.capacity[0] != DenseView::unpadded) {
        const bool none = indices.sources.empty();
        const std::int32_t source = none ? static_cast<std::int32_t>(from.rows()) : indices.sources.back();
        const std::int32_t destination = none ? 0 : indices.destinations.back();
        indices.sources.resize(static_cast<std::size_t>(from.rows()), source);
        indices.destinations.resize(indices.sources.size(), destination);
    }
    return indices;
}

}  // namespace ggml_openvino::graph
