// The stride of an axis with one element is never used, so it may be anything.

#include "kernels/operands.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "base/error.h"

namespace ggml_openvino::kernels {
namespace {

[[noreturn]] void fail(std::string_view name, const View& view, std::string_view needed) {
    throw Error("a kernel needs its {} as {}, and is given {} of [{}] with strides of [{}]", name, needed,
                info(view.format).name, fmt::join(view.ne, ", "), fmt::join(view.nb, ", "));
}

}  // namespace

bool is_packed_f32(const View& view, std::size_t axes) {
    std::int64_t stride = sizeof(float);
    for (std::size_t axis = 0; axis < axes && !view.empty(); stride *= view.ne[axis++]) {
        if (view.ne[axis] > 1 && view.nb[axis] != stride) {
            return false;
        }
    }
    return view.format == Format::f32;
}

void check_rows(std::string_view name, const View& view, const std::array<std::int64_t, 4>& sizes) {
    if (!is_packed_f32(view, 1) || !std::ranges::equal(view.ne, sizes, std::greater_equal())) {
        fail(name, view, fmt::format("packed rows of f32, [{}]", fmt::join(sizes, ", ")));
    }
}

void check_packed(std::string_view name, const View& view, std::int64_t elements) {
    if (!is_packed_f32(view) || view.ne[0] * view.rows() < elements) {
        fail(name, view, fmt::format("{} packed f32", elements));
    }
}

}  // namespace ggml_openvino::kernels
