// Ops that slide a window over a signal, an image or a volume: convolutions, their patches, and pooling.
// Source 0 of a convolution is its filter.

#include <openvino/op/broadcast.hpp>
#include <openvino/op/convolution.hpp>
#include <openvino/op/group_conv.hpp>
#include <openvino/op/pad.hpp>
#include <openvino/op/reduce_max.hpp>
#include <openvino/op/reduce_mean.hpp>
#include <openvino/op/reshape.hpp>

#include <algorithm>
#include <limits>

#include "lower/axes.h"
#include "lower/lowering.h"
#include "lower/rule.h"
#include "lower/rules/convolution_shapes.h"

namespace ggml_openvino::lower {
namespace {

using namespace ov::op;
using graph::Node;
using graph::TensorId;

/// How a window slides along one axis.
struct Slide {
    std::int32_t taps;
    std::int32_t stride;
    std::int32_t margin;
    std::int32_t dilation;
    Value inputs;
    Value outputs;

    /// The axis with the margin before it, and all that the last window reaches after it.
    [[nodiscard]] Value padded_size() const {
        const Value reach = outputs * integer(stride) + integer((taps - 1) * dilation + 1 - stride);
        return maximum(reach, inputs + integer(margin));
    }

    /// [outputs, taps]: where on that axis each tap lies.
    [[nodiscard]] Value places() const {
        return unsqueeze(count_to(outputs) * integer(stride), {1}) +
               count_to(integers({taps})) * integer(dilation);
    }
};

/// Outermost axis first.
using Window = std::vector<Slide>;

std::int32_t fix(Lowering& l, TensorId tensor, int axis) {
    return static_cast<std::int32_t>(l.assumptions().fix(graph::size(tensor, axis)));
}

/// A filter's window over so many axes, which are the result's from `first_output` on. The parameters are the
/// strides, the margins and the dilations, each for at least two axes.
Window window_of(Lowering& l, const Node& node, int axes, int first_output) {
    const auto parameter = [&](int kind, int axis) {
        const int index = kind * std::max(axes, 2) + axis;
        return node.op.params.at(static_cast<std::size_t>(index));
    };
    Window window;
    for (int axis = axes - 1; axis >= 0; --axis) {
        window.push_back({.taps = fix(l, node.sources[0], axis),
                          .stride = parameter(0, axis),
                          .margin = parameter(1, axis),
                          .dilation = parameter(2, axis),
                          .inputs = l.sizes().size(node.sources[1], axis),
                          .outputs = l.sizes().size(node.result, first_output + axis)});
    }
    return window;
}

ov::Strides each(const Window& window, std::int32_t Slide::* field) {
    ov::Strides all;
    for (const Slide& slide : window) {
        all.push_back(static_cast<std::size_t>(slide.*field));
    }
    return all;
}

/// `x` is [batch, channels, the window's axes].
Value padded(const Value& x, const Window& window, float filler = 0) {
    std::vector<std::int32_t> before{0, 0};
    std::vector<Value> after{integers({0, 0})};
    for (const Slide& slide : window) {
        before.push_back(slide.margin);
        after.push_back(slide.padded_size() - slide.inputs - integer(slide.margin));
    }
    return make<v1::Pad>(x, integers(before), concat(after, 0), scalar(filler), PadMode::CONSTANT);
}

/// Source 1 as [batch, channels, depth, height, width]. ggml has the first two on one axis, and ignores any
/// channels that are left over.
Value volumes(Lowering& l, const Node& node, std::int32_t channels) {
    const auto size = [&](int axis) { return l.sizes().size(node.sources[1], axis); };
    const Value batch = size(3) / integer(channels);
    return arranged(slice(l.read(node.sources[1]), 0, integers({0}), batch * integer(channels)),
                    {batch, integers({channels}), size(2), size(1), size(0)});
}

/// Writes a row for each place of the window, with what it covers in every channel.
void write_patches(Lowering& l, const Node& node, const Value& x, const Window& window) {
    const Value one = integers({1});
    Value places = reshape(integer(0), integers({1, 1, 1, 1}));  // [outputs, 1, taps, 1]
    Value area = one;
    std::int32_t taps = 1;
    for (const Slide& slide : window) {
        taps *= slide.taps;
        places = reshape(places * slide.padded_size() + unsqueeze(slide.places(), {1}),
                         integers({-1, 1, taps, 1}));
        area = area * slide.padded_size();
    }
    const Value planes = make<v1::Reshape>(padded(x, window), concat({integers({0, 0}), area}, 0),
                                           /*special_zero=*/true);
    const Value patches = swap_middle(gather(planes, squeeze(places, {1, 3}), 2));
    l.write(node.result, reshape(patches, l.sizes().shape(node.result)));
}

/// Parameter 6 tells images from signals.
void im2col(Lowering& l, const Node& node) {
    const Value x = l.read(node.sources[1]);
    const bool images = node.op.params[6] == 1;
    write_patches(l, node, images ? x : squeeze(x, {0}), window_of(l, node, images ? 2 : 1, 1));
}

/// Parameter 9 is the number of channels. The result has the batch and the depth on one axis.
void im2col_3d(Lowering& l, const Node& node) {
    const std::int32_t channels = node.op.params[9];
    const Value batch = l.sizes().size(node.sources[1], 3) / integer(channels);
    Window window = window_of(l, node, 3, 1);
    window[0].outputs = window[0].outputs / maximum(batch, integer(1));
    write_patches(l, node, volumes(l, node, channels), window);
}

/// OpenVINO's convolutions need to know the number of channels, and the whole shape of the filter.
Value with_channels(const Value& x, std::int32_t channels) {
    std::vector<std::int32_t> pattern(x.get_partial_shape().size());
    pattern[1] = channels;
    return make<v1::Reshape>(x, integers(pattern), /*special_zero=*/true);
}

template <typename Convolution>
Value convolved(Lowering& l, const Node& node, const Value& x, const Window& window, std::int32_t channels,
                std::vector<std::int32_t> outer_filter_shape) {
    for (const Slide& slide : window) {
        outer_filter_shape.push_back(slide.taps);
    }
    // OpenVINO 2026.5 skips an op with an empty input, and leaves its output as it finds it.
    if (std::ranges::count(outer_filter_shape, 0) > 0) {
        return make<v3::Broadcast>(scalar(0), l.sizes().shape(node.result));
    }
    const Value filter = reshape(l.read(node.sources[0]), integers(outer_filter_shape));
    const ov::CoordinateDiff none(window.size());
    return make<Convolution>(with_channels(padded(x, window), channels), filter, each(window, &Slide::stride),
                             none, none, each(window, &Slide::dilation));
}

void conv_2d(Lowering& l, const Node& node) {
    const std::int32_t channels = fix(l, node.sources[0], 2);
    l.write(node.result,
            convolved<v1::Convolution>(l, node, l.read(node.sources[1]), window_of(l, node, 2, 0), channels,
                                       {fix(l, node.sources[0], 3), channels}));
}

void conv_2d_depthwise(Lowering& l, const Node& node) {
    const std::int32_t channels = fix(l, node.sources[0], 3);
    l.write(node.result,
            convolved<v1::GroupConvolution>(l, node, l.read(node.sources[1]), window_of(l, node, 2, 0),
                                            channels, {channels, 1, 1}));
}

/// Parameters 9 to 11 are the channels that come in, the batch, and the channels that go out.
void conv_3d(Lowering& l, const Node& node) {
    const std::int32_t channels = node.op.params[9];
    const Value y = convolved<v1::Convolution>(l, node, volumes(l, node, channels), window_of(l, node, 3, 0),
                                               channels, {node.op.params[11], channels});
    l.write(node.result, reshape(y, l.sizes().shape(node.result)));
}

/// The filter is [channels in, channels out, the window's axes], and parameter 0 is the stride of all of
/// those.
template <int axes>
void conv_transpose(Lowering& l, const Node& node) {
    std::vector<std::int32_t> shape;
    for (int axis = axes + 1; axis >= 0; --axis) {
        shape.push_back(fix(l, node.sources[0], axis));
    }
    const Value filter = reshape(l.read(node.sources[0]), integers(shape));
    const Value x = axes == 1 ? squeeze(l.read(node.sources[1]), {0}) : l.read(node.sources[1]);
    const ov::CoordinateDiff none(axes);
    const Value y = make<v1::ConvolutionBackpropData>(
        with_channels(x, shape[0]), filter, ov::Strides(axes, static_cast<std::size_t>(node.op.params[0])),
        none, none, ov::Strides(axes, 1));
    l.write(node.result, axes == 1 ? unsqueeze(y, {0}) : y);
}

/// Adds up patches that overlap. Cut into pieces of one stride, the same piece of every patch makes a signal
/// with no overlap, which lags by a stride for each piece before it.
void col2im_1d(Lowering& l, const Node& node) {
    const auto [stride, channels, margin] = unpack<3>(node.op.params);
    const std::int32_t taps = fix(l, node.sources[0], 0) / channels;
    const std::int32_t count = (taps + stride - 1) / stride;
    const Value patches = reshape(l.read(node.sources[0]), integers({1, -1, channels, taps}));
    const Value by_channel = extended(swap_middle(patches), 3, integers({count * stride - taps}));
    const std::vector<Value> pieces = split(by_channel, 3, static_cast<std::size_t>(count));
    const auto signal = [&](std::int32_t lag) {
        return make<v1::Pad>(pieces[static_cast<std::size_t>(lag)], integers({0, 0, lag, 0}),
                             integers({0, 0, count - 1 - lag, 0}), scalar(0), PadMode::CONSTANT);
    };
    Value total = signal(0);
    for (std::int32_t lag = 1; lag < count; ++lag) {
        total = total + signal(lag);
    }
    const Value first = integers({margin});
    l.write(node.result, slice(reshape(total, integers({1, 1, channels, -1})), 3, first,
                               first + l.sizes().size(node.result, 0)));
}

enum class Pooling : std::int32_t { largest, mean };

/// One axis after the other. OpenVINO 2026.5's own pooling ops fail on an empty tensor.
template <typename Reduce>
Value reduced(const Value& x, const Window& window, float filler) {
    Value y = padded(x, window, filler);
    int axis = 2;
    for (const Slide& slide : window) {
        // The GPU plugin cannot import a reduction of static shape that goes from five axes to four.
        y = squeeze(make<Reduce>(gather(y, slide.places(), axis), integer(axis + 1), /*keep_dims=*/true),
                    {axis + 1});
        ++axis;
    }
    return y;
}

/// A mean counts the margins as zeros.
Value pooled(Lowering& l, const Node& node, const Window& window) {
    const Value x = l.read(node.sources[0]);
    return static_cast<Pooling>(node.op.params[0]) == Pooling::largest
               ? reduced<v1::ReduceMax>(x, window, std::numeric_limits<float>::lowest())
               : reduced<v1::ReduceMean>(x, window, 0);
}

Slide pooling_slide(Lowering& l, const Node& node, int axis, std::int32_t taps, std::int32_t stride,
                    std::int32_t margin) {
    return {
        taps, stride, margin, 1, l.sizes().size(node.sources[0], axis), l.sizes().size(node.result, axis)};
}

void pool_2d(Lowering& l, const Node& node) {
    const auto& p = node.op.params;
    l.write(node.result, pooled(l, node,
                                {pooling_slide(l, node, 1, p[2], p[4], p[6]),
                                 pooling_slide(l, node, 0, p[1], p[3], p[5])}));
}

/// Unlike that of an image, the mean of a signal leaves the margins out.
void pool_1d(Lowering& l, const Node& node) {
    const auto [pooling, taps, stride, margin] = unpack<4>(node.op.params);
    const Slide slide = pooling_slide(l, node, 0, taps, stride, margin);
    Value y = pooled(l, node, {pooling_slide(l, node, 1, 1, 1, 0), slide});
    if (static_cast<Pooling>(pooling) == Pooling::mean) {
        const Value first = count_to(slide.outputs) * integer(stride) - integer(margin);
        const Value inside = minimum(first + integer(taps), slide.inputs) - maximum(first, integer(0));
        y = y * (to_f32(integer(taps)) / to_f32(maximum(inside, integer(1))));
    }
    l.write(node.result, y);
}

bool names_a_pooling(const graph::Signature& signature) {
    const auto pooling = static_cast<Pooling>(signature.op.params[0]);
    return pooling == Pooling::largest || pooling == Pooling::mean;
}

bool has_no_margin_or_dilation(const graph::Signature& signature) {
    return signature.op.params[1] == 0 && signature.op.params[2] == 1;
}

using namespace types;

constexpr std::array table{
    // The filter only lends its shape to these two.
    Rule{.op = "IM2COL",
         .lower = im2col,
         .sources = {decodable, floating},
         .params = 7,
         .shapes = im2col_shapes},
    Rule{.op = "IM2COL_3D",
         .lower = im2col_3d,
         .sources = {decodable, floating},
         .params = 10,
         .shapes = im2col_3d_shapes},
    Rule{.op = "COL2IM_1D", .lower = col2im_1d, .sources = {floating}, .params = 3, .shapes = col2im_shapes},
    Rule{
        .op = "CONV_2D", .lower = conv_2d, .sources = {floating, f32}, .params = 6, .shapes = conv_2d_shapes},
    Rule{.op = "CONV_2D_DW",
         .lower = conv_2d_depthwise,
         .sources = {floating, f32},
         .params = 6,
         .shapes = depthwise_shapes},
    Rule{.op = "CONV_3D",
         .lower = conv_3d,
         .sources = {floating, f32},
         .params = 12,
         .shapes = conv_3d_shapes},
    Rule{.op = "CONV_TRANSPOSE_1D",
         .lower = conv_transpose<1>,
         .sources = {floating, f32},
         .params = 3,
         .accepts = has_no_margin_or_dilation,
         .shapes = conv_transpose_1d_shapes},
    Rule{.op = "CONV_TRANSPOSE_2D",
         .lower = conv_transpose<2>,
         .sources = {floating, f32},
         .params = 1,
         .shapes = conv_transpose_2d_shapes},
    Rule{.op = "POOL_1D",
         .lower = pool_1d,
         .sources = {floating},
         .params = 4,
         .accepts = names_a_pooling,
         .shapes = pool_1d_shapes},
    Rule{.op = "POOL_2D",
         .lower = pool_2d,
         .sources = {floating},
         .params = 7,
         .accepts = names_a_pooling,
         .shapes = pool_2d_shapes},
};

}  // namespace

std::span<const Rule> convolution_rules() {
    return table;
}

}  // namespace ggml_openvino::lower
