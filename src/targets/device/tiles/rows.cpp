// A chunk is the piece's own graph, with so many rows along each row axis and nothing along the axes after
// it.

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "runtime/views.h"
#include "targets/device/tiles/row_axes.h"
#include "targets/device/tiles/tile.h"
#include "targets/device/tiles/tiles.h"

namespace ggml_openvino::device {
namespace {

using graph::Capture;
using graph::Layout;
using graph::TensorId;

std::optional<RowAxes> find_axes(const Capture& piece, std::int64_t rows) {
    for (const bool lowered : {true, false}) {
        RowAxes axes(piece, rows, lowered);
        if (std::ranges::all_of(piece.graph.nodes, std::bind_front(&RowAxes::add, &axes))) {
            return axes;
        }
    }
    return std::nullopt;
}

/// The strides of axes of size 1 are made the same for any batch.
Layout chunk_layout(Layout layout, const RowAxis& rows) {
    const auto along = static_cast<std::size_t>(rows.axis);
    layout.ne[along] = rows.per_row * chunk_rows;
    layout.nb[along] = rows.step;
    for (std::size_t axis = 1; axis < 4; ++axis) {
        layout.ne[axis] = axis > along ? 1 : layout.ne[axis];
        if (layout.ne[axis] == 1) {
            layout.nb[axis] = layout.nb[axis - 1] * layout.ne[axis - 1];
        }
    }
    return layout;
}

/// A root that has rows, and the memory in which the chunks find them.
struct Staged {
    TensorId root;
    std::byte* scratch;
    std::int64_t row_bytes;
};

/// Lays out the rows a chunk after another, with the last one repeated up to the end.
void stage_chunks(const std::byte* from, std::int64_t rows, std::int64_t planes, const Staged& to) {
    const std::int64_t size = to.row_bytes / planes;
    std::byte* next = to.scratch;
    for (std::int64_t first = 0; first < rows; first += chunk_rows) {
        for (std::int64_t plane = 0; plane < planes; ++plane) {
            for (std::int64_t row = first; row < first + chunk_rows; ++row) {
                next = std::copy_n(from + (plane * rows + std::min(row, rows - 1)) * size, size, next);
            }
        }
    }
}

void run_chunks(const Capture& piece, const RowAxes& axes, std::int64_t rows, const RunTile& run) {
    TileCapture tile(piece);
    for (TensorId id = 0; std::cmp_less(id, piece.graph.tensors.size()); ++id) {
        const std::optional<RowAxis> axis = axes.of(id);
        const TensorId root = piece.graph[id].root;
        tile.add(id, axis ? chunk_layout(piece.geometry[id], *axis) : piece.geometry[id],
                 root == id ? graph::absent : root);
    }
    for (const graph::Node& node : piece.graph.nodes) {
        tile.add(node);
    }
    const auto staged = [&](TensorId root, const RowAxis& axis, std::int64_t capacity) {
        const std::int64_t row_bytes = axis.per_row * axis.step;
        return Staged{root, tile.allocate(capacity * row_bytes), row_bytes};
    };
    // ggml lets an output overlap an input, so all inputs are taken before any output is written.
    std::vector<Staged> inputs;
    for (const TensorId root : piece.graph.given()) {
        if (const std::optional<RowAxis> axis = axes.of(root)) {
            inputs.push_back(staged(root, *axis, (rows + chunk_rows - 1) / chunk_rows * chunk_rows));
            stage_chunks(runtime::memory_of(root, piece).data(), rows, axis->planes, inputs.back());
        } else if (piece.graph[root].role == graph::Role::input) {
            const std::span<std::byte> shared = runtime::memory_of(root, piece);
            std::byte* scratch = tile.allocate(std::ssize(shared));
            std::ranges::copy(shared, scratch);
            tile.place(root, scratch);
        }
    }
    std::vector<Staged> outputs;
    for (const TensorId root : piece.graph.returned()) {
        tile.place(root,
                   outputs.emplace_back(staged(root, axes.of(root).value_or(RowAxis{}), chunk_rows)).scratch);
    }
    for (std::int64_t first = 0; first < rows; first += chunk_rows) {
        for (const auto& [root, scratch, row_bytes] : inputs) {
            tile.place(root, scratch + first * row_bytes);
        }
        run(tile.capture());
        for (const auto& [root, scratch, row_bytes] : outputs) {
            std::copy_n(scratch, std::min(chunk_rows, rows - first) * row_bytes,
                        runtime::memory_of(root, piece).data() + first * row_bytes);
        }
    }
}

}  // namespace

runtime::Tiling run_rows(const Capture& piece, const RunTile& run) {
    const auto projection =
        std::ranges::find_if(piece.graph.nodes, std::bind_front(is_projection, std::cref(piece)));
    const std::int64_t rows = projection != piece.graph.nodes.end() ? rows_of(piece, *projection) : 0;
    const std::optional<RowAxes> axes = rows > 0 ? find_axes(piece, rows) : std::nullopt;
    if (!axes) {
        return runtime::Tiling::none;
    }
    if (rows == 1) {
        Capture token = piece;
        token.graph.is_tile = true;
        run(token);
    } else {
        run_chunks(piece, *axes, rows, run);
    }
    return runtime::Tiling::done;
}

}  // namespace ggml_openvino::device
