// Scaling images, one axis after the other.

#include <openvino/op/abs.hpp>

#include <algorithm>

#include "lower/axes.h"
#include "lower/lowering.h"
#include "lower/rule.h"

namespace ggml_openvino::lower {
namespace {

using graph::Node;
using graph::size;

enum class Filter : std::uint8_t { nearest, linear, cubic };

/// UPSCALE's parameter.
struct ScaleMode {
    explicit ScaleMode(std::int32_t bits)
        : filter(static_cast<Filter>(bits & 0xFF)),
          align_corners((bits & 0x100) != 0),
          antialias((bits & 0x200) != 0),
          has_other_flags((bits & ~0x3FF) != 0) {}

    Filter filter;
    bool align_corners;
    bool antialias;
    bool has_other_flags;
};

/// The last bit of a quotient decides which element is taken, so the quotients are worked out here, in f32
/// like ggml's, for fixed sizes.
Value nearest(Lowering& l, const Node& node, const Value& x, int axis, bool align_corners) {
    if (l.assumptions().assume(graph::Guard::same(size(node.sources[0], axis), size(node.result, axis)))) {
        return x;
    }
    const std::int64_t from = l.assumptions().fix(size(node.sources[0], axis));
    const std::int64_t to = l.assumptions().fix(size(node.result, axis));
    const std::int64_t ends = align_corners && std::min(from, to) > 1 ? 1 : 0;
    const float factor = static_cast<float>(to - ends) / static_cast<float>(from - ends);
    std::vector<std::int32_t> places;
    places.reserve(static_cast<std::size_t>(to));
    for (std::int64_t i = 0; i < to; ++i) {
        places.push_back(static_cast<std::int32_t>(static_cast<float>(i) / factor));
    }
    return gather(x, integers(places), reversed(axis));
}

Value tent(const Value& distance) {
    return maximum(scalar(1) - distance, scalar(0));
}

/// Keys' cubic convolution.
Value cubic(const Value& distance) {
    constexpr float a = -0.75F;
    const Value near = (distance * scalar(a + 2) - scalar(a + 3)) * distance * distance + scalar(1);
    const Value beyond = scalar(2) - minimum(distance, scalar(2));
    return select(less(distance, scalar(1)), near, (distance - scalar(1)) * beyond * beyond * scalar(a));
}

/// Scales axis 0 or 1 by a matmul with the weights of every old element for every new one.
Value filtered(Lowering& l, const Node& node, Value x, int axis, const ScaleMode& mode) {
    const Value from = l.sizes().size(node.sources[0], axis);
    const Value to = l.sizes().size(node.result, axis);
    const Value ends =
        mode.align_corners ? select(less(integer(1), minimum(from, to)), scalar(1), scalar(0)) : scalar(0);
    const Value step = (to_f32(from) - ends) / (to_f32(to) - ends);
    const Value middle = scalar(mode.align_corners ? 0 : 0.5F);
    const Value centres = (to_f32(count_to(to)) + middle) * step - middle;

    // Only the antialiasing filter stops at the edges. The others reach up to two copies of the last element.
    const std::int32_t margin = mode.antialias ? 0 : 2;
    const Value taps = count_to(from + integer(2 * margin)) - integer(margin);
    x = gather(x, maximum(minimum(taps, from - integer(1)), integer(0)), reversed(axis));

    const Value distance = unsqueeze(make<ov::op::v0::Abs>(unsqueeze(to_f32(taps), {1}) - centres), {0, 1});
    Value weights = mode.filter == Filter::cubic ? cubic(distance) : tent(distance);
    if (mode.antialias) {
        weights = tent(distance / maximum(step, scalar(1)));
        weights = weights / sum(weights, 2);
    }
    return axis == 0 ? matmul(x, weights) : matmul(transposed(weights), x);
}

void upscale(Lowering& l, const Node& node) {
    const ScaleMode mode(node.op.params[0]);
    Value x = l.read(node.sources[0]);
    for (const int axis : {0, 1}) {
        x = mode.filter == Filter::nearest ? nearest(l, node, x, axis, mode.align_corners)
                                           : filtered(l, node, x, axis, mode);
    }
    for (const int axis : {2, 3}) {
        x = nearest(l, node, x, axis, /*align_corners=*/false);
    }
    l.write(node.result, x);
}

bool has_known_mode(const graph::Signature& signature) {
    const ScaleMode mode(signature.op.params[0]);
    return !mode.has_other_flags && mode.filter <= Filter::cubic &&
           (!mode.antialias || (mode.filter == Filter::linear && !mode.align_corners));
}

void upscale_shapes(Shapes& s) {
    s.require(elements_of(s.source(0, any_shape({5, 7, 2, 1}))) > 0);
    s.result(any_shape({9, 4, 2, 1}));
}

using namespace types;

constexpr std::array table{
    Rule{.op = "UPSCALE",
         .lower = upscale,
         .sources = {f32},
         .params = 1,
         .accepts = has_known_mode,
         .shapes = upscale_shapes,
         .never_empty = batch_axes},
};

}  // namespace

std::span<const Rule> resampling_rules() {
    return table;
}

}  // namespace ggml_openvino::lower
