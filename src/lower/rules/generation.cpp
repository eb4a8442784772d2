// Ops that make their elements from parameters.

#include <openvino/op/broadcast.hpp>
#include <openvino/op/cos.hpp>
#include <openvino/op/sin.hpp>

#include <cmath>

#include "lower/axes.h"
#include "lower/lowering.h"
#include "lower/rule.h"

namespace ggml_openvino::lower {
namespace {

using namespace ov::op;
using graph::Node;

/// The source only lends its shape.
void fill(Lowering& l, const Node& node) {
    l.write(node.result, make<v3::Broadcast>(scalar(node.op.f32_param(0)), l.sizes().shape(node.result)));
}

void arange(Lowering& l, const Node& node) {
    const Value steps = to_f32(unsqueeze(count_to(l.sizes().size(node.result, 0)), {0, 1, 2}));
    l.write(node.result, steps * scalar(node.op.f32_param(2)) + scalar(node.op.f32_param(0)));
}

/// A row of cosines and then sines for each time, and a 0 if the width is odd.
void timestep_embedding(Lowering& l, const Node& node) {
    const auto [width, longest_period] = unpack<2>(node.op.params);
    const std::int32_t half = width / 2;
    std::vector<float> frequencies;
    frequencies.reserve(static_cast<std::size_t>(half));
    for (std::int32_t i = 0; i < half; ++i) {
        frequencies.push_back(std::exp(-std::log(static_cast<float>(longest_period)) * static_cast<float>(i) /
                                       static_cast<float>(half)));
    }
    const Value times =
        slice(flat(l.read(node.sources[0])), 0, integers({0}), l.sizes().size(node.result, 1));
    const Value angles = unsqueeze(times, {0, 1, 3}) * floats(frequencies);
    const Value cos_sin_table = concat({make<v0::Cos>(angles), make<v0::Sin>(angles)}, 3);
    l.write(node.result, extended(cos_sin_table, 3, integers({width % 2})));
}

bool has_a_wave(const graph::Signature& signature) {
    return signature.op.params[0] >= 2;
}

void fill_shapes(Shapes& s) {
    s.source(0, any_shape());
    s.result(any_shape());
}

/// Parameter 1 is where to stop, which the result's size already says.
void arange_shapes(Shapes& s) {
    s.result({any(5)});
    s.f32_param(0, 2);
    s.f32_param(1, 2 + 4.5F * s.op().f32_param(2));
}

void timestep_shapes(Shapes& s) {
    const std::int64_t times = s.source(0, any_shape({3, 1, 1, 1}), uniform(0, 100))[0];
    s.result({s.param(0), times});
}

using namespace types;

constexpr std::array table{
    Rule{.op = "FILL",
         .lower = fill,
         .sources = {floating},
         .params = 1,
         .shapes = fill_shapes,
         .padded = Padded::all},
    Rule{.op = "ARANGE", .lower = arange, .params = 3, .shapes = arange_shapes},
    Rule{.op = "TIMESTEP_EMBEDDING",
         .lower = timestep_embedding,
         .sources = {f32},
         .params = 2,
         .accepts = has_a_wave,
         .shapes = timestep_shapes},
};

}  // namespace

std::span<const Rule> generation_rules() {
    return table;
}

}  // namespace ggml_openvino::lower
