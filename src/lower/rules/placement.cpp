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
    l.write(node.result,
            circular ? x : make<v12::Pad>(x, integers(before), integers(after), real(0), PadMode::CONSTANT));
}

/// By a Gather, since OpenVINO's reflecting Pad fails on an empty tensor.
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

using namespace types;

constexpr std::array table{
    // Parameter 4 says whether the op is in place, as its result's root does.
    Rule{.op = "SET",
         .lower = insert<false>,
         .sources = {f32 | i32, f32 | i32},
         .result = f32 | i32,
         .params = 5,
         .accepts = steps_by_elements},
    Rule{
        .op = "ACC", .lower = insert<true>, .sources = {f32, f32}, .params = 5, .accepts = steps_by_elements},
    Rule{.op = "PAD", .lower = pad, .sources = {floating}, .params = 9, .padded = Padded::all},
    Rule{.op = "PAD_REFLECT_1D", .lower = pad_reflect, .sources = {f32}, .params = 2, .padded = Padded::rows},
    Rule{.op = "ROLL", .lower = roll, .sources = {f32}, .params = 4, .padded = Padded::all},
};

}  // namespace

std::span<const Rule> placement_rules() {
    return table;
}

}  // namespace ggml_openvino::lower
