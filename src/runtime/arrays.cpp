#include "runtime/arrays.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/error.h"
#include "graph/text.h"
#include "kernels/convert.h"
#include "kernels/rows.h"
#include "lower/lower.h"
#include "runtime/counters.h"

namespace ggml_openvino::runtime {
namespace {

using graph::Index;
using graph::TensorId;
using kernels::Format;
using kernels::View;

std::int64_t extent_of(TensorId tensor, const graph::Capture& capture) {
    const graph::Type& type = capture.graph[tensor].type;
    return capture.geometry[tensor].extent(type.block_elements, type.block_bytes);
}

}  // namespace

std::span<std::byte> memory_of(TensorId root, const graph::Capture& capture) {
    const host::Tensor& tensor = *capture.bindings[static_cast<std::size_t>(root)];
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

View view_of(const ov::Tensor& tensor, const Index& filled) {
    const ov::element::Type type = tensor.get_element_type();
    const Format format = type == ov::element::f32   ? Format::f32
                          : type == ov::element::f16 ? Format::f16
                                                     : Format::i32;
    Index sizes{};
    std::copy_n(tensor.get_shape().rbegin(), 4, sizes.begin());
    // Views have no const form.
    return {static_cast<std::byte*>(const_cast<void*>(tensor.data())), format, filled,
            graph::Layout::packed(sizes, 1, kernels::info(format).block_bytes).nb};
}

View part(const View& view, const Index& first, const Index& last) {
    View inside = view;
    inside.data = view.row(first[1], first[2], first[3]) +
                  first[0] / kernels::info(view.format).block_elements * view.nb[0];
    for (std::size_t axis = 0; axis < 4; ++axis) {
        inside.ne[axis] = last[axis] - first[axis] + 1;
    }
    return inside;
}

ov::Shape shape_of(const Index& sizes) {
    return {sizes.rbegin(), sizes.rend()};
}

ov::Tensor wrap(ov::element::Type type, const ov::Shape& shape, const void* data) {
    return ov::shape_size(shape) == 0 ? ov::Tensor(type, shape)
                                      : ov::Tensor(type, shape, const_cast<void*>(data));
}

void copy(const View& from, const View& to) {
    kernels::copy(kernels::this_thread(), from, to);
}

void update(const View& from, const View& to) {
    if (kernels::info(to.format).block_elements == 1) {
        copy(from, to);
        return;
    }
    const kernels::Isa isa = kernels::this_thread().isa;
    std::vector<float> old(static_cast<std::size_t>(to.ne[0]));
    for (std::int64_t row = 0; row < to.rows(); ++row) {
        const auto [i1, i2, i3] = kernels::locate(to, row);
        const kernels::Run stored = kernels::run_at(to, 0, i1, i2, i3);
        float* values = kernels::floats(from.row(i1, i2, i3));
        kernels::convert(isa, stored, kernels::run_of(old.data()), to.ne[0]);
        if (!std::equal(old.begin(), old.end(), values)) {
            kernels::convert(isa, kernels::run_of(values), stored, to.ne[0]);
        }
    }
}

void stage(const View& from, ov::Tensor& to) {
    if (to.get_shape() != shape_of(from.ne)) {
        std::memset(to.data(), 0, to.get_byte_size());
    }
    if (!from.empty()) {
        copy(from, view_of(to, from.ne));
    }
    counters().bytes_staged += static_cast<std::int64_t>(to.get_byte_size());
}

}  // namespace ggml_openvino::runtime
