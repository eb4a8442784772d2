#pragma once

// A capture that we make ourselves, over parts of a piece's tensors and over scratch.

#include <cstddef>
#include <deque>
#include <memory>
#include <vector>

#include "graph/capture.h"
#include "graph/strided_layout.h"
#include "kernels/view.h"

namespace ggml_openvino::device {

class TileCapture {
public:
    /// It starts with no tensors and no nodes. The piece must outlive it.
    explicit TileCapture(const graph::Capture& piece);
    TileCapture(const TileCapture&) = delete;
    TileCapture& operator=(const TileCapture&) = delete;

    [[nodiscard]] const graph::Capture& capture() const { return capture_; }

    /// A tensor with the type and the role of the piece's `like`. With no root given, it is one itself.
    graph::TensorId add(graph::TensorId like, const graph::Layout& layout,
                        graph::TensorId root = graph::absent);

    /// The same for a root with no gaps, in scratch of its own that is not cleared.
    graph::TensorId add_scratch(graph::TensorId like, const graph::Index& sizes);

    void add(const graph::Node& node) { capture_.graph.nodes.push_back(node); }

    /// Says where a root starts.
    void place(graph::TensorId root, const std::byte* data);

    /// Memory that lasts as long as the tile, and is not cleared.
    [[nodiscard]] std::byte* allocate(std::int64_t bytes);

    [[nodiscard]] kernels::View view(graph::TensorId tensor) const;

private:
    const graph::Capture& piece_;
    graph::Capture capture_;
    std::deque<host::GgmlTensor> tensors_;
    std::vector<std::shared_ptr<void>> scratch_;
};

/// So many of the view's elements along an axis, from `first`.
kernels::View slice_of(kernels::View view, int axis, std::int64_t first, std::int64_t count = 1);

/// Fills the view along an axis with its element before `filled`. Unlike zeros, that is a valid id, position
/// or mask.
void repeat_last(const kernels::View& view, int axis, std::int64_t filled);

}  // namespace ggml_openvino::device
