// A tile's bindings are copies of ggml's tensors, which keep their names and their buffers.

#include "targets/device/tiles/tile.h"

#include <algorithm>

#include "base/error.h"
#include "base/size.h"
#include "os/memory.h"
#include "runtime/buffer.h"
#include "runtime/views.h"
#include "targets/device/staging.h"

namespace ggml_openvino::device {

using graph::TensorId;
using kernels::View;

TileCapture::TileCapture(const graph::Capture& piece) : piece_(piece) {
    capture_.host = piece.host;
    capture_.runtime_scalars = piece.runtime_scalars;
    capture_.graph.is_continued = piece.graph.is_continued;
    capture_.graph.is_tile = true;
}

TensorId TileCapture::add(TensorId like, const graph::Layout& layout, TensorId root) {
    const auto id = static_cast<TensorId>(tensors_.size());
    const graph::Tensor& original = piece_.graph[like];
    capture_.graph.tensors.push_back({original.type, root == graph::absent ? id : root, original.role});
    capture_.geometry.layouts.push_back(layout);
    const TensorId source = root == graph::absent ? original.root : like;
    host::GgmlTensor& tensor = tensors_.emplace_back(*piece_.bindings[static_cast<std::size_t>(source)]);
    tensor.ne = layout.ne;
    std::ranges::copy(layout.nb, tensor.nb.begin());
    capture_.bindings.push_back(&tensor);
    return id;
}

TensorId TileCapture::add_scratch(TensorId like, const graph::Index& sizes) {
    const graph::Type& type = piece_.graph[like].type;
    const graph::Layout layout = graph::Layout::packed(sizes, type.block_elements, type.block_bytes);
    const TensorId root = add(like, layout);
    place(root, allocate(layout.extent(type.block_elements, type.block_bytes)));
    return root;
}

void TileCapture::place(TensorId root, const std::byte* data) {
    // ggml's tensors have no const form. A program writes only to those that it returns.
    tensors_[static_cast<std::size_t>(root)].data = const_cast<std::byte*>(data);
}

std::byte* TileCapture::allocate(std::int64_t bytes) {
    const auto size = static_cast<std::size_t>(bytes);
    if (!scratch_.emplace_back(os::allocate_aligned(size, runtime::buffer_alignment))) {
        throw Error("out of memory for {}; try a smaller -ub", format_size(size));
    }
    return static_cast<std::byte*>(scratch_.back().get());
}

View TileCapture::view(TensorId tensor) const {
    return runtime::view_of(tensor, capture_);
}

View slice_of(View view, int axis, std::int64_t first, std::int64_t count) {
    view.data += first * view.nb[static_cast<std::size_t>(axis)];
    view.ne[static_cast<std::size_t>(axis)] = count;
    return view;
}

void repeat_last(const View& view, int axis, std::int64_t filled) {
    for (std::int64_t i = filled; i < view.ne[static_cast<std::size_t>(axis)]; ++i) {
        copy(slice_of(view, axis, filled - 1), slice_of(view, axis, i));
    }
}

}  // namespace ggml_openvino::device
