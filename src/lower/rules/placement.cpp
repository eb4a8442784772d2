// Ops that put a tensor's elements at other places: inside another tensor, between margins, or in rotation.

#include <openvino/op/floor_mod.hpp>
#include <openvino/op/pad.hpp>
#include <openvino/op/scatter_update.hpp>

#include <algorithm>

#include "lower/axes.h"
#include "lower/lowering.h"
#include "lower/rule.h"

namespace ggml_openvino::lower {
namespace {

using namespace ov::op;
using graph::Node;

/// Of f32 and i32 alike.
constexpr std::int32_t element_bytes = 4;

/// Where in source 0 each element of source 1 goes. The parameters are three strides and an offset, in bytes.
Value places(Lowering& l, const Node& node) {
    Value all = integers({node.op.params[3] / element_bytes});
    for (const int axis : Sizes::all_axes()) {
        const std::int32_t stride =
            axis == 0 ? 1 : node.op.params[static_cast<std::size_t>(axis - 1)] / element_bytes;
        all = flat(unsqueeze(all, {1}) + count_to(l.sizes().size(node.sources[1], axis)) * integer(stride));
    }
    return all;
}

template <bool accumulate>
void insert(Lowering& l, const Node& node) {
    const Value all = flat(l.read(node.sources[0]));
    const Value part = flat(l.read(node.sources[1]));
    const Value where = places(l, node);
    const Value updated =
        make<v3::ScatterUpdate>(all, where, accumulate ? gather(all, where, 0) + part : part, integer(0));
    l.write(node.result, reshape(updated, l.sizes().shape(node.result)));
}

bool steps_by_elements(const graph::Signature& signature) {
    const auto fits = [](std::int32_t bytes) { return bytes >= 0 && bytes % element_bytes == 0; };
    return signature.sources[0].name == signature.sources[1].name &&
           std::ranges::all_of(unpack<4>(signature.op.params), fits);
}

/// Fills the result's axis with that of `x`, moved along by `shift` and continued round its ends.
Value wrapped(Lowering& l, const Node& node, const Value& x, int axis, std::int32_t shift) {
    const Value places = count_to(l.sizes().size(node.result, axis)) - integer(shift);
    const Value period = maximum(l.sizes().count(graph::size(node.sources[0], axis)), integer(1));
    return gather(x, make<v1::FloorMod>(places, period), reversed(axis));
}

/// The parameters are the margins before and after each axis, and then whether they wrap round.
void pad(Lowering& l, const Node& node) {
    const bool circular = node.op.params[8] != 0;
    Value x = l.read(node.sources[0]);
    std::vector<std::int32_t> before;
    std::vector<std::int32_t> after;
    for (const int axis : Sizes::all_axes()) {
        before.push_back(node.op.params[2 * static_cast<std::size_t>(axis)]);
        after.push_back(node.op.params[2 * static_cast<std::size_t>(axis) + 1]);
        if (circular && (before.back() != 0 || after.back() != 0)) {
            x = wrapped(l, node, x, axis, before.back());
        } else if (after.back() > 0) {
            x = l.sizes().masked(x, axis, graph::size(node.sources[0], axis));
        }
    }
    l.write(
        node.result,
        circular ? x : make<v12::Pad>(x, integers(before), integers(after), scalar(0), PadMode::CONSTANT));
}

/// By a Gather, since OpenVINO 2026.5's reflecting Pad fails on an empty tensor.
void pad_reflect(Lowering& l, const Node& node) {
    const auto distance = [](const Value& a, const Value& b) { return maximum(a - b, b - a); };
    const Value last = l.sizes().size(node.sources[0], 0) - integer(1);
    const Value from_first = distance(count_to(l.sizes().size(node.result, 0)), integer(node.op.params[0]));
    l.write(node.result, gather(l.read(node.sources[0]), last - distance(last, from_first), 3));
}

void roll(Lowering& l, const Node& node) {
    Value x = l.read(node.sources[0]);
    for (const int axis : Sizes::all_axes()) {
        if (const std::int32_t shift = node.op.params[static_cast<std::size_t>(axis)]; shift != 0) {
            x = wrapped(l, node, x, axis, shift);
        }
    }
    l.write(node.result, x);
}

/// The last element of source 1 must land inside source 0.
void insert_shapes(Shapes& s) {
    const graph::Index all = s.result(s.source(0, any_shape({8, 5, 3, 2})));
    const graph::Index part = s.source(1, any_shape({3, 2, 2, 1}));
    std::int64_t last = s.param(3, std::int64_t{9} * element_bytes) + (part[0] - 1) * element_bytes;
    std::int64_t stride = element_bytes;
    for (std::size_t axis = 1; axis < 4; ++axis) {
        stride *= all[axis - 1];
        last += (part[axis] - 1) * s.param(axis - 1, stride);
    }
    s.require(elements_of(part) == 0 || last < elements_of(all) * element_bytes);
}

/// In an example, a margin is 1 before an axis and 2 after it, unless it is 0.
std::int64_t margin(Shapes& s, std::size_t index) {
    return s.param(index, s.param(index) == 0 ? 0 : 1 + static_cast<std::int64_t>(index % 2));
}

void pad_shapes(Shapes& s) {
    graph::Index sizes = s.source(0, any_shape({5, 4, 3, 3}));
    for (std::size_t i = 0; i < 8; ++i) {
        sizes[i / 2] += margin(s, i);
    }
    s.result(sizes);
}

void pad_reflect_shapes(Shapes& s) {
    const std::int64_t before = margin(s, 0);
    const std::int64_t after = margin(s, 1);
    const graph::Index x = s.source(0, {at_least(std::max(before, after) + 1, 5), any(3), any(2), any(1)});
    s.result({before + x[0] + after, x[1], x[2], x[3]});
}

void roll_shapes(Shapes& s) {
    s.result(s.source(0, any_shape({5, 4, 3, 3})));
    for (std::size_t axis = 0; axis < 4; ++axis) {
        s.param(axis, std::clamp<std::int64_t>(s.param(axis), -1, 1));
    }
}

using namespace types;

constexpr std::array table{
    // Parameter 4 says whether the op is in place, as its result's root does.
    Rule{.op = "SET",
         .lower = insert<false>,
         .sources = {f32 | i32, f32 | i32},
         .result = f32 | i32,
         .params = 5,
         .accepts = steps_by_elements,
         .shapes = insert_shapes},
    Rule{.op = "ACC",
         .lower = insert<true>,
         .sources = {f32, f32},
         .params = 5,
         .accepts = steps_by_elements,
         .shapes = insert_shapes},
    Rule{.op = "PAD",
         .lower = pad,
         .sources = {floating},
         .params = 9,
         .shapes = pad_shapes,
         .padded = Padded::all},
    Rule{.op = "PAD_REFLECT_1D",
         .lower = pad_reflect,
         .sources = {f32},
         .params = 2,
         .shapes = pad_reflect_shapes,
         .padded = Padded::rows},
    Rule{.op = "ROLL",
         .lower = roll,
         .sources = {f32},
         .params = 4,
         .shapes = roll_shapes,
         .padded = Padded::all},
};

}  // namespace

std::span<const Rule> placement_rules() {
    return table;
}

}  // namespace ggml_openvino::lower
