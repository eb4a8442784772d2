// Every view is checked against the memory of its root before anything reads it.

#include "runtime/views.h"

#include "base/error.h"
#include "graph/text.h"
#include "lower/lower.h"

namespace ggml_openvino::runtime {
namespace {

using graph::TensorId;
using kernels::View;

std::int64_t extent_of(TensorId tensor, const graph::Capture& capture) {
    const graph::Type& type = capture.graph[tensor].type;
    return capture.geometry[tensor].extent(type.block_elements, type.block_bytes);
}

}  // namespace

std::span<std::byte> memory_of(TensorId root, const graph::Capture& capture) {
    const host::GgmlTensor& tensor = *capture.bindings[static_cast<std::size_t>(root)];
    const std::int64_t size = extent_of(root, capture);
    const bool reachable = tensor.data != nullptr &&
                           (tensor.buffer == nullptr || capture.host->is_in_host_memory(tensor.buffer));
    if (!reachable && size > 0) {
        throw Error("{} is not in host memory", graph::describe(root, capture));
    }
    return {static_cast<std::byte*>(tensor.data), static_cast<std::size_t>(size)};
}

View view_of(TensorId tensor, const graph::Capture& capture, const graph::Order& order) {
    const graph::Layout& layout = capture.geometry[tensor];
    View view{nullptr, lower::format_of(capture.graph[tensor]), graph::in_order(layout.ne, order),
              graph::in_order(layout.nb, order)};
    if (!view.empty()) {
        const std::span<std::byte> memory = memory_of(capture.graph[tensor].root, capture);
        if (layout.offset + extent_of(tensor, capture) > std::ssize(memory)) {
            throw Error("{} reaches outside its memory", graph::describe(tensor, capture));
        }
        view.data = memory.data() + layout.offset;
    }
    return view;
}

ov::Tensor wrap(ov::element::Type type, const ov::Shape& shape, const void* data) {
    return ov::shape_size(shape) == 0 ? ov::Tensor(type, shape)
                                      : ov::Tensor(type, shape, const_cast<void*>(data));
}

}  // namespace ggml_openvino::runtime
