#pragma once

// Where elements go between two dense arrays that stand for views of one root. A program moves them with
// one gather or scatter, whose indices are worked out here for each run; so it assumes next to nothing
// about strides and offsets.

#include <cstdint>
#include <functional>
#include <vector>

#include "graph/geometry.h"
#include "graph/strided_layout.h"

namespace ggml_openvino::graph {

/// A tensor's elements as a dense array.
struct DenseView {
    static constexpr std::int64_t unpadded = -1;

    TensorId tensor = absent;
    /// The tensor whose strides and offset give the elements' addresses: itself, or the table of a SET_ROWS
    /// or a GET_ROWS. If absent, an element's address is its place in ggml's order.
    TensorId placed_as = absent;
    TensorId ids = absent;  ///< With a table: the rows of it that are meant.
    Order order = natural;
    Index capacity{unpadded, unpadded, unpadded, unpadded};  ///< The array's sizes, by ggml's axis.

    /// The array's sizes in this run, innermost first.
    [[nodiscard]] Index sizes(const Geometry& geometry) const;

    [[nodiscard]] StridedLayout strided(const Graph& graph, const Geometry& geometry) const;

    bool operator==(const DenseView&) const = default;
};

/// Both arrays are cut into rows of `grain` elements, which move whole.
struct IndexMap {
    DenseView from;
    DenseView to;
    std::int64_t grain = 1;

    bool operator==(const IndexMap&) const = default;
};

using RowIndices = std::vector<std::int32_t>;

/// For the one view of an index map that has ids: given an index into it, the row of its table.
using RowOf = std::function<std::int64_t(const Index&)>;

/// For each row of `to`, the row of `from` that has the same address. Padding gets row 0.
RowIndices gather_indices(const IndexMap& index_map, const Graph& graph, const Geometry& geometry,
                          const RowOf& row_of = {});

struct ScatterIndices {
    RowIndices sources;
    RowIndices destinations;
};

/// The rows of `from` that land in `to`, and where.
///
/// If `from` is padded there is a move for each of its rows: the spare ones repeat another move, or else
/// take the row after the last of `from` to row 0.
ScatterIndices scatter_indices(const IndexMap& index_map, const Graph& graph, const Geometry& geometry,
                               const RowOf& row_of = {});

}  // namespace ggml_openvino::graph
