// These copies run on the calling thread, with the kernels' conversions.

#include "targets/device/staging.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "kernels/rows/convert.h"
#include "kernels/rows/copy.h"
#include "runtime/counters.h"

namespace ggml_openvino::device {

using formats::Format;
using graph::Index;
using kernels::View;

View view_of_tensor(const ov::Tensor& tensor, const Index& filled) {
    const ov::element::Type type = tensor.get_element_type();
    const Format format = type == ov::element::f32   ? Format::f32
                          : type == ov::element::f16 ? Format::f16
                                                     : Format::i32;
    Index sizes{};
    std::copy_n(tensor.get_shape().rbegin(), 4, sizes.begin());
    // Views have no const form.
    return {static_cast<std::byte*>(const_cast<void*>(tensor.data())), format, filled,
            graph::Layout::packed(sizes, 1, formats::info(format).block_bytes).nb};
}

View part(const View& view, const Index& first, const Index& last) {
    View inside = view;
    inside.data = view.row(first[1], first[2], first[3]) +
                  first[0] / formats::info(view.format).block_elements * view.nb[0];
    for (std::size_t axis = 0; axis < 4; ++axis) {
        inside.ne[axis] = last[axis] - first[axis] + 1;
    }
    return inside;
}

ov::Shape shape_of(const Index& sizes) {
    return {sizes.rbegin(), sizes.rend()};
}

void copy(const View& from, const View& to) {
    kernels::copy(kernels::this_thread(), from, to);
}

void update(const View& from, const View& to) {
    if (formats::info(to.format).block_elements == 1) {
        copy(from, to);
        return;
    }
    const kernels::Isa isa = kernels::this_thread().isa;
    std::vector<float> old(static_cast<std::size_t>(to.ne[0]));
    for (std::int64_t row = 0; row < to.rows(); ++row) {
        const auto [i1, i2, i3] = kernels::locate(to, row);
        const formats::Run stored = kernels::run_at(to, 0, i1, i2, i3);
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
        copy(from, view_of_tensor(to, from.ne));
    }
    runtime::counters().bytes_staged += static_cast<std::int64_t>(to.get_byte_size());
}

}  // namespace ggml_openvino::device
