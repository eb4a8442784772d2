// Rotary position embedding.

#include "lower/rules/rope.h"

#include <openvino/op/cos.hpp>
#include <openvino/op/sin.hpp>

#include <algorithm>
#include <limits>

#include "lower/axes.h"
#include "lower/lowering.h"
#include "lower/rope.h"
#include "lower/rule.h"

namespace ggml_openvino::lower {
namespace {

using graph::Node;

/// The positions of one section follow those of the one before, with no padding between them.
Value positions_by_section(Lowering& l, const Node& node, const Value& positions, std::int32_t sections) {
    const graph::Number tokens = graph::size(node.result, 2);
    Value packed = positions;
    if (sections > 1 && l.sizes().is_padded(tokens)) {
        const Value starts = unsqueeze(count_to(integers({sections})) * l.sizes().count(tokens), {1});
        packed =
            gather(flat(positions), starts + unsqueeze(count_to(l.sizes().size(node.result, 2)), {0}), 0);
    }
    return reshape(packed, integers({1, sections, 1, -1}));
}

/// For each token and channel: the scaled cosine and sine. They come first in one row, and then apart and in
/// the order of `Rope::halves`. `inputs` are the positions and any frequency factors.
std::vector<Value> build_tables(Lowering& l, const Node& node, const Rope& rope,
                                const std::vector<Value>& inputs) {
    const Value by_section = to_f32(positions_by_section(l, node, inputs[0], rope.sections));
    const Value positions = gather(transpose(by_section, {0, 3, 2, 1}), integers(rope.section), 3);
    Value frequencies = floats(rope.frequency);
    if (inputs.size() > 1) {
        frequencies = frequencies / gather(flat(inputs[1]), integers(rope.pair), 0);
    }
    const Value angles = positions * frequencies;
    const Value cosines = make<ov::op::v0::Cos>(angles) * floats(rope.cos_gain);
    const Value sines = make<ov::op::v0::Sin>(angles) * floats(rope.sin_gain);

    const std::vector<std::int32_t> halves = rope.halves();
    std::vector<float> signs(halves.size(), 1);
    std::fill_n(signs.begin(), signs.size() / 2, -1.0F);
    return {concat({cosines, sines}, 3), gather(cosines, integers(halves), 3),
            gather(sines, integers(halves), 3) * floats(signs)};
}

Rope rope_of(Lowering& l, const Node& node) {
    return {node.op, l.assumptions().fix(graph::size(node.result, 0))};
}

std::vector<Value> shared_tables(Lowering& l, const Node& node, const Rope& rope) {
    const auto [x, positions, factors] = unpack<3>(node.sources);
    std::vector<Value> inputs{l.read(positions)};
    if (factors != graph::absent) {
        inputs.push_back(l.read(factors));
    }
    return l.shared({node.op, std::ssize(rope.partner), inputs},
                    [&] { return build_tables(l, node, rope, inputs); });
}

void apply_rope(Lowering& l, const Node& node) {
    const graph::TensorId x = node.sources[0];
    const Rope rope = rope_of(l, node);
    const auto [both, cosines, sines] = unpack<3>(shared_tables(l, node, rope));
    l.write(node.result, rotate_halves(l.sizes().exact(l.read(x), x, 0), rope, cosines, sines));
}

bool has_known_mode(const graph::Signature& signature) {
    return Rope::understands(signature.op);
}

/// An example's positions are far enough out for the slow pairs to turn.
void rope_shapes(Shapes& s) {
    if (s.param(1) == 0) {
        // llama.cpp asks about frequency factors with an op whose parameters are all 0, which ggml cannot
        // run.
        s.param(1, 8);
        s.f32_param(5, 10000);
        s.f32_param(6, 1);
        s.f32_param(8, 1);
    }
    const auto [pairs, sections] = Rope::reach(s.op());
    const std::int64_t turned = pairs.first_channel + 2 * pairs.count;
    const bool fills_head = pairs.count > 0 && pairs.count == s.param(1);
    const graph::Index x =
        s.result(s.source(0, {at_least(turned, fills_head ? turned : turned + 8), any(2), any(5), any(1)}));
    s.source(1, {x[2] * sections}, ids_below(2000));
    s.source(2, {at_least(s.param(1) / 2, x[0]), any(1), any(1), any(1)}, uniform(1, 4));
}

using namespace types;

constexpr Rule rope_rule(std::string_view op) {
    return {.op = op,
            .lower = apply_rope,
            .sources = {floating, i32, f32 | optional},
            .params = 16,
            .accepts = has_known_mode,
            .shapes = rope_shapes,
            .padded = Padded::all};
}

// Turning back is not only for training: some models undo the rotation of their values.
constexpr std::array table{rope_rule("ROPE"), rope_rule("ROPE_BACK")};

}  // namespace

Value rotate_halves(const Value& x, const Rope& rope, const Value& cosines, const Value& sines) {
    const std::vector<std::int32_t> halves = rope.halves();
    std::vector<std::int32_t> back(rope.partner.size());
    for (std::size_t place = 0; place < halves.size(); ++place) {
        back[static_cast<std::size_t>(halves[place])] = static_cast<std::int32_t>(place);
    }
    const bool in_order = halves.size() == back.size() && std::ranges::is_sorted(halves);
    const Value sorted = in_order ? x : gather(x, integers(halves), 3);
    const Value middle = integers({static_cast<std::int32_t>(halves.size() / 2)});
    const Value second = slice(sorted, 3, middle, integers({std::numeric_limits<std::int32_t>::max()}));
    const Value turned =
        sorted * cosines + concat({second * scalar(-1), slice(sorted, 3, integers({0}), middle)}, -1) * sines;
    return in_order ? turned : gather(turned, integers(back), 3);
}

Value cos_sin_table(Lowering& l, const Node& node) {
    return shared_tables(l, node, rope_of(l, node)).front();
}

std::span<const Rule> rope_rules() {
    return table;
}

}  // namespace ggml_openvino::lower
