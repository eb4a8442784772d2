// Each function states one op's output sizes from its strides, padding and dilation.

#include "lower/rules/convolution_shapes.h"

#include <algorithm>

namespace ggml_openvino::lower {
namespace {

using graph::Index;

/// How a window slides along one axis.
struct Sliding {
    std::int64_t taps;
    std::int64_t stride;
    std::int64_t margin;
    std::int64_t dilation = 1;

    [[nodiscard]] std::int64_t reach() const { return dilation * (taps - 1) + 1; }

    /// An example has room for three places.
    [[nodiscard]] Size inputs() const { return any(reach() + 2 * stride); }

    [[nodiscard]] std::int64_t outputs(std::int64_t inputs) const {
        return stride > 0 ? (inputs + 2 * margin - reach()) / stride + 1 : -1;
    }
};

/// The parameters are the strides, the margins and the dilations, each for so many axes.
Sliding sliding(const Shapes& s, const Index& filter, std::size_t axis, std::size_t axes = 2) {
    return {filter[axis], s.param(axis), s.param(axes + axis), s.param(2 * axes + axis)};
}

/// Returns the width and height of the result, and the batch.
std::array<std::int64_t, 3> slide_over_images(Shapes& s, const Index& filter, std::int64_t channels) {
    const Sliding across = sliding(s, filter, 0);
    const Sliding down = sliding(s, filter, 1);
    const Index x = s.source(1, {across.inputs(), down.inputs(), channels, any(2)});
    return {across.outputs(x[0]), down.outputs(x[1]), x[3]};
}

/// Returns the width, height and depth of the result, and the size of the images' outermost axis.
Index slide_over_volumes(Shapes& s, const Index& filter, const Size& outermost) {
    const std::array window{sliding(s, filter, 0, 3), sliding(s, filter, 1, 3), sliding(s, filter, 2, 3)};
    const Index x = s.source(1, {window[0].inputs(), window[1].inputs(), window[2].inputs(), outermost});
    return {window[0].outputs(x[0]), window[1].outputs(x[1]), window[2].outputs(x[2]), x[3]};
}

/// A window may be as large as the image, so an example has a smaller one.
Sliding pooling(Shapes& s, std::size_t taps, std::size_t stride, std::size_t margin) {
    const auto at_most = [&](std::size_t index, std::int64_t limit) {
        return s.param(index, std::min(s.param(index), limit));
    };
    return {at_most(taps, 5), at_most(stride, 3), at_most(margin, 2)};
}

}  // namespace

void im2col_shapes(Shapes& s) {
    if (s.param(6) == 1) {
        const Index filter = s.source(0, any_shape({3, 2, 2, 1}));
        const auto [width, height, batch] = slide_over_images(s, filter, filter[2]);
        s.result({filter[0] * filter[1] * filter[2], width, height, batch});
        return;
    }
    const Index filter = s.source(0, any_shape({3, 2, 1, 1}));
    const Sliding along = sliding(s, filter, 0);
    const Index x = s.source(1, {along.inputs(), filter[1], any(2)});
    s.result({filter[0] * filter[1], along.outputs(x[0]), x[2]});
}

void im2col_3d_shapes(Shapes& s) {
    const std::int64_t channels = std::max<std::int64_t>(s.param(9, 2), 1);
    const Index filter = s.source(0, any_shape({3, 2, 2, channels}));
    const auto [width, height, depth, planes] = slide_over_volumes(s, filter, any(2 * channels));
    s.result({filter[0] * filter[1] * filter[2] * channels, width, height, depth * (planes / channels)});
}

void col2im_shapes(Shapes& s) {
    const std::int64_t channels = std::max<std::int64_t>(s.param(1, 2), 1);
    const std::int64_t margin = s.param(2);
    const Index x = s.source(0, {multiple_of(channels, 5), any(2 * margin + 3)});
    s.result({(x[1] - 1) * s.param(0) + x[0] / channels - 2 * margin, channels});
}

void conv_2d_shapes(Shapes& s) {
    const Index filter = s.source(0, any_shape({3, 2, 2, 4}));
    const auto [width, height, batch] = slide_over_images(s, filter, filter[2]);
    s.result({width, height, filter[3], batch});
}

void depthwise_shapes(Shapes& s) {
    const Index filter = s.source(0, {any(3), any(2), 1, any(4)});
    const auto [width, height, batch] = slide_over_images(s, filter, filter[3]);
    s.result({width, height, filter[3], batch});
}

void conv_3d_shapes(Shapes& s) {
    const std::int64_t inputs = s.param(9, 2);
    const std::int64_t batch = s.param(10, 2);
    const std::int64_t outputs = s.param(11, 3);
    const Index filter = s.source(0, {any(3), any(2), any(2), inputs * outputs});
    const auto [width, height, depth, planes] = slide_over_volumes(s, filter, inputs * batch);
    s.result({width, height, depth, outputs * batch});
}

void conv_transpose_1d_shapes(Shapes& s) {
    const Index filter = s.source(0, {any(3), any(4), any(2)});
    const Index x = s.source(1, {any(5), filter[2], any(1)});
    s.result({(x[0] - 1) * s.param(0) + filter[0], filter[1], x[2]});
}

void conv_transpose_2d_shapes(Shapes& s) {
    const Index filter = s.source(0, any_shape({3, 2, 4, 2}));
    const Index x = s.source(1, {any(5), any(4), filter[3], any(1)});
    s.result({(x[0] - 1) * s.param(0) + filter[0], (x[1] - 1) * s.param(0) + filter[1], filter[2], x[3]});
}

void pool_1d_shapes(Shapes& s) {
    const Sliding along = pooling(s, 1, 2, 3);
    const Index x = s.source(0, {along.inputs(), any(3), any(2), any(1)});
    s.result({along.outputs(x[0]), x[1], x[2], x[3]});
}

/// ggml sizes the result by margins that may have a fraction, and keeps only their whole part.
void pool_2d_shapes(Shapes& s) {
    const Sliding across = pooling(s, 1, 3, 5);
    const Sliding down = pooling(s, 2, 4, 6);
    const Index x = s.source(0, {across.inputs(), down.inputs(), any(2), any(1)});
    const auto outputs = [](const Sliding& window, std::int64_t inputs) {
        return between(window.outputs(inputs), window.outputs(inputs + 1), window.outputs(inputs));
    };
    s.result({outputs(across, x[0]), outputs(down, x[1]), x[2], x[3]});
}

}  // namespace ggml_openvino::lower
