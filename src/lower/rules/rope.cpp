// Rotary position embedding.

#include <openvino/op/cos.hpp>
#include <openvino/op/sin.hpp>

#include "lower/lowering.h"
#include "lower/rotation.h"
#include "lower/rule.h"

namespace ggml_openvino::lower {
namespace {

using graph::Node;

/// For each token and channel: the scaled cosine, the sine, and both in one row. `inputs` are the positions
/// and any factors.
std::vector<Value> waves(const Rotation& rotation, const std::vector<Value>& inputs) {
    const Value by_section = to_real(reshape(inputs[0], integers({1, rotation.sections, 1, -1})));
    const Value positions = gather(transpose(by_section, {0, 3, 2, 1}), integers(rotation.section), 3);
    Value frequencies = reals(rotation.frequency);
    if (inputs.size() > 1) {
        frequencies = frequencies / gather(reshape(inputs[1], integers({-1})), integers(rotation.pair), 0);
    }
    const Value angles = positions * frequencies;
    const Value cosines = make<ov::op::v0::Cos>(angles) * reals(rotation.cos_gain);
    const Value sines = make<ov::op::v0::Sin>(angles) * reals(rotation.sin_gain);
    return {cosines, sines, concat({cosines, sines}, 3)};
}

void rope(Lowering& l, const Node& node) {
    const std::int64_t head_size = l.assumptions().fix(graph::size(node.result, 0));
    const Rotation rotation(node.op, head_size);
    std::vector<Value> inputs{l.read(node.sources[1])};
    if (node.sources[2] != graph::absent) {
        inputs.push_back(l.read(node.sources[2]));
    }
    const std::vector<Value> wave =
        l.shared({node.op, head_size, inputs}, [&] { return waves(rotation, inputs); });
    if (l.adjoins_kernel(node)) {
        const auto [first_channel, count, adjacent] = rotation.pairs;
        l.launch("rotate", {node.sources[0], {graph::absent, wave[2]}}, {node.result},
                 {static_cast<float>(first_channel), static_cast<float>(count), adjacent ? 1.0F : 0.0F});
        return;
    }
    const Value x = l.read(node.sources[0]);
    l.write(node.result, x * wave[0] + gather(x, integers(rotation.partner), 3) * wave[1]);
}

bool has_known_mode(const graph::Signature& signature) {
    return Rotation::understands(signature.op);
}

using namespace types;

constexpr std::array table{
    Rule{.op = "ROPE",
         .lower = rope,
         .sources = {floating, i32, f32 | optional},
         .params = 16,
         .accepts = has_known_mode},
};

}  // namespace

std::span<const Rule> rope_rules() {
    return table;
}

}  // namespace ggml_openvino::lower
